/* Sums that are kept within limits, out to the ends of their types. */
// sanitize
#include <limits.h>
#include <stdio.h>

enum { N = 20000 };
static long x[N], y[N];

static void show(const char *name, long last) {
    unsigned long hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + (unsigned long)y[i] + (hash >> 40);
    printf("%s %lx %ld\n", name, hash, last);
}

static void run(long scale) {
    unsigned long seed = 1;
    for (int i = 0; i < N; i++) {
        seed = seed * 6364136223846793005UL + 1442695040888963407UL;
        x[i] = (long)seed / scale;
    }
    long level = 5;
    const long limit = LONG_MAX / (scale < 100 ? 2 : scale / 100);
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        level -= x[i];
        level = level > limit ? limit : level;
        if (level < -limit)
            level = -limit;
        y[i] = level;
    }
    show("level", level);

    long debt = 0;
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        debt += x[i] % 1000;
        if (debt < 0)
            debt = 0;
        if (i == 7777)
            debt = LONG_MAX / 2;
        y[i] = debt;
    }
    show("debt", debt);

    unsigned long held = 1UL << 63;
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        const unsigned long floor = (unsigned long)x[i] / 2, ceiling = (unsigned long)x[N - 1 - i];
        held = held < floor ? floor : held;
        held = held > ceiling ? ceiling : held;
        y[i] = (long)held;
    }
    show("held", (long)held);
}

int main(void) {
    run(3);
    run(1L << 40);
    return 0;
}
