/* The unrolled, packed and thinned launches, at lengths, starts and alignments around their edges. */
// sanitize
// again: GPUPP_BLOCK_SIZE=96 GPUPP_ITERS_PER_THREAD=9
#include <stdio.h>
#include <stdlib.h>

enum { ROOM = 1200100 };

static void blend(unsigned char *out, const unsigned char *x, int from, int to) {
#pragma gpu_launch
    for (int i = from; i < to; i++)
        out[i] = (unsigned char)((3 * x[i] + out[i] + i) >> 2);
}

static long widen(float *out, const short *x, unsigned n) {
    long sum = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (unsigned i = 0; i < n; i++) {
        out[i] = (float)x[i] / 4;
        sum += x[i];
    }
    return sum;
}

static void transposed_rows(int n, int m, float *to, const float *from) {
#pragma gpu_launch(collapse = 2)
    for (int j = 0; j < m; j++)
        for (int i = 1; i < n; i++)
            to[i * m + j] = from[i * m + j] - from[(i - 1) * m + j] + (float)j;
}

static void count(unsigned *bins, const unsigned char *x, int from, int to) {
#pragma gpu_launch(reduce(+ : bins[0 : 64]))
    for (int i = from; i < to; i++) {
        int bin = x[i] % 64;
        bins[bin] += i & 3;
    }
}

static long sum_row_starts(long *sums, int rows, int width) {
    unsigned char *x = calloc(rows, width);
    for (int i = 0; i < rows; i++)
        x[i * width + i % 3] = (unsigned char)i;
    long total = 0;
#pragma gpu_launch(reduce(+ : total))
    for (int i = 0; i < rows; i++) {
        sums[i] = 0;
        for (int k = 0; k < 3; k++)
            sums[i] += x[i * width + k];
        total += sums[i] * i;
    }
    free(x);
    return total;
}

static unsigned hash_of(const void *bytes, size_t size) {
    unsigned hash = 0;
    for (size_t at = 0; at < size; at++)
        hash = hash * 31 + ((const unsigned char *)bytes)[at];
    return hash;
}

int main(void) {
    unsigned char *x = malloc(ROOM), *y = calloc(ROOM, 1);
    float *wide = calloc(ROOM, sizeof *wide), *other = calloc(ROOM, sizeof *other);
    for (int i = 0; i < ROOM; i++)
        x[i] = (unsigned char)(i * 37 % 251);
    blend(y, x, 0, 1200000);
    blend(y, x, 16, 1200015);
    blend(y, x, 3, 1200001);
    blend(y + 1, x, 0, 1200017);
    blend(y, y, 0, 1200033);
    printf("%08x\n", hash_of(y, ROOM));
    printf("%ld\n", widen(wide, (const short *)(const void *)x, ROOM / 2 - 1));
    transposed_rows(1031, 577, other, wide);
    printf("%08x\n", hash_of(other, ROOM * sizeof *other));
    unsigned *bins = calloc(64, sizeof *bins);
    count(bins, x, 0, 1200013);
    count(bins, x, 5, 1200000);
    printf("%08x\n", hash_of(bins, 64 * sizeof *bins));
    printf("%ld\n", sum_row_starts((long *)(void *)wide, 140001, 170));
    free(bins), free(x), free(y), free(wide), free(other);
    return 0;
}
