/* A team shares a loop that updates an array for all iterations of the launch. */
// stderr: teams \S*updates_beside_sums.c:16
// sanitize
#include <stdio.h>

enum { ROWS = 23, COLUMNS = 411 };
static long matrix[ROWS][COLUMNS], by_row[ROWS], by_column[COLUMNS];

int main(void) {
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            matrix[i][j] = (i * 31 + j * 7) % 19 - 9;

    /* The product of the transpose with the row sums. */

#pragma gpu_launch
    for (int i = 0; i < ROWS; i++) {
        for (int j = 0; j < COLUMNS; j++)
            by_row[i] += matrix[i][j];
        for (int j = 0; j < COLUMNS; j++)
            by_column[j] += matrix[i][j] * by_row[i];
    }
    for (int j = 0; j < COLUMNS; j += 41)
        printf("%ld %ld\n", by_column[j], by_row[j % ROWS]);
    return 0;
}
