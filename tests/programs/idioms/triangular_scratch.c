/* Each iteration uses the work array from its own counter on. */
// sanitize
// stderr: launch \S+:13 iterations=90
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 90 };
static long a[SIZE][SIZE], out[SIZE][SIZE];

static void upper(int n) {
    long *work = malloc(n * sizeof *work);
    /* The first loop stores all that the second reads. */
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        for (int j = i; j < n; j++)
            work[j] = a[i][j] * 3;
        for (int j = i; j < n; j++)
            out[i][j] = work[j] - work[n - 1 - (j - i)];
    }
    free(work);
}

/* The caller sees what every iteration has left. */
static void leaves_values(int n, long *work) {
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        for (int j = i; j < n; j++)
            work[j] = a[i][j] + i;
        for (int j = i; j < n; j++)
            out[i][j] += work[j] * work[i];
    }
}

static void reads_before_its_start(int n) {
    long work[SIZE] = {0};
#pragma gpu_launch
    for (int i = 1; i < n; i++) {
        for (int j = i; j < n; j++)
            work[j] = a[i][j] + 1;
        for (int j = i; j < n; j++)
            out[i][j] += work[j - 1];
    }
}

int main(void) {
    long left[SIZE], sum = 0;
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++)
            a[i][j] = (i * 7 + j * j) % 23;
    upper(SIZE);
    leaves_values(SIZE, left);
    reads_before_its_start(SIZE);
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++)
            sum += (out[i][j] + left[j]) * (i + 2 * j);
    printf("%ld\n", sum);
}
