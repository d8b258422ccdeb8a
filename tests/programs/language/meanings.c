/* Constructs that C++ rejects or reads differently. */
// sanitize
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define N 48
#define COLUMNS 12
#define LARGER(a, b)                                                                               \
    ({                                                                                             \
        __typeof__(a) a_ = (a), b_ = (b);                                                          \
        a_ > b_ ? a_ : b_;                                                                         \
    })
#define TEN_PLUS 10 + 1
#define UNBOUNDED (1.0 / 0.0)

typedef int row[COLUMNS];
struct span {
    const int first;
    int last;
};

static long result[N][COLUMNS];
static row grid[N];
static const unsigned char limits[] = {N, 3};
static const char word[4] = "abcd", names[][6] = {"one", "three"};
static const double third = 1.0 / 3;
static const float steps[] = {0.1, 1e-50, 16777217, -2};
static int pool[N], *lookup;

static int old_style(a, b)
char a;
float b;
{
    return a + b * 2;
}
static int sometimes(int k, int *out) {
    if (k > 3)
        return k;
    *out = k;
}
static int length(char *text) { return *text ? 1 + length(text + 1) : 0; }
static int is_odd(unsigned k);
static int is_even(unsigned k) { return k == 0 || is_odd(k - 1); }
static int is_odd(unsigned k) { return k != 0 && is_even(k - 1); }
static int corner(row (*rows)[N], int k) { return (*rows)[k][COLUMNS - 1] + lookup[k]; }
static int limit(int k) { return limits[k]; }
static struct span span_of(int k) { return (struct span){k, k + 2}; }

static int copy_by_duff(int count) {
    int total = 0, rounds = (count + 2) / 3;
    switch (count % 3) {
        int unset = 1;
    case 0:
        do {
            unset = 5;
            total += unset;
        case 2:
            total += 2;
            int weights[3] = {total, 1};
            total += weights[1] + weights[2];
        case 1: total += 3;
        } while (--rounds > 0);
    }
    return total;
}

static int jump_into_loop(int k) {
    int sum = 0;
    if (k % 2)
        goto inside;
    const struct span range = {1, 4};
    char text[8] = "ab";
    sum = range.last + text[1] + text[7];
    for (int step = 1, *none = 0; sum < 200; sum += 50) {
        sum += step + !none;
    inside:
        step = 2, none = &sum;
    }
    return sum;
}

int main(void) {
    for (int i = 0; i < N; i++)
        grid[i][COLUMNS - 1] = pool[i] = i * i;
    lookup = pool;

#pragma gpu_launch(block_size = 32)
    for (int i = 0; i < limit(0); i += limits[1] - 2) {
        long *out = result[i];
        bool flag = i & 1, was = flag++;
        out[0] = was + 2 * flag-- + 4 * flag;
        out[0] += 8 * --flag + 16 * (~(i < 5) & 3);

        unsigned char bytes[8] = {i, -1, 300 - i};
        void *cursor = bytes, *end = cursor + 3;
        cursor++;
        cursor += 1;
        unsigned char *byte = cursor;
        out[1] = *byte + (end - cursor) + (int)byte * 0 + ((uintptr_t)byte - (uintptr_t)bytes);

        char *text = i % 2 ? "odd" : "even";
        out[2] = length(text) + "xyz"[i % 3] + word[i % 4] + names[i % 2][4] + '\xff' + 'ab';
        out[3] = old_style(i + 256, 1.5) + is_even(i % 6) + corner(&grid, i) + span_of(i).last;

        int kept = 0;
        sometimes(i, &kept);
        out[4] = kept + LARGER(i, 7) + (i % 3 ?: 9) + 2 * TEN_PLUS + - -i + (i < UNBOUNDED);
        out[5] = copy_by_duff(i + 1) + jump_into_loop(i);

        int *near = (int[]){i, i + 1}, *far = &(int){i * 2};
        struct span *range = &(struct span){.last = i};
        near[1] += *far + range->last++ + range->first;
        out[6] = near[1] + range->last + (char[]){"hi"}[i % 3] + (int[2][2]){{1}, {2, 3}}[1][i % 2];

        const int minus = -i; /* here CUDA's assembler would fold it into the shift */
        out[7] = (i - 9 < sizeof(int)) + (-1 < 1u) + (INT_MIN < 0) + (minus >> 1) + (uint8_t)minus;
        out[8] = steps[i % 4] * 1e6 + third * 300 + 0x1p-2f * i + (float)i / 3 * 1e6;
        switch ((unsigned)i - 1) {
        case -1: out[9] = 1; break;
        case 'A' - 64 ... 5: out[9] = 2; continue;
        default: break;
        }
        switch (i > 20)
        case 1:
            out[9] += 10;
        out[10] = ({
            if (i % 5 == 0)
                continue;
            i;
        });
#pragma GCC unroll 4
        for (int k = 0, j = 8; k < j; k++, j--)
            out[11] += (__int128)LONG_MAX * k >> 62;
    }
    for (int i = 0; i < N; i++)
        for (int k = 0; k < COLUMNS; k++)
            printf("%ld%c", result[i][k], k + 1 < COLUMNS ? ' ' : '\n');
    return 0;
}
