/* Steps that store only where nobody looks pass their probe, however they are spelt. */
// sanitize
// again: GPUPP_RESIDENT=0
// stderr: probe .*:17 iterations=74
// stderr: probe .*:26 iterations=74
// stderr: probe .*:38 iterations=74
// stderr: probe .*:46 iterations=74
// stderr: probe .*:54 iterations=
// stderr: check .*:54
#include <stdio.h>

enum { N = 37, FAR = 9999 };

static void flat(int n, int *d) {
#pragma gpu_launch
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                if (d[i * n + k] + d[k * n + j] < d[i * n + j])
                    d[i * n + j] = d[i * n + k] + d[k * n + j];
}

static void with_routes(int n, int *d, int *next) {
#pragma gpu_launch
    for (int k = 0; k < n; k++)
        for (int j = n - 1; j >= 0; j--)
            for (int i = 0; i < n; i++)
                if (d[i * n + k] != FAR && d[k * n + j] != FAR &&
                    d[i * n + k] + d[k * n + j] < d[i * n + j]) {
                    d[i * n + j] = d[i * n + k] + d[k * n + j];
                    next[i * n + j] = next[i * n + k];
                }
}

static void closure_by_bits(int n, unsigned char r[n][n]) {
#pragma gpu_launch
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                r[i][j] |= r[i][k] & r[k][j];
}

static void closure_by_logic(int n, _Bool *r) {
#pragma gpu_launch
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                r[i * n + j] = r[i * n + j] || (r[i * n + k] && r[k * n + j]);
}

/* The probe sees a store to the pivot's row, which the whole check then finds to be harmless. */
static long unread_columns(int n, int k, int *d) {
    long changes = 0;
#pragma gpu_launch(collapse = 2, reduce(+ : changes))
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (j % 5 == 0 ? d[i * n + j] % 2 == k % 2 : d[k * n + j] < d[i * n + j]) {
                d[i * n + j] = j % 5 == 0 ? d[i * n + j] + 3 : d[k * n + j];
                changes++;
            }
    return changes;
}

int main(void) {
    static int d[3][N * N], next[N * N];
    static unsigned char bits[N][N];
    static _Bool reach[N * N];
    for (int at = 0; at < N * N; at++) {
        const int i = at / N, j = at % N;
        d[0][at] = d[1][at] = d[2][at] = i == j ? 0 : at * at % 7 == 2 ? 1 + at % 23 : FAR;
        next[at] = j;
        bits[i][j] = at % 41 == 3 ? at : 0;
        reach[at] = at % 43 == 5;
    }
    flat(N, d[0]);
    with_routes(N, d[1], next);
    closure_by_bits(N, bits);
    closure_by_logic(N, reach);
    for (int k = 0; k < 6; k++)
        printf("%ld\n", unread_columns(N, k, d[2]));
    for (int at = 0; at < N * N; at++)
        printf("%d %d %d %d %d %d\n", d[0][at], d[1][at], d[2][at], next[at], bits[at / N][at % N],
               reach[at]);
}
