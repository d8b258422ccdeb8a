/* Floyd-Warshall reads a row and a column that it also updates, but those updates change nothing. */
// sanitize
#include <math.h>
#include <stdio.h>

enum { N = 24 };

static int lesser(int a, int b) { return a < b ? a : b; }
static void relax(int *path, int other) { *path = other < *path ? other : *path; }

static void by_choice(int n, int k, int path[N][N]) {
#pragma gpu_launch(collapse = 2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            path[i][j] =
                path[i][j] < path[i][k] + path[k][j] ? path[i][j] : path[i][k] + path[k][j];
}

static void by_condition(int n, int k, int path[N][N]) {
#pragma gpu_launch(collapse = 2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (path[i][k] + path[k][j] <= path[i][j])
                path[i][j] = path[i][k] + path[k][j];
}

static void by_helper(int n, int k, int *path) {
#pragma gpu_launch(collapse = 2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            path[i * n + j] = lesser(path[i * n + j], path[i * n + k] + path[k * n + j]);
}

static void in_callee(int n, int k, int *path) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            relax(&path[i * n + j], path[i * n + k] + path[k * n + j]);
}

static void widest(int n, int k, double *width) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
#pragma gpu_loop
        for (int j = 0; j < n; j++)
            width[i * n + j] = fmax(width[i * n + j], fmin(width[i * n + k], width[k * n + j]));
}

int main(void) {
    static int paths[4][N][N];
    static double width[N * N];
    for (int at = 0; at < N * N; at++) {
        const int length = at / N == at % N ? 0 : 1 + at * at % 97;
        for (int form = 0; form < 4; form++)
            paths[form][at / N][at % N] = length;
        width[at] = length;
    }
    for (int k = 0; k < N; k++) {
        by_choice(N, k, paths[0]);
        by_condition(N, k, paths[1]);
        by_helper(N, k, (int *)paths[2]);
        in_callee(N, k, (int *)paths[3]);
        widest(N, k, width);
    }
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            printf("%d %d %d %d %g\n", paths[0][i][j], paths[1][i][j], paths[2][i][j],
                   paths[3][i][j], width[i * N + j]);
}
