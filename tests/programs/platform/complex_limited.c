/* Complex products and quotients follow -fcx-limited-range. */
// flags: -fcx-limited-range
#include "complex/body.h"

int main(int count, char **words) {
    (void)words;
    fill(count);
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        float complex narrow = left[i];
        double real = creal(left[i]);
        narrow /= (float complex)right[i];
        real /= right[i];
        out[i][0] = left[i] * right[i];
        out[i][1] = left[i] / right[i];
        out[i][2] = 3 / right[i];
        out[i][3] = narrow;
        out[i][4] = left[i];
        out[i][4] *= real * right[i];
    }
    for (int i = 0; i < 5 * N; i++)
        show(out[i / 5][i % 5]);
}
