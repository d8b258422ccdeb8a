/* Nests that resemble blocked or unrolled products, but mean something else. */
// flags: -O1 -w
#include <stdio.h>
#include <stdlib.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define NEST(name) static void name(int n, int depth, const float *a, const float *b, float *c)
#define TERM(i, j, k) (a[(i) * depth + (k)] * b[(k) * n + (j)])

NEST(wraps) {
#pragma gpu_launch
    for (size_t ii = 0; ii < n; ii += 4)
        for (size_t j = 0; j < n; j++)
            for (size_t i = 0; i < 4; i++) {
                float sum = 0;
                for (size_t k = 0; k < depth; k++)
                    sum += TERM(ii + i, j, k);
                c[(ii + i) * n + j] =
                    sum + (ii + i) * 6364136223846793005UL % 1000 + a[(ii + i - 1) % 16];
            }
}

NEST(three_loops_one_counter) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < depth; k++)
                sum += TERM(i, j, k);
            int t = 0;
            for (; t < n / 16; t++)
                sum += 1;
            for (; t < depth / 3; t++)
                sum *= 2;
            for (; t < 5; t++)
                sum -= 3;
            c[i * n + j] = sum;
        }
}

NEST(last_of_each_block) {
#pragma gpu_launch
    for (int ii = 0; ii < n; ii += 4)
        for (int j = 0; j < n; j++) {
            float sum;
            for (int i = ii; i < ii + 4; i++) {
                sum = 0;
                for (int k = 0; k < depth; k++)
                    sum += TERM(i, j, k);
            }
            for (int i = ii; i < ii + 4; i++)
                c[i * n + j] = sum;
        }
}

NEST(clamp_read_afterwards) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int jj = 0; jj < n; jj += 4)
            for (int j = jj; j < MIN(jj + 4, n); j++) {
                float sum = 0;
                int x = 0;
                for (int k = 0; k < depth; k++) {
                    x = (int)a[i * depth + k];
                    if (x > 9)
                        x = 9;
                    if (x < 2)
                        x = 2;
                    sum += x * b[k * n + j];
                }
                c[i * n + j] = sum + x;
            }
}

NEST(one_row_for_a_block) {
#pragma gpu_launch
    for (int ii = 0; ii < n; ii += 4)
        for (int j = 0; j < n; j++)
            for (int i = ii; i < MIN(ii + 4, n); i++)
                for (int k = 0; k < depth; k++)
                    c[i / 4 * n + j] += TERM(i, j, k);
}

NEST(block_reads_the_total) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            int total = 0;
            for (int kk = 0; kk < depth; kk += 4) {
                int sum = 0;
                for (int k = kk; k < MIN(kk + 4, depth); k++)
                    sum += (((int)a[i * depth + k] ^ total) & 7) * (int)b[k * n + j];
                total += sum;
            }
            c[i * n + j] = total;
        }
}

NEST(first_row_decides) {
#pragma gpu_launch
    for (int i = 0; i < n; i += 2)
        for (int j = 0; j < n; j++) {
            float s0 = 0, s1 = 0;
            for (int k = 0; k < depth; k++) {
                s0 += TERM(i, j, k);
                s1 += TERM(i + 1, j, k);
            }
            for (int t = 0; t < 2 && s0 > 0; t++) {
                c[i * n + j] += 1;
                c[(i + 1) * n + j] += 1;
            }
            c[i * n + j] += s0;
            c[(i + 1) * n + j] += s1;
        }
}

NEST(negative_depth) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int kk = 0; kk < -depth; kk += 4)
                for (size_t k = kk; k < MIN(kk + 4, -depth); k++)
                    sum += TERM(i, j, k);
            c[i * n + j] = sum;
        }
}

int main(void) {
    enum { N = 16, DEPTH = 9 };
    void (*const all[])(int, int, const float *, const float *, float *) = {wraps,
                                                                            three_loops_one_counter,
                                                                            last_of_each_block,
                                                                            clamp_read_afterwards,
                                                                            one_row_for_a_block,
                                                                            block_reads_the_total,
                                                                            first_row_decides,
                                                                            negative_depth};
    static float a[N * N], b[N * N], c[N * N];
    for (size_t which = 0; which < sizeof all / sizeof *all; which++) {
        for (int at = 0; at < N * N; at++) {
            a[at] = (at * 5 % 37 - 18) / 7.0F;
            b[at] = (at % 23 - 9) / 3.0F;
            c[at] = at % 5 / 9.0F;
        }
        all[which](N, DEPTH, a, b, c);
        unsigned hash = 0;
        for (size_t at = 0; at < sizeof c; at++)
            hash = hash * 33 + ((unsigned char *)c)[at];
        printf("%zu %08x\n", which, hash);
    }
}
