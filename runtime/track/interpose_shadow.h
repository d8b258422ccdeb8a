/* A map of the live heap blocks that takes no lock: a mark for every 16 bytes of address space says
 * whether a block starts there, and how large it is. Adding a small block, and removing any, is one
 * store. Only the pages of the map that hold a mark take memory. */
#pragma once

#include "track/range.h"

#include <stdatomic.h>

enum {
    SHADOW_ADDRESS_BITS = 48,
    SHADOW_ZONE_BITS = 28,
    SHADOW_MARK_BITS = 4,
    /* A mark is 0, or 1 + the size of a small block, or SHADOW_FIRST_TIER + a larger one's tier. */
    SHADOW_LARGEST_SMALL = 248,
    SHADOW_FIRST_TIER = 250,
};

typedef _Atomic unsigned char ShadowMark;

#pragma GCC visibility push(hidden)

extern ShadowMark *_Atomic gpupp_shadow_zones[1 << (SHADOW_ADDRESS_BITS - SHADOW_ZONE_BITS)];

void gpupp_shadow_add_slowly(uintptr_t start, size_t size);
bool gpupp_shadow_find(uintptr_t address, Range *found);

#pragma GCC visibility pop

/* Null if no block can have been recorded there. */
static inline ShadowMark *shadow_mark(uintptr_t start) {
    const uintptr_t allowed = ((uintptr_t)1 << SHADOW_ADDRESS_BITS) - (1 << SHADOW_MARK_BITS);
    if (start & ~allowed)
        return NULL;
    ShadowMark *zone =
        atomic_load_explicit(&gpupp_shadow_zones[start >> SHADOW_ZONE_BITS], memory_order_acquire);
    return zone ? zone + (start % (1 << SHADOW_ZONE_BITS) >> SHADOW_MARK_BITS) : NULL;
}

static inline void shadow_add(const void *start, size_t size) {
    ShadowMark *mark = shadow_mark((uintptr_t)start);
    if (__builtin_expect(mark && size <= SHADOW_LARGEST_SMALL, true))
        atomic_store_explicit(mark, size + 1, memory_order_relaxed);
    else
        gpupp_shadow_add_slowly((uintptr_t)start, size);
}

static inline void shadow_remove(const void *start) {
    ShadowMark *mark = shadow_mark((uintptr_t)start);
    if (mark)
        atomic_store_explicit(mark, 0, memory_order_relaxed);
}
