/* An iteration replaces its own index by another name, so the check must not follow the old one. */
// env: GPUPP_OFFLOAD=auto
// stderr: (?:'fresh' overlaps 'index', so iterations depend(?:.|\n)*){2}
#include "support/digest.h"

enum { N = 3000, SLOTS = 8 };

static void scatter(unsigned *out, unsigned *fresh, const unsigned *index) {
#pragma gpu_launch
    for (unsigned i = 0; i < N; i++) {
        fresh[i] = i % 2;
        out[index[i]] = out[index[i]] * 3 + i;
    }
}

static void look_up(unsigned *out, unsigned *fresh, const unsigned *index) {
    unsigned work[SLOTS];
#pragma gpu_launch
    for (unsigned i = 0; i < N; i++) {
        const unsigned old = index[i];
        work[old % SLOTS] = i;
        fresh[i] = old - (i > 0);
        out[i] = work[index[i] % SLOTS];
    }
}

int main(void) {
    unsigned *out = filled(N, 100), *index = filled(N, 1), *other = filled(N, 1);
    for (int is_scatter = 0; is_scatter < 2; is_scatter++) {
        for (int i = 0; i < N; i++)
            index[i] = i;
        for (int is_same = 0; is_same < 2; is_same++) {
            (is_scatter ? scatter : look_up)(out, is_same ? index : other, index);
            show("out", out, N);
        }
    }
    return 0;
}
