/* `in` and `out` save copies, and never change the answer. */
// again: GPUPP_RESIDENT=0
// sanitize
#include "../dependence/support/digest.h"

enum { N = 3000 };

int main(void) {
    unsigned *u = filled(N, 100), *v = filled(N, 9), *w = filled(N, 11);
#pragma gpu_launch(out(v[0 : N]))
    for (int i = 0; i < N; i++)
        v[i] = v[i] / 2 + 1;
#pragma gpu_launch(out(w[0 : N]))
    for (int i = 0; i < N; i++)
        if (u[i] > 50)
            w[i] = 0;
    show("read", v, N);
    show("partly written", w, N);

#pragma gpu_data(in(u[0 : N]), out(v[0 : N], w[0 : N]))
    {
#pragma gpu_launch
        for (int i = 1; i < N - 1; i += 2)
            v[i] = u[i - 1] + w[i];
#pragma gpu_launch
        for (int i = 0; i < N; i++)
            u[i] += v[i];
    }
    show("written", u, N);
    show("with gaps", v, N);
    show("only read", w, N);
    free(u);
    free(v);
    free(w);
    return 0;
}
