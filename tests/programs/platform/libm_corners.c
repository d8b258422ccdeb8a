/* Where a GPU's library or compiler differs from the host's. */
#include <math.h>
#include <stdio.h>

enum { N = 12 };

static double signed_log_gamma(double x) {
    const double size = lgamma(x);
    return size * signgam;
}

int main(int count, char **words) {
    static long bessel[N], gamma[N];
    static int signs[N], overflows[N];
    const double x = 1.5 + count;
    (void)words;
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        bessel[i] = lround(100 * (jn(i - 7, x) + 3 * yn(i - 7, x))) +
                    lroundf(10 * (jnf(i - 3, (float)x) + ynf(3 - i / 2, (float)x)));

#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        gamma[i] = lround(100 * lgamma(x - i));
        signs[i] = signgam;
    }
    printf("%d\n", signgam);
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        int sign;
        gamma[i] +=
            lround(100 * signed_log_gamma(x - i - 1)) + lroundf(lgammaf_r(0.25f - i, &sign));
        signs[i] += 2 * sign;
    }
    printf("%d\n", signgam);

#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        const __int128 wide = (__int128)(i - 5) * count * ((__int128)1 << 124);
        const unsigned long all = -(unsigned long)count;
        __int128 exact;
        unsigned __int128 natural;
        long narrow;
        overflows[i] = __builtin_add_overflow(wide, wide, &exact);
        overflows[i] += 2 * __builtin_mul_overflow(wide, i - 2, &exact);
        overflows[i] += 4 * __builtin_sub_overflow(i, 6, &natural);
        overflows[i] += 8 * __builtin_mul_overflow(all, all >> i / 4, &exact);
        overflows[i] += 16 * __builtin_sub_overflow(wide, wide * (i % 2), &narrow);
    }
    for (int i = 0; i < N; i++)
        printf("%ld %ld %d %d\n", bessel[i], gamma[i], signs[i], overflows[i]);
}
