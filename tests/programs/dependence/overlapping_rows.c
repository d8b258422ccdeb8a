/* Rows that are cut from one allocation are apart only while the loop stays within their gap. */
// sanitize
// env: GPUPP_OFFLOAD=auto
// stderr: iterations depend on each other
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 50, GAP = 8 };

static void scale(long **rows, int length) {
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++)
        for (int k = 0; k < length; k++)
            rows[i][k] = (rows[i][k] * 3 + i + k) % 1009;
}

int main(void) {
    long *cells = calloc(ROWS + 1, GAP * sizeof *cells), **rows = malloc(ROWS * sizeof *rows);
    for (long i = 0; i < ROWS; i++)
        rows[i] = cells + i * 7 % ROWS * GAP;
    for (int step = 0; step < 8; step++)
        scale(rows, step == 5 ? GAP + 1 : GAP);
    for (int i = 0; i < (ROWS + 1) * GAP; i++)
        printf("%ld\n", cells[i]);
    free(cells);
    free(rows);
    return 0;
}
