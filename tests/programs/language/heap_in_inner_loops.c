/* Each trip of an inner loop has a block of its own, whoever runs it. */
// sanitize
// again: GPUPP_BLOCK_SIZE=7
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 5, COLUMNS = 70 };
static long out[ROWS][COLUMNS];

static void report(const char *name) {
    long sum = 0;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            sum = (sum * 31 + out[i][j]) % 1000003;
    printf("%s %ld\n", name, sum);
}

static long reversed(int length, long seed) {
    long *room = malloc(length * sizeof *room), sum = 0;
    if (!room) {
        perror("malloc");
        exit(1);
    }
#pragma gpu_loop
    for (int k = 0; k < length; k++)
        room[k] = seed + k * k;
    for (int k = 0; k < length; k++)
        sum += k * room[length - 1 - k];
    free(room);
    return sum;
}

static void in_callee(int length) {
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++) {
#pragma gpu_loop
        for (int j = 0; j < COLUMNS; j++)
            out[i][j] = reversed(length, i * j) + reversed(4, j);
    }
    report("callee");
}

/* The outer block is shared by the threads, and the inner ones are not. */
static void at_both_levels(int length) {
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++) {
        int *row = malloc(COLUMNS * sizeof *row);
#pragma gpu_loop
        for (int j = 0; j < COLUMNS; j++) {
            int *own = calloc(length + j, sizeof *own);
            own[(i + j) % length] = i + j;
            row[j] = own[0] + own[length + j - 1] + own[(i + j) % length];
            free(own);
        }
#pragma gpu_loop
        for (int j = 0; j < COLUMNS; j++)
            out[i][j] += row[COLUMNS - 1 - j];
        free(row);
    }
    report("levels");
}

static void on_some_paths(int length) {
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++) {
        long total = 0;
#pragma gpu_loop(collapse = 2, reduce(+ : total))
        for (int j = 0; j < 7; j++)
            for (int k = 0; k < 10; k++)
                if ((j + k) % 3) {
                    short *digits = malloc(length * sizeof *digits), *same = digits;
                    for (int d = 0; d < length; d++)
                        digits[d] = (short)(i + j * d + k);
                    if (digits[1] % 4 == 0) {
                        free(digits);
                        continue;
                    }
                    total += digits[k % length];
                    free(same);
                }
        out[i][0] += total;
    }
    report("paths");
}

static int *multiples(int length, int first, int step) {
    int *p = malloc(length * sizeof *p);
    if (p == NULL)
        return NULL;
    for (int k = 0; k < length; k++)
        p[k] = first + step * k;
    return p;
}

static void unmarked(int length) {
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++) {
        out[i][0]++;
        for (int j = 0; j < COLUMNS; j++) {
            int *p = multiples(length, i, j);
            if (!p)
                continue;
            out[i][j] += p[j % length];
            if (p)
                free(p);
        }
    }
    report("unmarked");
}

/* The callee's gpu_loop fills a block that the threads share. */
static void in_serial_loop(int length) {
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < 6; j++)
            out[i][j] += reversed(length, i + j);
    report("serial");
}

int main(void) {
    in_callee(9);
    at_both_levels(300);
    on_some_paths(6);
    unmarked(11);
    in_serial_loop(40);
    return 0;
}
