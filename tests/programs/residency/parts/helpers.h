/* Code that cannot be edited, and so is guarded as a whole. */
#include <stdio.h>
#include <stdlib.h>

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __typeof__(a) kept = (a);                                                                  \
        (a) = (b);                                                                                 \
        (b) = kept;                                                                                \
    } while (0)
#define DISCARD(pointer)                                                                           \
    do {                                                                                           \
        free((void *)pointer);                                                                     \
        pointer = NULL;                                                                            \
    } while (0)
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define EACH(i, from, to) for (int i = (from); i < (to); i++)
#define REQUIRE(condition)                                                                         \
    if (!(condition)) {                                                                            \
        fprintf(stderr, "failed: %s\n", #condition);                                               \
        exit(1);                                                                                   \
    }

static inline long sum_of(const long *values, int count) {
    long sum = 0;
    while (count-- > 0)
        sum += values[count];
    return sum;
}

static inline void put(long *values, int at, long value) { values[at] = value; }
