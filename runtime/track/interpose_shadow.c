/* A block too large for a mark also has an entry in a tier: a coarser map, whose cells are so small
 * that no two of its blocks start in one, and so large that none covers more than 65. The entry
 * counts only while the block's mark names that tier, so it is never erased. */
#include "track/interpose_shadow.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    TIER_COUNT = 4,
    FIRST_CELL_BITS = 8,
    TIER_STEP_BITS = 6,
    OFFSET_BITS = 22, /* of an entry: the start within its cell, in marks; the size is above */
    ZONE_MARKS = 1 << (SHADOW_ZONE_BITS - SHADOW_MARK_BITS),
    MOST_CELLS = 1 << (SHADOW_ZONE_BITS - FIRST_CELL_BITS),
};

typedef _Atomic uint64_t Entry;

typedef struct {
    ShadowMark marks[ZONE_MARKS];
    Entry entries[TIER_COUNT][MOST_CELLS];
} Zone;

ShadowMark *_Atomic gpupp_shadow_zones[1 << (SHADOW_ADDRESS_BITS - SHADOW_ZONE_BITS)];

/* The top tier has no limit of its own. */
static _Atomic size_t largest_in_top_tier;

static int cell_bits(int tier) { return FIRST_CELL_BITS + TIER_STEP_BITS * tier; }

static size_t largest_in(int tier) {
    return tier + 1 < TIER_COUNT ? (size_t)1 << cell_bits(tier + 1) : largest_in_top_tier;
}

static Zone *zone_of(uintptr_t address) {
    return (Zone *)atomic_load_explicit(&gpupp_shadow_zones[address >> SHADOW_ZONE_BITS],
                                        memory_order_acquire);
}

static Entry *entry_of(Zone *zone, int tier, uintptr_t address) {
    return &zone->entries[tier][address % (1 << SHADOW_ZONE_BITS) >> cell_bits(tier)];
}

/* By system call, since mmap is the tracker's too. */
static void create_zone(uintptr_t address) {
    int saved_errno = errno;
    void *zone = (void *)syscall(SYS_mmap, NULL, sizeof(Zone), PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (zone != MAP_FAILED) {
        madvise(zone, sizeof(Zone), MADV_NOHUGEPAGE); /* it is sparse */
        ShadowMark *none = NULL;
        if (!atomic_compare_exchange_strong(&gpupp_shadow_zones[address >> SHADOW_ZONE_BITS], &none,
                                            zone))
            syscall(SYS_munmap, zone, sizeof(Zone));
    }
    errno = saved_errno;
}

static int add_entry(uintptr_t start, size_t size) {
    int tier = 0;
    while (tier + 1 < TIER_COUNT && size > largest_in(tier))
        tier++;
    if (tier + 1 == TIER_COUNT) {
        size_t largest = largest_in_top_tier;
        while (largest < size &&
               !atomic_compare_exchange_weak(&largest_in_top_tier, &largest, size)) {
        }
    }
    uint64_t offset = (start & (((uintptr_t)1 << cell_bits(tier)) - 1)) >> SHADOW_MARK_BITS;
    atomic_store_explicit(entry_of(zone_of(start), tier, start), size << OFFSET_BITS | offset,
                          memory_order_relaxed);
    return tier;
}

void gpupp_shadow_add_slowly(uintptr_t start, size_t size) {
    if (!start || start >> SHADOW_ADDRESS_BITS || size >> (64 - OFFSET_BITS))
        return;
    if (!zone_of(start))
        create_zone(start);
    ShadowMark *mark = shadow_mark(start);
    if (!mark)
        return;
    size_t value = size <= SHADOW_LARGEST_SMALL
                       ? size + 1
                       : (size_t)SHADOW_FIRST_TIER + (size_t)add_entry(start, size);
    atomic_store_explicit(mark, value, memory_order_release);
}

static unsigned mark_at(uintptr_t start) {
    ShadowMark *mark = shadow_mark(start);
    return mark ? atomic_load_explicit(mark, memory_order_acquire) : 0;
}

/* The live block of this tier that starts in the cell of `address`, or an empty range. */
static Range block_in_cell(int tier, uintptr_t address) {
    Zone *zone = zone_of(address);
    uint64_t entry =
        zone ? atomic_load_explicit(entry_of(zone, tier, address), memory_order_relaxed) : 0;
    uintptr_t start = (address >> cell_bits(tier) << cell_bits(tier)) +
                      (entry % (1 << OFFSET_BITS) << SHADOW_MARK_BITS);
    bool is_live = entry && mark_at(start) == (unsigned)(SHADOW_FIRST_TIER + tier);
    return is_live ? (Range){start, start + (entry >> OFFSET_BITS)} : (Range){0};
}

static bool find_in_tier(int tier, uintptr_t address, Range *found) {
    uintptr_t lowest = (address - lesser(address, largest_in(tier))) >> cell_bits(tier);
    for (uintptr_t above = (address >> cell_bits(tier)) + 1; above > lowest; above--) {
        *found = block_in_cell(tier, (above - 1) << cell_bits(tier));
        if (!range_is_empty(*found) && found->begin <= address)
            return address < found->end;
    }
    return false;
}

bool gpupp_shadow_find(uintptr_t address, Range *found) {
    if (address >> SHADOW_ADDRESS_BITS)
        return false;
    uintptr_t lowest = (address - lesser(address, SHADOW_LARGEST_SMALL)) >> SHADOW_MARK_BITS;
    for (uintptr_t above = (address >> SHADOW_MARK_BITS) + 1; above > lowest; above--) {
        uintptr_t start = (above - 1) << SHADOW_MARK_BITS;
        unsigned mark = mark_at(start);
        if (mark == 0)
            continue;
        *found = mark < SHADOW_FIRST_TIER ? (Range){start, start + mark - 1}
                                          : block_in_cell((int)mark - SHADOW_FIRST_TIER, start);
        return address == start || range_holds(*found, address);
    }
    for (int tier = 0; tier < TIER_COUNT; tier++)
        if (find_in_tier(tier, address, found))
            return true;
    return false;
}
