/* Products that were blocked or unrolled for a CPU are tiled; loops that only look so keep their order. */
// flags: -O1
// stderr: tiles \S+:17\b
// stderr: tiles \S+:49\b
// stderr: tiles \S+:59\b
// stderr: tiles \S+:75\b
// stderr: tiles \S+:88\b
// stderr: tiles \S+:105\b
// stderr: tiles \S+:126\b
#include <stdio.h>
#include <stdlib.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
enum { BLOCK = 32 };

static void clamped(int n, int block, const double *a, const double *b, double *c) {
#pragma gpu_launch
    for (int ii = 0; ii < n; ii += BLOCK)
        for (int kk = 0; kk < n; kk += block)
            for (int jj = 0; jj < n; jj += BLOCK) {
                int end = jj + BLOCK;
                if (end > n)
                    end = n;
                for (int i = ii; i < MIN(ii + BLOCK, n); i++)
                    for (int k = kk; k < kk + block && k < n; k++)
                        for (int j = jj; j < end; j++)
                            c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
}

static int least(int a, int b) {
    if (a < b)
        return a;
    return b;
}

static void one_block(int pitch, int rows, int columns, int depth, const double *a, const double *b,
                      double *c) {
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) {
            double sum = c[i + j * pitch];
            for (int k = 0; k < depth; k++)
                sum += a[i + k * pitch] * b[k + j * pitch];
            c[i + j * pitch] = sum;
        }
}

static void by_helper(int n, int block, const double *a, const double *b, double *c) {
#pragma gpu_launch
    for (int j = 0; j < n; j += block)
        for (int i = 0; i < n; i += block)
            for (int k = 0; k < n; k += block)
                one_block(n, least(block, n - i), least(block, n - j), least(block, n - k),
                          a + i + k * n, b + k + j * n, &c[i + j * n]);
}

static void whole_blocks(int n, int block, const double *a, const double *b, double *c) {
    int i, j, k, ii, jj, kk;
#pragma gpu_launch
    for (ii = 0; ii < n; ii += block)
        for (jj = 0; jj < n; jj += block) {
            for (i = ii; i < ii + block; i++)
                for (j = jj; j < jj + block; j++)
                    c[i * (n + block) + j] = 1;
            for (kk = 0; kk < n; kk += block)
                for (i = ii; i < ii + block; i++)
                    for (j = jj; j < jj + block; j++)
                        for (k = kk; k < kk + block; k++)
                            c[i * (n + block) + j] += a[i * n + k] * b[k * n + j];
        }
}

static void numbered(int n, int block, const double *a, const double *b, double *c) {
    const int blocks = (n + block - 1) / block;
#pragma gpu_launch
    for (int row = 0; row < blocks; row++)
        for (int column = 0; column < blocks; column++)
            for (int i = row * block; i < MIN((row + 1) * block, n); i++)
                for (int j = column * block; j < MIN((column + 1) * block, n); j++) {
                    double sum = 0;
                    for (int k = 0; k < n; k++)
                        sum += a[i * n + k] * b[j * n + k];
                    c[i * n + j] = sum;
                }
}

static void unrolled(int n, int block, const double *a, const double *b, double *c) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = block;
            int k = 0;
            for (; k + 2 < n; k += 3) {
                sum += a[i * n + k] * b[k * n + j];
                sum += a[i * n + k + 1] * b[(k + 1) * n + j];
                sum += a[i * n + k + 2] * b[k * n + 2 * n + j];
            }
            for (; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

static void four_sums(int n, int block, const double *a, const double *b, double *c) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            const double *x = a + i * n, *y = b + j * n;
            double s0 = block, s1 = 0, s2 = 0, s3 = 0;
            int k;
            for (k = 0; k < n - 3; k += 4) {
                s0 += x[k] * y[k];
                s1 += x[k + 1] * y[k + 1];
                s2 += x[k + 2] * y[k + 2];
                s3 += x[k + 3] * y[k + 3];
            }
            double sum = s0 + s1 + (s2 + s3);
            for (; k < n; k++)
                sum += x[k] * y[k];
            c[i * n + j] = sum;
        }
}

