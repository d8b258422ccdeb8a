/* Sets of addresses. */
#pragma once

#include "base/list.h"
#include "base/range.h"

#include <stdlib.h>

typedef LIST(Range) Stretches;

static inline int compare_beginnings(const void *a, const void *b) {
    const Range *first = a, *second = b;
    return (first->begin > second->begin) - (first->begin < second->begin);
}

/* Leaves them in order and apart, widened to multiples of `grain`, and without the empty ones. */
static inline void gpupp_stretches_join(Stretches *stretches, uintptr_t grain) {
    Range *all = stretches->items;
    size_t kept = 0;
    if (stretches->count > 1)
        qsort(all, stretches->count, sizeof *all, compare_beginnings);
    for (size_t i = 0; i < stretches->count; i++) {
        const Range widened = {all[i].begin / grain * grain, round_up(all[i].end, grain)};
        if (range_is_empty(all[i]))
            continue;
        if (kept > 0 && widened.begin <= all[kept - 1].end)
            all[kept - 1].end = greater(all[kept - 1].end, widened.end);
        else
            all[kept++] = widened;
    }
    stretches->count = kept;
}

/* For stretches that are in order and apart. */
static inline bool stretches_overlap(const Stretches *stretches, Range range) {
    const size_t at = range_search(stretches->items, stretches->count, sizeof range, range.begin);
    return at < stretches->count && ranges_overlap(stretches->items[at], range);
}
