/* Rows that an index array picks lie in the pointer's own array, not in the one that ends there. */
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 16, WIDTH = 64, USED = 10 };
static int first[ROWS * WIDTH], second[ROWS * WIDTH], third[ROWS * WIDTH], sums[ROWS];
static short rows[ROWS]; /* which bounds the range, though far too widely */

static void sum_rows(const int *table, int width, int used) {
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++) {
        int sum = 0;
        for (int j = 0; j < used; j++)
            sum += (table + rows[i] * width)[j];
        sums[i] = sum;
    }
}

static void sum_from_one(const int *table, int width, int used) {
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++)
        for (int j = 1; j <= used; j++)
            sums[i] += table[rows[i] * width + j];
}

static void sum_backwards(const int *last, int width, int used) {
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < used; j++)
            sums[i] += (last - rows[i] * width)[-j];
}

static void test(int *table, int seed) {
    for (int i = 0; i < ROWS * WIDTH; i++)
        table[i] = i % 7 + seed;
    sum_rows(table, WIDTH, USED);
    sum_from_one(table - 1, WIDTH, USED);
    sum_backwards(table + ROWS * WIDTH - 1, WIDTH, USED);
    unsigned hash = 0;
    for (int i = 0; i < ROWS; i++)
        hash = hash * 31 + sums[i];
    printf("%u\n", hash);
}

int main(void) {
    int *block = malloc(sizeof first);
    for (int i = 0; i < ROWS; i++)
        rows[i] = i * 5 % ROWS;
    test(first, 1);
    test(second, 2);
    test(third, 3);
    test(block, 4);
    free(block);
}
