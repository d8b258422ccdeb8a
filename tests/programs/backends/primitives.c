/* What each back end has to provide in its own way. Every sum is exact, so order cannot show. */
#define _GNU_SOURCE
#include <limits.h>
#include <math.h>
#include <stdio.h>

enum { N = 1000 };

static void add_subnormals(void) {
    float totals[3] = {0, 0x1p-140F, 0x1p-126F};
    float reduced = 0;
#pragma gpu_launch(reduce(+ : reduced))
    for (int i = 0; i < N; i++) {
        float tiny = 0x1p-149F * (float)(i % 4);
#pragma gpu_atomic
        totals[i % 3] += i % 3 == 2 ? -tiny : tiny;
        reduced += tiny;
    }
    printf("%a %a %a %a\n", totals[0], totals[1], totals[2], reduced);
}

static void round_correctly(void) {
    static float quotient[N], root[N], unfused[N];
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        float x = 1.0F + (float)i / 977.0F;
        quotient[i] = 3.1F / x;
        root[i] = sqrtf(x);
        unfused[i] = x * x - root[i];
    }
    unsigned hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + (unsigned)ldexp(quotient[i] + 2.0 * root[i] + 4.0 * unfused[i], 26);
    printf("%x\n", hash);
}

static void call_rare_functions(void) {
    double results[4][3];
#pragma gpu_launch
    for (int i = 0; i < 4; i++) {
        double x = i + 0.5, sine, cosine;
        float y = (float)x;
        sincos(x, &sine, &cosine);
        results[i][0] =
            (double)(lrint(x) + 10 * llrintf(y) + 100 * lroundf(y) + 1000 * llround(-x));
        results[i][1] = j0(x) + j1f(y) + jn(2, x) + y0(x) + y1(x) + ynf(2, y);
        results[i][2] = sine - cosine + exp10(x);
    }
    for (int i = 0; i < 4; i++)
        printf("%.0f %.3f %.3f\n", results[i][0], results[i][1], results[i][2]);
}

static void check_for_overflow(void) {
    static const long values[] = {0, -1, 3, 46341, -2147483648L, 3037000500L, LONG_MAX, LONG_MIN};
    unsigned long hash = 0;
#pragma gpu_launch(reduce(+ : hash))
    for (int i = 0; i < 64; i++) {
        long a = values[i / 8], b = values[i % 8], product;
        unsigned long difference;
        int sum;
        int flags = __builtin_mul_overflow(a, b, &product);
        flags += 2 * __builtin_add_overflow(a, (unsigned long)b, &sum);
        flags += 4 * __builtin_sub_overflow(a, b, &difference);
        hash += (difference * 3 + (unsigned long)product * 5 + (unsigned)sum + flags) * (2 * i + 1);
    }
    printf("%lx\n", hash);
}

/* Rows that are no multiple of a warp, in a block whose last warp is partial. */
static void reduce_in_an_uneven_block(void) {
    long sum = 0, least = 0;
#pragma gpu_launch(collapse = 3, block_size = (5, 7, 3), reduce(+ : sum), reduce(min : least))
    for (int k = 0; k < 10; k++)
        for (int j = 0; j < 20; j++)
            for (int i = 0; i < 30; i++) {
                long value = (i * 10000L + j * 100L + k) * 1000003;
                sum += value;
                least = -value < least ? -value : least;
            }
    printf("%ld %ld\n", sum, least);
}

static void reverse_in_shared_memory(int length) {
    int rows[3][100];
#pragma gpu_launch(block_size = 96)
    for (int row = 0; row < 3; row++) {
        int fixed[100], varying[length];
#pragma gpu_loop
        for (int i = 0; i < 100; i++) {
            fixed[i] = i * row;
            if (i < length)
                varying[i] = i + row;
        }
#pragma gpu_loop
        for (int i = 0; i < 100; i++)
            rows[row][i] = fixed[99 - i] + varying[(99 - i) % length];
    }
    printf("%d %d %d\n", rows[0][0], rows[1][50], rows[2][99]);
}

/* The stub reads this table for the bound, and the kernel for the values. */
static const int lengths[] = {3, 5, 8, 13};
static int length_of(int which) { return lengths[which] + 1; }

static void share_a_table(int which) {
    int sum = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < lengths[which]; i++)
        sum += length_of(i % 4);
    printf("%d\n", sum);
}

int main(void) {
    share_a_table(2);
    add_subnormals();
    round_correctly();
    call_rare_functions();
    check_for_overflow();
    reduce_in_an_uneven_block();
    reverse_in_shared_memory(37);
    puts("before");
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        if (i == 77)
            printf("%s %d %5.2f %ld %c\n", "kernel", i, i / 4.0, 1L << 40, 'x');
    puts("after");
    return 0;
}
