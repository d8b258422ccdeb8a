/* Separate ranges, in order. A set never allocates, so that it can serve inside mmap. */
#pragma once

#include "base/range.h"

#include <string.h>

enum { RANGE_SET_CAPACITY = 65536 }; /* the kernel's usual limit on mappings */

typedef struct {
    size_t count;
    Range items[RANGE_SET_CAPACITY];
} RangeSet;

/* The lowest member that overlaps `range`, or an empty one. */
static inline Range range_set_find(const RangeSet *set, Range range) {
    size_t index = range_search(set->items, set->count, sizeof(Range), range.begin);
    bool is_found = index < set->count && ranges_overlap(set->items[index], range);
    return is_found ? set->items[index] : (Range){0};
}

/* Cuts `range` out of the members, and with `is_added` makes it one. A full set forgets the members
 * that `range` meets instead. */
static inline void range_set_replace(RangeSet *set, Range range, bool is_added) {
    if (range_is_empty(range))
        return;
    size_t first = range_search(set->items, set->count, sizeof(Range), range.begin);
    size_t last = first;
    while (last < set->count && set->items[last].begin < range.end)
        last++;

    Range parts[3];
    size_t count = 0;
    if (first < last && set->items[first].begin < range.begin)
        parts[count++] = (Range){set->items[first].begin, range.begin};
    if (is_added)
        parts[count++] = range;
    if (first < last && set->items[last - 1].end > range.end)
        parts[count++] = (Range){range.end, set->items[last - 1].end};
    if (set->count - (last - first) + count > RANGE_SET_CAPACITY)
        count = 0;

    memmove(set->items + first + count, set->items + last, (set->count - last) * sizeof(Range));
    memcpy(set->items + first, parts, count * sizeof(Range));
    set->count = set->count - (last - first) + count;
}
