// Sums in a wavefront over rows of any pitch. Rows that run into each other may go to the host.
// sanitize
// env: GPUPP_OFFLOAD=auto
// stderr: (?s)launch \S+:14 iterations=23.*launch \S+:28 iterations=23.*launch \S+:41 iterations=23
#include <stdio.h>
#include <stdlib.h>

typedef void Solver(int n, int pitch, double *a);

enum { CELLS = 4000 };

static void lu(int n, int pitch, double *a) {
    // Each row needs all those before it.
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++)
                a[i * pitch + j] -= a[i * pitch + k] * a[k * pitch + j];
            a[i * pitch + j] /= a[j * pitch + j];
        }
        for (int j = i; j < n; j++)
            for (int k = 0; k < i; k++)
                a[i * pitch + j] -= a[i * pitch + k] * a[k * pitch + j];
    }
}

static void lower(int n, int pitch, double *a) {
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++)
                a[i * pitch + j] -= a[i * pitch + k] * a[j * pitch + k];
            a[i * pitch + j] /= a[j * pitch + j];
        }
        for (int k = 0; k < i; k++)
            a[i * pitch + i] -= a[i * pitch + k] * a[i * pitch + k];
    }
}

static void intervals(int n, int pitch, double *a) {
#pragma gpu_launch
    for (int i = n - 1; i >= 0; i--)
        for (int j = i + 1; j < n; j++)
            for (int k = i; k < j - 1; k++)
                a[i * pitch + j] += a[i * pitch + k] * a[(k + 1) * pitch + j] / 64;
}

static void call(Solver *solve, int n, int pitch) {
    double *cells = malloc(CELLS * sizeof *cells), *a = cells + CELLS / 2, sum = 0;
    for (int at = 0; at < CELLS; at++)
        cells[at] = 0.01 * (1 + at * 7 % 13);
    for (int i = 0; i < n; i++)
        a[i * pitch + i] = 40;
    solve(n, pitch, a);
    for (int at = 0; at < CELLS; at++)
        sum += cells[at] * (1 + at % 17);
    printf("%d %d %a\n", n, pitch, sum);
    free(cells);
}

int main(void) {
    Solver *const solvers[] = {lu, lower, intervals};
    const int pitches[] = {23, 31, 22, 21, 7, 1, 0, -1, -23};
    for (int nth = 0; nth < 3; nth++)
        for (size_t at = 0; at < sizeof pitches / sizeof *pitches; at++) {
            call(solvers[nth], 23, pitches[at]);
            call(solvers[nth], 3, pitches[at]);
        }
}
