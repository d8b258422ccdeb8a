/* A helper or a macro that picks the greater value is an update, whatever its other operand is. */
// sanitize
#include <stdio.h>

enum { N = 2000, BINS = 16 };

static int greater(int a, int b) { return a > b ? a : b; }

#define LESSER(first, second)                                                                      \
    ({                                                                                             \
        long a = (first);                                                                          \
        long b = (second);                                                                         \
        a < b ? a : b;                                                                             \
    })

int main(void) {
    static int x[N], most[BINS];
    static long least[BINS];
    for (int i = 0; i < N; i++)
        x[i] = i * i % 1009;
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        most[x[i] % BINS] = greater(most[x[i] % BINS], x[i] + i);
        least[x[i] % BINS] = LESSER(least[x[i] % BINS], x[i] - i);
    }
    for (int bin = 0; bin < BINS; bin++)
        printf("%d %ld\n", most[bin], least[bin]);
}
