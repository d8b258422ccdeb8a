/* A seeded order of the numbers below a count, in constant space. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t count, mask, seed;
    uint64_t next; /* of the numbers up to `mask`, which a bijection scrambles */
    int shift;
} Order;

static inline uint64_t order_hash(uint64_t value) {
    value = (value + 1) * 0x9E3779B97F4A7C15U;
    value = (value ^ (value >> 32)) * 0xD6E8FEB86659FD93U;
    return value ^ (value >> 32);
}

/* `count` is from 1 to 2^63. */
static inline Order order_new(uint64_t count, uint64_t seed) {
    int bits = 64 - __builtin_clzll((count - 1) | 1);
    return (Order){.count = count,
                   .mask = UINT64_MAX >> (64 - bits),
                   .seed = order_hash(seed),
                   .shift = (bits + 1) / 2};
}

/* `count` calls give every number once, with at most two tries each on average. */
static inline uint64_t order_next(Order *order) {
    for (;;) {
        uint64_t value = order->next++;
        for (int round = 0; round < 2; round++) {
            value = (value * 0x9E3779B97F4A7C15U + (order->seed >> (32 * round))) & order->mask;
            value ^= value >> order->shift;
        }
        if (value < order->count)
            return value;
    }
}
