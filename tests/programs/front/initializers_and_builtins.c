/* C's rules for initialisers, and what the C library's macros turn into. */
#include <assert.h>
#include <ctype.h>
#include <stddef.h>
#include <stdio.h>
#include <tgmath.h>

// clang-format off
struct inner { int x, y; };
struct outer {
    char name[6];
    unsigned : 3, flag : 2;
    struct inner pair[2];
    union { int whole; struct { short low, high; }; };
};

static const struct outer table[] = {
    "ab", 1, 2, 3, 4, 5, {6},
    [2] = {.pair[1].x = 7, 8, .high = 9, .name = {"cdefgh"}},
    [2].pair[0] = {10},
};
static const int ranges[4][3] = {[0 ... 2][1] = 5, 6, [1][1] = 7, [3] = {[0 ... 1] = 8}};
static const double scale = 1.5, third = 1.0L / 3;

static int half_int(int x) { return x / 2; }
static int half_long(long x) { return (int)(x / 2) + 1000; }
typedef unsigned char byte;
#define HALF(x) _Generic((x), long int: half_long, default: half_int)(x)
#define WEIGH(x) _Generic((x), byte: i + 1, const float *: i + 2, struct inner: i + 3, default: i + 4)

static int old_style();
int abs();

static long digest(const struct outer *o) {
    long sum = o->flag + o->whole;
    for (int k = 0; k < 6; k++)
        sum = sum * 3 + o->name[k];
    return sum + o->pair[0].x + 2 * o->pair[0].y + 3 * o->pair[1].x + 5 * o->pair[1].y;
}

static void swapped(float a[8], float b[8], long *out) {
#pragma gpu_launch
    for (int i = 0; i < 8; i++) {
        __typeof__(a) t = i % 2 ? a : b;
        out[i] = (long)t[i] + (long)sizeof t;
    }
}

enum { N = 12, KINDS = 8 };
static long out[KINDS][N];

int main(void) {
    float a[8] = {1, 2, 3, 4, 5, 6, 7, 8}, b[8] = {[3] = 30, 40};
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        struct inner p = {i, -i};
        struct outer o = {{'a'}, 2, p, i, i + 1, .low = 3};
        struct outer again = {.whole = -1, .low = (short)i, .pair = {[1] = p}};
        int scalar = {i}, k = 0;
        out[0][i] = digest(&table[i % 3]) + digest(&o) + digest(&again) + ranges[i % 4][i % 3];
        out[1][i] = HALF(i) + HALF((long)i) + WEIGH((byte)i) * WEIGH(p) + WEIGH(1.0) +
                    WEIGH((const float *)a);
        double x = i == 3 ? NAN : i == 4 ? -INFINITY : i == 5 ? HUGE_VAL : i - 2.0;
        out[2][i] = !!isnan(x) + 2 * !!isinf(x) + 4 * (i != 3 && signbit(x)) + 8 * fpclassify(x);
        out[3][i] = (long)(sqrt((float)i) * 1e6) + (long)fabs(3 + 4 * I) + (long)(4 * cimag(CMPLX(1, third * i))) + abs((int)(i * -scale));
        out[4][i] = !!isdigit('-' + i) + toupper('a' + i) + __func__[i % 4] + __PRETTY_FUNCTION__[i % 4] + "a\0b\377"[i % 4];
        out[5][i] = __builtin_expect(i > 3, 1) + __builtin_choose_expr(sizeof i == 4, scalar, 0.5) +
                    (long)offsetof(struct outer, high) + (i % 3 ?: 9);
        out[6][i] = old_style(i, 0.75 * i, 300 + i);
        assert(i < N);
        for (; k < i;)
            k += 2;
        for (;; k++)
            if (k % 5 == 0)
                break;
        out[6][i] += k;
    }
    swapped(a, b, out[7]);
    for (int kind = 0; kind < KINDS; kind++)
        for (int i = 0; i < N; i++)
            printf("%ld%c", out[kind][i], i + 1 < N ? ' ' : '\n');
    return 0;
}

static int old_style(count, weight, code) float weight; unsigned char code; {
    return count + (int)(weight * 4) + code;
}
