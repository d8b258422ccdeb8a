/* The steady heat equation on a square, by Jacobi iteration until the residual is small.
 *
 * No data clause is needed. Both grids stay on the GPU from one sweep to the next, across the call
 * and the swap, and only the residual comes back. GPUPP_TRACE=1 shows it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double sweep(int n, const double *u, double *next) {
    double residual = 0;
#pragma gpu_launch
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            int at = i * n + j;
            next[at] = 0.25 * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]);
            residual = fmax(residual, fabs(next[at] - u[at]));
        }
    return residual;
}

/* A temperature that satisfies the equation exactly, on the grid too. */
static double solution(int n, int i, int j) { return (double)(i * i - j * j) / (n * n); }

int main(void) {
    const int n = 32;
    const int most_sweeps = 10000;
    double *u = calloc(n * n, sizeof *u);
    double *next = calloc(n * n, sizeof *next);
    if (!u || !next)
        abort();
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (i == 0 || j == 0 || i == n - 1 || j == n - 1)
                u[i * n + j] = next[i * n + j] = solution(n, i, j);

    int sweeps = 0;
    double residual = INFINITY;
    for (; residual > 1e-6 && sweeps < most_sweeps; sweeps++) {
        residual = sweep(n, u, next);
        double *old = u;
        u = next;
        next = old;
    }

    double error = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            error = fmax(error, fabs(u[i * n + j] - solution(n, i, j)));
    printf("heat: residual %.2e after %d sweeps, largest error %.2e\n", residual, sweeps, error);
    free(u);
    free(next);
    return error < 1e-3 ? EXIT_SUCCESS : EXIT_FAILURE;
}
