/* In this form a NaN discards the maximum so far, so the result would depend on the order. */
// status: 1
// stderr: ^without a NaN: 99$
// stderr: ^gpupp: error: \S*nan_would_restart.c:12: a NaN .*fmax
#include <math.h>
#include <stdio.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

static float largest(const float *x, int n) {
    float most = 0;
#pragma gpu_launch(reduce(max : most))
    for (int i = 0; i < n; i++)
        most = MAX(most, x[i]);
    return most;
}

int main(void) {
    float x[100];
    for (int i = 0; i < 100; i++)
        x[i] = (float)i;
    fprintf(stderr, "without a NaN: %g\n", largest(x, 100));
    x[50] = NAN;
    printf("%g\n", largest(x, 100));
    return 0;
}
