// A reduction caps the grid, so a thread of the general variant must come back for further rows.
// stderr: variant=general
#include <stdio.h>
#include <stdlib.h>

static long add_one(int rows, int columns, const int *from, int *to) {
    long total = 0;
#pragma gpu_launch
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) {
            to[i * columns + j] = from[i * columns + j] + 1;
            total += from[i * columns + j];
        }
    return total;
}

int main(void) {
    enum { ROWS = 3001, COLUMNS = 515 };
    int *cells = calloc(ROWS * COLUMNS, sizeof *cells);
    printf("%ld\n", add_one(ROWS, COLUMNS, cells, cells));
    long sum = 0;
    for (int k = 0; k < ROWS * COLUMNS; k++)
        sum += cells[k];
    printf("%ld\n", sum);
    free(cells);
}
