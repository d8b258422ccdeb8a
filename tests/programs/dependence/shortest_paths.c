/* A nest that is checked at every step is launched until a negative cycle makes its iterations meet. */
// env: GPUPP_OFFLOAD=auto
// stderr: warning: .* depend on each other
#include <stdio.h>

enum { N = 40 };

static void shortest(int n, int d[N][N], int next[N][N]) {
    for (int k = 0; k < n; k++) {
#pragma gpu_launch
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                if (d[i][k] + d[k][j] < d[i][j]) {
                    d[i][j] = d[i][k] + d[k][j];
                    next[i][j] = next[i][k];
                }
    }
}

int main(void) {
    static int d[N][N], next[N][N];
    for (int has_negative_cycle = 0; has_negative_cycle < 2; has_negative_cycle++) {
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++) {
                d[i][j] = i == j ? 0 : 1 + (i * 7 + j * j * 3) % 50;
                next[i][j] = j;
            }
        d[N - 1][N - 1] = -has_negative_cycle;
        shortest(N, d, next);
        unsigned hash = 0;
        for (int at = 0; at < N * N; at++)
            hash = (hash * 33 + d[at / N][at % N]) * 33 + next[at / N][at % N];
        printf("%08x\n", hash);
    }
}
