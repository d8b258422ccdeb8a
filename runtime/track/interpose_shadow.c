#include "track/interpose_shadow.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

Zone *_Atomic gpupp_shadow_zones[1 << (ADDRESS_BITS - ZONE_BITS)];

/* The top tier has no limit of its own. */
static _Atomic size_t largest_in_top_tier;

static size_t largest_in(int tier) {
    return tier + 1 < TIER_COUNT ? ((size_t)1 << cell_bits(tier + 1)) - 1 : largest_in_top_tier;
}

/* By system call, since mmap is the tracker's too. */
__attribute__((cold, noinline)) static Zone *create_zone(uintptr_t start) {
    if (start >> ADDRESS_BITS || start % (1 << MARK_BITS))
        return NULL;
    int saved_errno = errno;
    Zone *zone = (Zone *)syscall(SYS_mmap, NULL, sizeof(Zone), PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
    if (zone != MAP_FAILED) {
        madvise(zone, sizeof(Zone), MADV_NOHUGEPAGE); /* it is sparse */
        Zone *none = NULL;
        if (!atomic_compare_exchange_strong(&gpupp_shadow_zones[start >> ZONE_BITS], &none, zone))
            syscall(SYS_munmap, zone, sizeof(Zone));
    }
    errno = saved_errno;
    return zone_of(start);
}

static int tier_for(size_t size) {
    for (int tier = 0; tier + 1 < TIER_COUNT; tier++)
        if (size <= largest_in(tier))
            return tier;
    size_t largest = largest_in_top_tier;
    while (largest < size && !atomic_compare_exchange_weak(&largest_in_top_tier, &largest, size)) {
    }
    return TIER_COUNT - 1;
}

void gpupp_shadow_add_slowly(uintptr_t start, size_t size) {
    if (!start || size >> (64 - ENTRY_SIZE_SHIFT))
        return;
    Zone *zone = zone_of(start);
    if (!zone && !(zone = create_zone(start)))
        return;
    if (size <= LARGEST_SMALL_BLOCK)
        set_mark(zone, start, size + 1);
    else
        add_to_tier(zone, tier_for(size), start, size);
}

/* The live block of this tier that starts in the cell of `aligned`, or an empty range. */
static Range block_in_cell(int tier, uintptr_t aligned) {
    Zone *zone = zone_of(aligned);
    uint64_t entry =
        zone ? atomic_load_explicit(entry_of(zone, tier, aligned), memory_order_relaxed) : 0;
    uintptr_t start =
        (aligned >> ZONE_BITS << ZONE_BITS) + (entry % (1 << ENTRY_SIZE_SHIFT) << MARK_BITS);
    bool is_live = entry && mark_at(start) == (unsigned)(FIRST_TIER_MARK + tier);
    return is_live ? (Range){start, start + (entry >> ENTRY_SIZE_SHIFT)} : (Range){0};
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
    if (address >> ADDRESS_BITS)
        return false;
    uintptr_t lowest = (address - lesser(address, LARGEST_SMALL_BLOCK)) >> MARK_BITS;
    for (uintptr_t above = (address >> MARK_BITS) + 1; above > lowest; above--) {
        uintptr_t start = (above - 1) << MARK_BITS;
        unsigned mark = mark_at(start);
        if (mark == 0)
            continue;
        *found = mark < FIRST_TIER_MARK ? (Range){start, start + mark - 1}
                                        : block_in_cell((int)mark - FIRST_TIER_MARK, start);
        return address == start || range_holds(*found, address);
    }
    for (int tier = 0; tier < TIER_COUNT; tier++)
        if (find_in_tier(tier, address, found))
            return true;
    return false;
}
