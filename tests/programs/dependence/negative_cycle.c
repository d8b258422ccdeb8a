/* With a negative cycle, Floyd-Warshall does change the row and column that it reads. */
// env: GPUPP_OFFLOAD=auto
// stderr: through 'path'; this loop ran on the host
#include <stdio.h>

enum { N = 24 };

static void step(int n, int k, long path[N][N]) {
#pragma gpu_launch(collapse = 2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            path[i][j] =
                path[i][j] < path[i][k] + path[k][j] ? path[i][j] : path[i][k] + path[k][j];
}

int main(void) {
    static long path[N][N];
    for (int at = 0; at < N * N; at++)
        path[at / N][at % N] = 1 + at * at % 97;
    path[N - 3][N - 3] = -1;
    for (int k = 0; k < N; k++)
        step(N, k, path);
    for (int at = 0; at < N * N; at++)
        printf("%ld\n", path[at / N][at % N]);
}
