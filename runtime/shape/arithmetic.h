/* Arithmetic on counts, which may be anything up to 2^64 - 1. */
#pragma once

#include <stdint.h>

static inline uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

/* These two stop at the largest count rather than wrap. */
static inline uint64_t times(uint64_t a, uint64_t b) {
    uint64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t plus(uint64_t a, uint64_t b) { return a + b < a ? UINT64_MAX : a + b; }

static inline uint64_t volume(const uint64_t size[3]) {
    return times(times(size[0], size[1]), size[2]);
}

/* How many parts of `size` cover `count`. */
static inline uint64_t parts(uint64_t count, uint64_t size) {
    return size <= 1 ? count : count / size + (count % size != 0);
}

static inline uint64_t multiple_above(uint64_t count, uint64_t unit) {
    return times(parts(count, unit), unit);
}

/* How often `size` goes into `room`, but at least once. */
static inline uint64_t share(uint64_t room, uint64_t size) {
    return larger(1, room / larger(1, size));
}

/* The largest divisor of `count` that is at most `most`, which is small. */
static inline uint64_t divisor_below(uint64_t count, uint64_t most) {
    uint64_t divisor = larger(1, smaller(count, most));
    while (divisor > 1 && count % divisor != 0)
        divisor--;
    return divisor;
}

/* The smallest divisor of `count` from `least` to `most`, which are close; else `least`. */
static inline uint64_t divisor_above(uint64_t count, uint64_t least, uint64_t most) {
    for (uint64_t divisor = larger(1, least); divisor <= most; divisor++)
        if (count % divisor == 0)
            return divisor;
    return least;
}
