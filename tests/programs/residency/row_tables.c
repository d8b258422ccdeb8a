/* A row table stays on the device, and each way of changing it or its rows is noticed. */
// sanitize
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PLANES = 6, ROWS = 7, LENGTH = 40 };

static long ***new_grid(int is_one_slab) {
    long ***grid = malloc(PLANES * sizeof *grid);
    long **rows = is_one_slab ? malloc(sizeof *rows * PLANES * ROWS) : NULL;
    long *cells = is_one_slab ? calloc(PLANES, sizeof *cells * ROWS * LENGTH) : NULL;
    for (long i = 0; i < PLANES; i++) {
        grid[i] = rows ? rows + i * ROWS : malloc(ROWS * sizeof *rows);
        for (long j = 0; j < ROWS; j++)
            grid[i][j] = cells ? cells + (i * ROWS + j) * LENGTH : calloc(LENGTH, sizeof *cells);
    }
    return grid;
}

static void free_grid(long ***grid, int is_one_slab, long *cells) {
    for (int i = 0; i < PLANES && !is_one_slab; i++) {
        for (int j = 0; j < ROWS; j++)
            free(grid[i][j]);
        free(grid[i]);
    }
    if (is_one_slab) {
        free(cells);
        free(grid[0]);
    }
    free(grid);
}

static void mix(long ***to, long ***from, int step) {
#pragma gpu_launch
    for (int i = 1; i < PLANES; i++)
        for (int j = 0; j < ROWS; j++)
            for (int k = 0; k < LENGTH; k++)
                to[i][j][k] = (to[i][j][k] + from[i - 1][j][k] * 3 + i + j * k + step) % 1009;
}

static long total(long ***grid) {
    long sum = 0;
#pragma gpu_launch
    for (int i = 0; i < PLANES; i++)
        for (int j = 0; j < ROWS; j++)
            for (int k = 0; k < LENGTH; k++)
                sum += grid[i][j][k] * (i + 2 * j + k);
    return sum;
}

static void disturb(long ***grid, int way, int is_one_slab) {
    long *row = grid[2][3];
    if (way == 0) {
        grid[2][3] = grid[4][1];
        grid[4][1] = row;
    } else if (way == 1) {
        row[5] = 77;
    } else if (way == 2) {
        printf("%ld\n", row[6]);
    } else if (way == 3) {
        memset(row, 0, LENGTH * sizeof *row);
    } else if (way == 4) {
        long **plane = grid[1];
        grid[1] = grid[5];
        grid[5] = plane;
    } else if (way == 5 && !is_one_slab) {
        free(row);
        grid[2][3] = calloc(LENGTH, sizeof *row);
    } else if (way == 6) {
#pragma gpu_launch
        for (int k = 0; k < LENGTH; k++)
            row[k] = k;
    } else if (way == 7) {
        memcpy(&grid[2][3], &grid[3][3], sizeof row);
        memcpy(&grid[3][3], &row, sizeof row);
    }
}

int main(void) {
    for (int is_one_slab = 0; is_one_slab < 2; is_one_slab++) {
        long ***a = new_grid(is_one_slab), ***b = new_grid(is_one_slab);
        long *a_cells = a[0][0], *b_cells = b[0][0];
        for (int step = 0; step < 36; step++) {
            mix(a, b, step);
            mix(b, a, step);
            printf("%ld\n", total(b));
            if (step % 4 == 3)
                disturb(a, step / 4, is_one_slab);
        }
        printf("%ld %ld\n", a[2][3][5], b[5][6][39]);
        free_grid(a, is_one_slab, a_cells);
        free_grid(b, is_one_slab, b_cells);
    }
    return 0;
}
