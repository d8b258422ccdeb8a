#include "memory/coherence/fills.h"

#include <string.h>

enum { REMEMBERED_FILLS = 32, LEAST_FILL_BYTES = 64 << 10 };

static _Thread_local Range fills[REMEMBERED_FILLS];
static _Thread_local size_t fill_count;

void gpupp_note_fill(Range range) {
    if (range_size(range) >= LEAST_FILL_BYTES)
        fills[fill_count++ % REMEMBERED_FILLS] = range;
}

bool gpupp_is_filled(Range range) {
    const char *bytes = (const char *)range.begin;
    for (size_t i = 0;
         range_size(range) >= LEAST_FILL_BYTES && i < lesser(fill_count, REMEMBERED_FILLS); i++)
        if (range_contains(fills[i], range))
            return memcmp(bytes, bytes + 1, range_size(range) - 1) == 0;
    return false;
}
