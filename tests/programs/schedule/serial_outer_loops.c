/* Marked loops that are serial, around loops that are not. Sums keep their bits. */
// stderr: teams \S*serial_outer_loops.c:13
// sanitize
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double *at(double *matrix, int width, int row, int column) {
    return &matrix[row * width + column];
}

static void orthogonalise(int m, int n, double a[m][n], double q[m][n], double r[n][n]) {
#pragma gpu_launch
    for (int k = 0; k < n; k++) {
        double norm = 0;
        for (int i = 0; i < m; i++)
            norm += a[i][k] * a[i][k];
        r[k][k] = sqrt(norm);
        for (int i = 0; i < m; i++)
            q[i][k] = a[i][k] / r[k][k];
        for (int j = k + 1; j < n; j++) {
            r[k][j] = 0;
            for (int i = 0; i < m; i++)
                r[k][j] += q[i][k] * a[i][j];
            for (int i = 0; i < m; i++)
                a[i][j] -= q[i][k] * r[k][j];
        }
    }
}

static double substitute(int n, const double *upper, double *x) {
    double last = 0;
#pragma gpu_launch
    for (int i = n - 1; i >= 0; i--) {
        for (int j = i + 1; j < n; j++)
            x[i] -= upper[i * n + j] * x[j];
        x[i] = x[i] / upper[i * n + i] + 1e-3 * last;
        last = x[i];
    }
    return last;
}

int main(void) {
    static const int shapes[][2] = {{1, 1}, {5, 3}, {70, 9}, {301, 40}};
    for (int shape = 0; shape < 4; shape++) {
        const int m = shapes[shape][0], n = shapes[shape][1];
        double *a = malloc(sizeof *a * m * n), *q = calloc((size_t)m * n, sizeof *q);
        double *r = calloc((size_t)n * n, sizeof *r), *x = malloc(sizeof *x * n), sum = 0;
        for (int i = 0; i < m; i++)
            for (int j = 0; j < n; j++)
                *at(a, n, i, j) = (i * 7 + j * j * 3) % 23 / 7.0 + (i == j);
        for (int j = 0; j < n; j++)
            x[j] = j + 1;
        orthogonalise(m, n, (double(*)[n])a, (double(*)[n])q, (double(*)[n])r);
        const double first = substitute(n, r, x);
        for (int k = 0; k < m * n; k++)
            sum += q[k] * (k % 3);
        printf("%a %a %a\n", first, x[n / 2], sum);
        free(a);
        free(q);
        free(r);
        free(x);
    }
    return 0;
}
