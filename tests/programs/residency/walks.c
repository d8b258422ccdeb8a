/* Launches that work through arrays a piece at a time, which are then sent ahead of them. The host
 * changes pieces that have gone ahead. */
// stderr: upload .*\bmatrix\b.* bytes=[0-9]{6}
// env: GPUPP_TRACE=1
#include <stdio.h>
#include <stdlib.h>

enum { N = 200 };

static long fixed[N * N];

static void show(const long *values, int count) {
    unsigned long hash = 0;
    for (int i = 0; i < count; i++)
        hash = hash * 31 + (unsigned long)values[i];
    printf("%lx\n", hash);
}

static long *numbered(int count) {
    long *values = malloc(count * sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = i * 7 % 101;
    return values;
}

static void substitute(const long *matrix, long *x) {
    for (int i = 0; i < N; i++) {
#pragma gpu_launch(reduce(+ : x[i]))
        for (int j = 0; j < i; j++)
            x[i] += matrix[i * N + j] * x[j];
        x[i] %= 1009;
    }
}

static void backwards(long *rows) {
    for (int i = N - 2; i > 0; i--) {
#pragma gpu_launch
        for (int j = 0; j < N; j++)
            rows[i * N + j] = (rows[i * N + j] + rows[(i + 1) * N + j]) % 1009;
        if (i % 50 == 0)
            rows[(i - 3) * N + i] = i;
    }
}

static void beside_listed(long *rows, const long *x) {
#pragma gpu_data(inout(rows[N * N / 2 : N]))
    for (int i = 0; i < N; i++)
#pragma gpu_launch
        for (int j = 0; j < N; j++)
            rows[i * N + j] += x[j];
}

int main(void) {
    long *matrix = numbered(N * N), *x = numbered(N);
    substitute(matrix, x);
    backwards(matrix);
    show(matrix, N * N);
    beside_listed(matrix, x);
    beside_listed(fixed, x);
    backwards(fixed);
    show(x, N), show(matrix, N * N), show(fixed, N * N);
    free(matrix), free(x);
    return 0;
}
