/* A map of the live heap blocks that takes no lock: a mark for every 8 bytes of address space says
 * whether a block starts there, and how large it is. Only pages that hold a mark take memory.
 *
 * A block too large for a mark also has an entry in a tier: a coarser map, whose cells are so small
 * that no two of its blocks start in one, and so large that none covers more than 65. The entry
 * counts only while the block's mark names that tier, so removing any block is one store. */
#pragma once

#include "base/range.h"

#include <stdatomic.h>

enum {
    ADDRESS_BITS = 48,
    ZONE_BITS = 28,
    MARK_BITS = 3,
    /* A mark is 0, or 1 + the size of a small block, or FIRST_TIER_MARK + a larger one's tier. */
    LARGEST_SMALL_BLOCK = 248,
    FIRST_TIER_MARK = 250,
    TIER_COUNT = 4,
    FIRST_CELL_BITS = 8,
    TIER_STEP_BITS = 6,
    ENTRY_SIZE_SHIFT = ZONE_BITS - MARK_BITS, /* below the size is the index of the block's mark */
};

typedef struct {
    _Atomic unsigned char marks[2][1 << (ZONE_BITS - MARK_BITS - 1)];
    _Atomic uint64_t entries[TIER_COUNT][1 << (ZONE_BITS - FIRST_CELL_BITS)];
} Zone;

#pragma GCC visibility push(hidden)

extern Zone *_Atomic gpupp_shadow_zones[1 << (ADDRESS_BITS - ZONE_BITS)];

void gpupp_shadow_add_slowly(uintptr_t start, size_t size);
bool gpupp_shadow_find(uintptr_t address, Range *found);

#pragma GCC visibility pop

/* Null if no block can have been recorded as starting there. */
static inline Zone *zone_of(uintptr_t start) {
    const uintptr_t allowed = ((uintptr_t)1 << ADDRESS_BITS) - (1 << MARK_BITS);
    if (__builtin_expect((start & ~allowed) != 0, false))
        return NULL;
    return atomic_load_explicit(&gpupp_shadow_zones[start >> ZONE_BITS], memory_order_acquire);
}

static inline int cell_bits(int tier) { return FIRST_CELL_BITS + TIER_STEP_BITS * tier; }

static inline size_t mark_index(uintptr_t start) { return start % (1 << ZONE_BITS) >> MARK_BITS; }

/* Odd marks lie apart, so that an allocator which aligns to 16 touches half as many pages. */
static inline _Atomic unsigned char *mark_of(Zone *zone, uintptr_t start) {
    return &zone->marks[mark_index(start) % 2][mark_index(start) / 2];
}

static inline _Atomic uint64_t *entry_of(Zone *zone, int tier, uintptr_t address) {
    return &zone->entries[tier][address % (1 << ZONE_BITS) >> cell_bits(tier)];
}

static inline void set_mark(Zone *zone, uintptr_t start, size_t mark) {
    atomic_store_explicit(mark_of(zone, start), mark, memory_order_release);
}

static inline unsigned mark_at(uintptr_t start) {
    Zone *zone = zone_of(start);
    return zone ? atomic_load_explicit(mark_of(zone, start), memory_order_acquire) : 0;
}

static inline void add_to_tier(Zone *zone, int tier, uintptr_t start, size_t size) {
    atomic_store_explicit(entry_of(zone, tier, start), size << ENTRY_SIZE_SHIFT | mark_index(start),
                          memory_order_relaxed);
    set_mark(zone, start, FIRST_TIER_MARK + tier);
}

static inline void shadow_add(const void *block, size_t size) {
    uintptr_t start = (uintptr_t)block;
    Zone *zone = zone_of(start);
    if (__builtin_expect(!zone || size >> cell_bits(1), false))
        gpupp_shadow_add_slowly(start, size);
    else if (size <= LARGEST_SMALL_BLOCK)
        set_mark(zone, start, size + 1);
    else
        add_to_tier(zone, 0, start, size);
}

static inline void shadow_set_mark(const void *block, unsigned mark) {
    Zone *zone = zone_of((uintptr_t)block);
    if (__builtin_expect(zone != NULL, true))
        set_mark(zone, (uintptr_t)block, mark);
}

static inline void shadow_remove(const void *block) { shadow_set_mark(block, 0); }
