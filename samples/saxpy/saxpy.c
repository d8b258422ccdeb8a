/* y = a x + y. The pragma is all it takes: gpupp works out what to copy and how to launch. */
#include <stdio.h>
#include <stdlib.h>

static void saxpy(int n, float a, const float *x, float *y) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        y[i] = a * x[i] + y[i];
}

int main(void) {
    const int n = 1000000;
    float *x = malloc(n * sizeof *x);
    float *y = malloc(n * sizeof *y);
    if (!x || !y)
        abort();
    for (int i = 0; i < n; i++) {
        x[i] = (float)i;
        y[i] = 1;
    }

    saxpy(n, 2, x, y);

    int wrong = 0;
    for (int i = 0; i < n; i++)
        wrong += y[i] != (float)(2 * i + 1);
    printf("saxpy: %d of %d elements are right\n", n - wrong, n);
    free(x);
    free(y);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
