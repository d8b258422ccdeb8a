/* A dot product: a loop with a reduction. */
#include <stdio.h>
#include <stdlib.h>

static double dot(long n, const double *x, const double *y) {
    double sum = 0;
#pragma gpu_launch
    for (long i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

int main(void) {
    const long n = 1000000;
    double *x = malloc(n * sizeof *x);
    double *y = malloc(n * sizeof *y);
    if (!x || !y)
        abort();
    for (long i = 0; i < n; i++) {
        x[i] = (double)i;
        y[i] = 2;
    }

    /* The GPU adds in another order, but whole numbers of this size add exactly. */
    double result = dot(n, x, y);
    double expected = (double)(n * (n - 1));
    printf("dot: %.0f, expected %.0f\n", result, expected);
    free(x);
    free(y);
    return result == expected ? EXIT_SUCCESS : EXIT_FAILURE;
}
