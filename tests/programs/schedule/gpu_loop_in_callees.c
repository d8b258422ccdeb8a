/* A gpu_loop in a callee is the launch's own. The host calls the same functions. */
// stderr: launch \S*gpu_loop_in_callees.c:48 iterations=9 grid=9,1,1
// sanitize
#include <stdio.h>

enum { ROWS = 9, WIDTH = 150 };
static int table[ROWS + 1][WIDTH], offset = 3;

static long total(const int *row, int n) {
    if (n <= 0)
        return -1;
    long sum = 0;
#pragma gpu_loop(reduce(+ : sum))
    for (int i = 0; i < n; i++)
        sum += row[i] + offset;
    return sum;
}

static void shift(int *row, int n, int by) {
    by %= 100;
#pragma gpu_loop
    for (int i = 0; i < n; i++)
        row[i] -= by;
}

static void centre(int *row, int n) { shift(row, n, (int)(total(row, n) / WIDTH)); }

/* This one returns from inside a loop, so its gpu_loop is left to gpupp. */
static int rounds_to_clear(int *row) {
    for (int round = 0; round < 5; round++) {
        if (row[0] < 0)
            return round;
#pragma gpu_loop
        for (int i = 0; i < WIDTH; i++)
            row[i] -= 20;
    }
    return 5;
}

int main(void) {
    long results[ROWS];
    for (int r = 0; r <= ROWS; r++)
        for (int i = 0; i < WIDTH; i++)
            table[r][i] = (r * 131 + i * 17) % 89;
    centre(table[ROWS], WIDTH);

    /* A local with the name of the callee's global. */
#pragma gpu_launch
    for (int r = 0; r < ROWS; r++) {
        const int offset = r % 3;
        if (offset)
            centre(table[r], WIDTH - offset);
        results[r] = total(table[r], r * 20 - 20) + 2 * total(table[r], 7);
    }
#pragma gpu_launch
    for (int r = 0; r < ROWS; r++)
        results[r] += r % 2 && total(table[r], WIDTH) > 500 ? 1000 : rounds_to_clear(table[r]);
    for (int r = 0; r < ROWS; r++)
        printf("%ld %d %d\n", results[r], table[r][0], table[r + 1][WIDTH - 1]);
    return 0;
}
