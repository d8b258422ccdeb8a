/* Subscripts that wrap, are narrowed, or divide by zero where they are not evaluated. */
// sanitize
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define N 600

static long sum_from(const int *table, unsigned first, unsigned count) {
    long sum = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (unsigned i = 0; i < count; i++)
        if (first + i < N)
            sum += table[first + i] * (long)i;
    return sum;
}

static long sum_narrowed(const int *table, int start, int parts, size_t back) {
    long sum = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < 100; i++) {
        sum += table[(uint8_t)(start + i)] + 3 * table[300 + (int8_t)(3 * i)];
        sum += table[i * 2654435761U >> 24] + table[(size_t)i * back + 599];
        if (parts != 0)
            sum += table[start / parts + i];
    }
    return sum;
}

static long sum_backwards(const int *table, unsigned n) {
    long sum = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (unsigned i = 0; i < n; i++) {
        for (unsigned j = i; j < n; j--)
            sum += table[j];
        if (i - 1 < n)
            sum += table[i - 1];
    }
    return sum;
}

static int folded(int i, int middle) {
    if (i >= middle)
        goto far;
    return i / 2;
far:
    return i;
}

static long sum_folded(const int *table, int n) {
    long sum = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < n; i++)
        sum += table[folded(i, n / 2)];
    return sum;
}

int main(void) {
    int *table = malloc(N * sizeof *table);
    for (int i = 0; i < N; i++)
        table[i] = i * 13 % 101;
    printf("%ld %ld\n", sum_from(table, 500, 200), sum_from(table, UINT32_MAX - 9, 50));
    printf("%ld %ld\n", sum_narrowed(table, 200, 0, (size_t)-6), sum_narrowed(table, 7, 2, 0));
    printf("%ld %ld\n", sum_backwards(table, N), sum_folded(table, N));
    free(table);
    return 0;
}
