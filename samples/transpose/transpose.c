/* A transpose through shared memory, so that neighbouring threads both read and write neighbouring
 * elements. */
#include <stdio.h>
#include <stdlib.h>

enum { TILE = 32 };

static void transpose(int rows, int columns, const float *from, float *to) {
#pragma gpu_launch(collapse=2, mapping=block.xy, block_size=(TILE, 8))
    for (int top = 0; top < rows; top += TILE)
        for (int left = 0; left < columns; left += TILE) {
            float tile[TILE][TILE + 1]; /* the extra column spreads a column over the banks */
#pragma gpu_loop(collapse=2, mapping=thread.xy)
            for (int i = 0; i < TILE; i++)
                for (int j = 0; j < TILE; j++)
                    if (top + i < rows && left + j < columns)
                        tile[i][j] = from[(top + i) * columns + left + j];
#pragma gpu_loop(collapse=2, mapping=thread.xy)
            for (int j = 0; j < TILE; j++)
                for (int i = 0; i < TILE; i++)
                    if (top + i < rows && left + j < columns)
                        to[(left + j) * rows + top + i] = tile[i][j];
        }
}

int main(void) {
    const int rows = 300;
    const int columns = 500;
    float *from = malloc(rows * columns * sizeof *from);
    float *to = calloc(rows * columns, sizeof *to);
    if (!from || !to)
        abort();
    for (int i = 0; i < rows * columns; i++)
        from[i] = (float)i;

    transpose(rows, columns, from, to);

    int wrong = 0;
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            wrong += to[j * rows + i] != (float)(i * columns + j);
    printf("transpose: %d of %d elements are right\n", rows * columns - wrong, rows * columns);
    free(from);
    free(to);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
