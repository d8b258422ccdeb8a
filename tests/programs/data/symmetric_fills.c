/* Two triangles that make a square need no upload; any that leave a cell out do. A matrix holds
 * 80,000 bytes: the nine come down, and the last five go up. */
// max-bytes: 1150000
// sanitize
#include <stdio.h>
#include <stdlib.h>

enum { N = 100, FORMS = 9 };

static void fill(long *m, int form, int n, int stride) {
    long(*square)[N] = (long(*)[N])m;
    switch (form) {
    case 0:
#pragma gpu_launch(collapse = 2)
        for (int i = 0; i < n; i++)
            for (int j = i; j < n; j++)
                square[j][i] = square[i][j] = i + 3 * j;
        break;
    case 1:
#pragma gpu_launch
        for (int i = 0; i < N; i++)
            for (int j = 0; j <= i; j++)
                square[j][i] = square[i][j] = i + 3 * j;
        break;
    case 2:
    case 4: /* with a gap after each row */
#pragma gpu_launch(collapse = 2)
        for (int i = 0; i < n; i++)
            for (int j = 0; j <= i; j++)
                m[j * stride + i] = m[i * stride + j] = i + 3 * j;
        break;
    case 3:
#pragma gpu_launch
        for (int i = 0; i < n; i++)
            for (int j = i; j < n; j++) {
                m[i * n + j] = 0;
                for (int k = 0; k < j % 3; k++)
                    m[i * n + j] += i + k;
                m[j * n + i] = m[i * n + j];
            }
        break;
    case 5:
#pragma gpu_launch(collapse = 2)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < i; j++)
                square[j][i] = square[i][j] = i + 3 * j;
        break;
    case 6:
#pragma gpu_launch(collapse = 2)
        for (int i = 0; i < n; i++)
            for (int j = i + 1; j < n; j++)
                square[j][i] = square[i][j] = i + 3 * j;
        break;
    case 7:
#pragma gpu_launch
        for (int i = 0; i < n - 2; i++)
            for (int j = i; j < n; j++)
                square[j][i] = square[i][j] = i + 3 * j;
        break;
    default:
#pragma gpu_launch
        for (int i = 0; i < n; i++)
            for (int j = i; j < n; j++)
                if (j - i < 90)
                    square[j][i] = square[i][j] = i + 3 * j;
    }
}

int main(void) {
    for (int form = 0; form < FORMS; form++) {
        long *m = malloc(sizeof *m * N * N);
        for (int at = 0; at < N * N; at++)
            m[at] = -at;
        fill(m, form, form == 4 ? N - 1 : N, N);
        unsigned long hash = 0;
        for (int at = 0; at < N * N; at++)
            hash = hash * 31 + (unsigned long)m[at];
        printf("%lx\n", hash);
        free(m);
    }
    return 0;
}
