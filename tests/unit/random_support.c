#include "random_support.h"

#include <stdint.h>

static uint64_t state;

void random_seed(int seed) { state = (uint64_t)seed * 0x9E3779B97F4A7C15U; }

int random_below(size_t bound) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % bound);
}

int random_between(int low, int high) { return low + random_below((size_t)(high - low) + 1); }
