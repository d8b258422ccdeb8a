/* A row number is checked also where the width of a row has no known sign. */
// status: 1
// stderr: the loop reaches outside 'table'
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 16, WIDTH = 64 };

static void first_of_rows(const int *table, const int *rows, int width, int *out) {
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++)
        out[i] = table[rows[i] * width];
}

int main(void) {
    int *table = calloc(ROWS * WIDTH, sizeof *table), rows[ROWS] = {3, ROWS + 2}, out[ROWS];
    first_of_rows(table, rows, WIDTH, out);
    printf("%d\n", out[1]);
    free(table);
}
