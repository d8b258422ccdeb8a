/* Signed arithmetic wraps under -fwrapv, in kernels and in the ranges that they are given. */
// flags: -fwrapv
// sanitize
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 64, ROWS = 8 };

struct cell {
    int whole : 32, part : 5;
    long wide;
};

static int overflows(int x, int y) { return x + y < x; }

static int bits_in_int(int x) {
    int bits = 0;
    for (; x > 0; x += x)
        bits++;
    return bits;
}

int main(int count, char **words) {
    static long out[N][8];
    const int top = INT_MAX - 31 * count, columns = N / ROWS * count;
    int *table = malloc(N * sizeof *table), *hits = calloc(N, sizeof *hits), sum = INT_MAX;
    (void)words;
    for (int i = 0; i < N; i++)
        table[i] = i * i;
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < N; i++) {
        int x = top + i, y = x, z = x;
        struct cell cell = {x, i, LONG_MAX - 20 + i};
        __int128 huge = (__int128)cell.wide * cell.wide * (i + 1);
        out[i][0] = overflows(top, i) + 2 * (x * 2 / 2 == x) + 4 * (-x < 0) + 8 * (x - 1 < x);
        out[i][1] = y++;
        out[i][1] += 3L * y + --z + (x + 1 > x);
        y *= 65537, z -= top * i, cell.whole++, cell.part += x, cell.wide += x;
        out[i][2] = y + (long)z;
        out[i][3] = cell.whole + (long)cell.part + cell.wide / 3;
        out[i][4] = bits_in_int(i + count) + (huge < 0) + (long)(huge >> 70);
        out[i][5] = (long)(x * 3 + i) - (x - INT_MIN) * (INT_MAX + count);
        sum += x;
    }
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        if (top + i < top)
            hits[i] = table[top + i - INT_MIN];
#pragma gpu_launch(collapse = 2)
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < columns; j++)
            table[i * columns + j] += i - j;
    printf("%d\n", sum);
    for (int i = 0; i < N; i++)
        printf("%ld %ld %ld %ld %ld %ld %d %d\n", out[i][0], out[i][1], out[i][2], out[i][3],
               out[i][4], out[i][5], hits[i], table[i]);
    free(table);
    free(hits);
}