static void jammed(int n, int block, const double *a, const double *b, double *c) {
    int i;
#pragma gpu_launch
    for (i = 0; i + 1 < n; i += 2) {
        int j;
        for (j = 0; j + 1 < n; j += 2) {
            double s00 = 0, s01 = 0, s10 = 0, s11 = 0;
            for (int k = 0; k < n; k++) {
                const double a0 = a[i * n + k], a1 = a[(i + 1) * n + k];
                const double b0 = b[k * n + j], b1 = b[k * n + j + 1];
                s00 += a0 * b0;
                s01 += a0 * b1;
                s10 += a1 * b0;
                s11 += a1 * b1;
            }
            c[i * n + j] = s00;
            c[i * n + j + 1] = s01;
            c[(i + 1) * n + j] = s10;
            c[(i + 1) * n + j + 1] = s11;
        }
        for (; j < n; j++) {
            double s0 = 0, s1 = 0;
            for (int k = 0; k < n; k++) {
                s0 += a[i * n + k] * b[k * n + j];
                s1 += a[(i + 1) * n + k] * b[k * n + j];
            }
            c[i * n + j] = s0;
            c[(i + 1) * n + j] = s1;
        }
    }
    c[0] += i + block;
}

/* Each block has a sum of its own, which rounds in another way. */
static void sum_for_each_block(int n, int block, const double *a, const double *b, double *c) {
#pragma gpu_launch
    for (int ii = 0; ii < n; ii += block)
        for (int kk = 0; kk < n; kk += block)
            for (int jj = 0; jj < n; jj += block)
                for (int i = ii; i < MIN(ii + block, n); i++)
                    for (int j = jj; j < MIN(jj + block, n); j++) {
                        double sum = 0;
                        for (int k = kk; k < MIN(kk + block, n); k++)
                            sum += a[i * n + k] * b[k * n + j];
                        c[i * n + j] += sum;
                    }
}

/* Another serial loop stands between the blocks of k and k. */
static void two_depths(int n, int block, const double *a, const double *b, double *c) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int kk = 0; kk < n; kk += block)
                for (int tap = 0; tap < 2; tap++)
                    for (int k = kk; k < MIN(kk + block, n); k++)
                        c[i * n + j] += a[i * n + k + tap] * b[k * n + j];
}

/* A column reads the next, which an earlier block of k has changed. */
static void skewed(int n, int block, const double *a, const double *b, double *c) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int kk = 0; kk < n; kk += block)
            for (int j = 0; j < n - 1; j++)
                for (int k = kk; k < MIN(kk + block, n); k++)
                    c[i * n + j] = c[i * n + j + 1] / 2 + a[i * n + k] * b[k * n + j];
}

static void one_copy_differs(int n, int block, const double *a, const double *b, double *c) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n - 1; j += 2) {
            double s0 = 0, s1 = block;
            for (int k = 0; k < n; k++) {
                s0 += a[i * n + k] * b[k * n + j];
                s1 += a[i * n + k] * b[k * n + j + 1];
            }
            c[i * n + j] = s0;
            c[i * n + j + 1] = s1;
        }
}

int main(void) {
    void (*const all[])(int, int, const double *, const double *, double *) = {
        clamped, by_helper,          whole_blocks, numbered, unrolled,        four_sums,
        jammed,  sum_for_each_block, two_depths,   skewed,   one_copy_differs};
    const int sizes[][2] = {{144, 16}, {131, 7}, {1, 4}, {0, 2}};
    for (size_t which = 0; which < sizeof all / sizeof *all; which++)
        for (size_t size = 0; size < sizeof sizes / sizeof *sizes; size++) {
            const int n = sizes[size][0], block = sizes[size][1], room = (n + block) * (n + block);
            double *a = malloc(room * sizeof *a), *b = malloc(room * sizeof *b),
                   *c = malloc(room * sizeof *c);
            for (int at = 0; at < room; at++) {
                a[at] = (at % 37 - 18) / 7.0;
                b[at] = (at % 23 - 9) / 3.0;
                c[at] = at % 5 / 9.0;
            }
            all[which](n, block, a, b, c);
            unsigned hash = 0;
            for (size_t at = 0; at < room * sizeof *c; at++)
                hash = hash * 33 + ((unsigned char *)c)[at];
            printf("%zu %d %08x\n", which, n, hash);
            free(a);
            free(b);
            free(c);
        }
}
