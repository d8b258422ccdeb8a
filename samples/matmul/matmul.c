/* A matrix product in tiles of shared memory, and still correct serial C.
 *
 * A block takes one tile of the result. Its arrays are shared by the block's threads, and each
 * gpu_loop ends in a barrier. */
#include <stdio.h>
#include <stdlib.h>

enum { TILE = 16 };

static void matmul(int n, const float *a, const float *b, float *c) {
#pragma gpu_launch(collapse=2, mapping=block.xy, block_size=(TILE, TILE))
    for (int top = 0; top < n; top += TILE)
        for (int left = 0; left < n; left += TILE) {
            float a_tile[TILE][TILE];
            float b_tile[TILE][TILE];
            float sum[TILE][TILE];
#pragma gpu_loop(collapse=2, mapping=thread.xy.exact)
            for (int i = 0; i < TILE; i++)
                for (int j = 0; j < TILE; j++)
                    sum[i][j] = 0;

            for (int k0 = 0; k0 < n; k0 += TILE) {
#pragma gpu_loop(collapse=2, mapping=thread.xy.exact)
                for (int i = 0; i < TILE; i++)
                    for (int j = 0; j < TILE; j++) {
                        a_tile[i][j] = top + i < n && k0 + j < n ? a[(top + i) * n + k0 + j] : 0;
                        b_tile[i][j] = k0 + i < n && left + j < n ? b[(k0 + i) * n + left + j] : 0;
                    }
#pragma gpu_loop(collapse=2, mapping=thread.xy.exact)
                for (int i = 0; i < TILE; i++)
                    for (int j = 0; j < TILE; j++) {
                        float part = sum[i][j];
                        for (int k = 0; k < TILE; k++)
                            part += a_tile[i][k] * b_tile[k][j];
                        sum[i][j] = part;
                    }
            }

#pragma gpu_loop(collapse=2, mapping=thread.xy.exact)
            for (int i = 0; i < TILE; i++)
                for (int j = 0; j < TILE; j++)
                    if (top + i < n && left + j < n)
                        c[(top + i) * n + left + j] = sum[i][j];
        }
}

int main(void) {
    const int n = 100; /* not a multiple of TILE */
    float *a = malloc(n * n * sizeof *a);
    float *b = malloc(n * n * sizeof *b);
    float *c = calloc(n * n, sizeof *c);
    if (!a || !b || !c)
        abort();
    for (int i = 0; i < n * n; i++) {
        a[i] = (float)(i % 7 - 3);
        b[i] = (float)(i % 11 - 5);
    }

    matmul(n, a, b, c);

    int wrong = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float expected = 0;
            for (int k = 0; k < n; k++)
                expected += a[i * n + k] * b[k * n + j];
            wrong += c[i * n + j] != expected;
        }
    printf("matmul: %d of %d elements are right\n", n * n - wrong, n * n);
    free(a);
    free(b);
    free(c);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
