/* A callee's loop is serial at one call and parallel at another, in either order. */
// stderr: teams \S+:16
// stderr: teams \S+:25
#include <stdio.h>

enum { ROWS = 8, LENGTH = 600 };
static float in[ROWS][LENGTH], out[ROWS][LENGTH], work[LENGTH];

static void shift(float *to, const float *from) {
    for (int j = 1; j < LENGTH; j++)
        to[j] = from[j - 1] + 1;
}

static void serial_first(void) {
    /* Each iteration needs its own `work`, so the callee is written out. */
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++) {
        for (int j = 0; j < LENGTH; j++)
            work[j] = in[i][j];
        shift(work, work);
        shift(out[i], work);
    }
}
static void serial_last(void) {
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++) {
        work[0] = 2;
        shift(work, in[i]);
        shift(work, work);
        for (int j = 0; j < LENGTH; j++)
            out[i][j] = work[j];
    }
}

static void print_out(void) {
    double sum = 0;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < LENGTH; j++)
            sum += out[i][j] * (j + 1.0);
    printf("%.1f\n", sum);
}

int main(void) {
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < LENGTH; j++)
            in[i][j] = i + j % 7;
    serial_first();
    print_out();
    serial_last();
    print_out();
}
