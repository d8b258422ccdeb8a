/* What is certain to be written whole does not go up, and what has gaps does. */
// stderr: (?s)\A(?!.*upload \S+ (dense|either|pairs|packed) )
// stderr: upload \S+ padded bytes=3920
// stderr: download \S+ dense bytes=4000
// stderr: upload \S+ slice bytes=400\b
// env: GPUPP_RESIDENT=0
#include <stdio.h>
#include <stdlib.h>

#define N 1000

static void show(int *a) {
    unsigned hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + (unsigned)a[i];
    printf("%08x\n", hash);
}

static void tight_rows(int *packed, int rows, int cols, int pitch) {
#pragma gpu_launch(collapse = 2)
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < cols; c++)
            packed[r * pitch + c] = r - c;
}

static void loose_rows(int *padded, int rows, int cols, int pitch) {
#pragma gpu_launch(collapse = 2)
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < cols; c++)
            padded[r * pitch + c] = r * c;
}

int main(void) {
    int *dense = calloc(N, sizeof *dense), *either = calloc(N, sizeof *either);
    int *pairs = calloc(N, sizeof *pairs), *slice = dense + 300;

#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        dense[N - 1 - i] = i;
        if (i * i % 7 < 3) {
            either[i] = 1;
            continue;
        }
        either[i] = i;
    }
#pragma gpu_launch
    for (int i = 0; i < N / 2; i++) {
        pairs[2 * i + 1] = slice[i / 5];
        pairs[2 * i] = -i;
    }
    show(dense);
    show(either);
    show(pairs);

    tight_rows(pairs, 10, 100, 100);
    loose_rows(pairs, 10, 80, 100);
    show(pairs);
    free(dense);
    free(either);
    free(pairs);
    return 0;
}
