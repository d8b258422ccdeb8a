/* The C library in kernels, where its results are exact. */
#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 60
#define COLUMNS 14

static double result[N][COLUMNS];
static char lines[N][16];

int main(void) {
    double special[] = {0.0, -0.0, 1.5, -INFINITY, INFINITY, NAN, DBL_MIN / 4, -DBL_MAX};

#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        double *out = result[i], x = special[i % 8], whole;
        float narrow = i + 0.3f;
        int exponent;
        out[0] = isinf(x) + 2 * !!isnan(x) + 4 * !!isfinite(x) + 8 * !!isnormal((float)x);
        out[1] = fpclassify(x) + 8 * (!isnan(x) && signbit(x)) + 16 * isless(x, narrow);
        out[2] = pow(i, i % 8) + pow(-3, i % 9) + pow(i * i, 0.5);
        out[3] = pow(2, i - 10) + exp2(i - 5) + (long)pow(10, i % 19) % 7;
        out[4] = log2(ldexp(1, i * 17)) + log10(pow(10, i % 23)) + log2f(1L << i) + powf(i, 3);
        out[5] = sqrt(narrow) + sqrtf(narrow) + fabs(-narrow) / 3 + fmax(narrow, 2) / 7;
        out[6] = frexp(narrow, &exponent);
        out[6] += exponent + modf(-narrow, &whole);
        out[7] = whole + lround(narrow + 0.2) + llrint(i / 2.0) + remainder(i, 7) + fma(i, 0.1, -1);
        out[8] = abs(i - 30) + labs(-(1L << 40) - i) + abs(narrow - 20) + copysign(i, -1);
        out[9] = __builtin_popcount(i * 77u) + __builtin_clzl(i + 1) + __builtin_ctz(i + 1) +
                 __builtin_ffs(i) + __builtin_parityll(i) + __builtin_bswap32(i);

        int product, c = i * 2 + 9;
        out[10] = __builtin_mul_overflow(i, 100000000, &product);
        out[10] += __builtin_expect(i > 3, 1) ? product : 0;
        out[11] = isdigit(c) + isalpha(c) + isspace(c) + ispunct(c) + isxdigit(c) + isupper(c) +
                  iscntrl(c) + isalnum(c) + isblank(c) + isgraph(c) + isprint(c) + islower(c);
        out[12] = toupper(c) * 256 + tolower(c);

        char text[16];
        memset(text, 0, sizeof text);
        memcpy(text, "abcdefghijkl", i % 12 + 1);
        memmove(text + i % 3, text + 1, 8);
        out[13] = strlen(text) + 16 * (strcmp(text, "bcd") > 0) + 32 * !strncmp(text, "abc", 2) +
                  64 * (memcmp(text, "ab", 2) < 0);
        memcpy(lines[i], text, sizeof text);
    }
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < COLUMNS; k++)
            printf("%a ", result[i][k]);
        puts(lines[i]);
    }
    return 0;
}
