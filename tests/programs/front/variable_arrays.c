/* Variable-length arrays in every position that changes what a subscript or a step means. */
// sanitize
#include <stdio.h>
#include <stdlib.h>

static long corner(int n, int m, int k, int cube[n][m][k]) {
    long sum = 0;
    for (int(*plane)[m][k] = cube; plane < cube + n; plane++)
        sum += (*plane)[m - 1][k - 1] * (plane - cube + 1);
    int(*row)[k] = &cube[1][0];
    sum += (*row++)[1];
    sum += **row + 2 [row][0] + (*--row)[2];
    row += 2;
    return sum + (*row)[0] + (long)(sizeof *cube + sizeof cube[0][0]);
}

static void mixed(int n, int m, int grid[n][2][m], int pairs[n][m][2], long *out) {
#pragma gpu_launch(collapse = 2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            __typeof__(grid) same = grid;
            __auto_type halves = grid[i];
            pairs[i][j][0] = same[i][0][j] - halves[1][j];
            pairs[i][j][1] = *(*(*(grid + i) + 1) + j);
            out[i * m + j] = pairs[i][j][0] * 3 + pairs[i][j][1];
        }
}

int main(void) {
    int n = 5, m = 4, k = 3;
    int cube[n][m][k];
    typedef int line[k];
    long sums[64] = {0};
    k = 100;

#pragma gpu_launch(out(cube[0:n]))
    for (int i = 0; i < n; i++)
        for (size_t j = 0; j < sizeof cube[0] / sizeof(line); j++) {
            line *lines = cube[i];
            for (size_t c = 0; c < sizeof(line) / sizeof(int); c++)
                lines[j][c] = i * 100 + (int)(j * 10 + c);
        }

#pragma gpu_launch
    for (int i = 0; i < 8; i++)
        sums[i] = corner(n, m, 3, cube) + i;

    int(*row)[3 + 0 * k];
#pragma gpu_launch(reduce(+ : sums[8:1]))
    for (row = cube[0]; row < cube[0] + n * m; row++)
        sums[8] += (*row)[1];

    int(*pairs)[m][2] = malloc(n * sizeof *pairs);
    mixed(n, m, (int(*)[2][m])cube, pairs, sums + 9);
    free(pairs);
    for (int i = 0; i < 32; i++)
        printf("%ld\n", sums[i]);
    return 0;
}
