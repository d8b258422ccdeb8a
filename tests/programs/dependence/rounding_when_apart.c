/* An update that would be atomic if its iterations met keeps the serial bits when they do not. */
#include <math.h>
#include <stdio.h>

enum { N = 40 };

static void add_twice(int n, double a[][N], const double *u, const double *v) {
#pragma gpu_launch(collapse = 2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i][j] = a[i][j] + u[i] * v[j] + u[j] * v[i];
}

static void add_fused(int n, int stride, double *a, const double *u, const double *v) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        if (u[i] > 0.03)
            a[i * stride] = fma(u[i], v[i], a[i * stride]);
}

int main(void) {
    static double a[N][N], u[N], v[N];
    for (int i = 0; i < N; i++) {
        u[i] = 1.0 / (i + 3);
        v[i] = 0.7 * i;
        for (int j = 0; j < N; j++)
            a[i][j] = 0.1 * i / (j + 1);
    }
    add_twice(N, a, u, v);
    add_fused(N, N, (double *)a, u, v);
    for (int at = 0; at < N * N; at++)
        printf("%a\n", a[at / N][at % N]);
}
