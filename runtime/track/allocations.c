#include "track/allocations.h"

#include "track/address_space.h"
#include "track/range_set.h"
#include "track/tracker.h"

#include <gpupp/abi/host.h>

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>

#pragma weak gpupp_tracker_works
#pragma weak gpupp_tracker_find
#pragma weak gpupp_tracker_note_protection

static pthread_rwlock_t arrays_lock = PTHREAD_RWLOCK_INITIALIZER;
static RangeSet writable_arrays, constant_arrays;

void gpupp_declare_array(const volatile void *array, unsigned long size) {
    Range range = range_at(array, size);
    bool is_constant = gpupp_image_part_at(range.begin) != IMAGE_VARIABLES;
    pthread_rwlock_wrlock(&arrays_lock);
    range_set_replace(&writable_arrays, range, !is_constant);
    range_set_replace(&constant_arrays, range, is_constant);
    pthread_rwlock_unlock(&arrays_lock);
}

static bool find_array(uintptr_t address, HostAllocation *found) {
    Range byte = {address, address + 1};
    pthread_rwlock_rdlock(&arrays_lock);
    Range writable = range_set_find(&writable_arrays, byte);
    Range constant = range_set_find(&constant_arrays, byte);
    pthread_rwlock_unlock(&arrays_lock);
    *found = (HostAllocation){.range = range_hull(writable, constant),
                              .may_be_read_only = !range_is_empty(constant)};
    return !range_is_empty(found->range);
}

static Range narrowed_to_gap(const RangeSet *arrays, Range range, uintptr_t address) {
    size_t next = range_search(arrays->items, arrays->count, sizeof(Range), address);
    return range_common(range,
                        (Range){next > 0 ? arrays->items[next - 1].end : 0,
                                next < arrays->count ? arrays->items[next].begin : ADDRESS_LIMIT});
}

Range gpupp_unnamed_statics_at(uintptr_t address) {
    Range gap = gpupp_image_segment_at(address);
    pthread_rwlock_rdlock(&arrays_lock);
    gap =
        narrowed_to_gap(&constant_arrays, narrowed_to_gap(&writable_arrays, gap, address), address);
    pthread_rwlock_unlock(&arrays_lock);
    return gap;
}

static Tracking tracking(void) {
    return gpupp_tracker_works ? gpupp_tracker_works() : TRACKS_NOTHING;
}

bool gpupp_heap_is_tracked(void) { return tracking() != TRACKS_NOTHING; }

size_t gpupp_heap_gap_limit(void) {
    return tracking() == TRACKS_ALL ? HEAP_GAP_LIMIT : sizeof(void *);
}

const char *gpupp_why_unknown(void) {
    if (tracking() == TRACKS_NOTHING)
        return "it does not point into a static array, and gpupp cannot stand in for malloc under "
               "-static, in a library that dlopen loaded, or behind another allocator";
    return tracking() == TRACKS_ALL
               ? "it does not point into a heap block, a mapping or a static array"
               : "it does not point into a mapping, a static array or a block from the malloc "
                 "family, and gpupp does not see this allocator's other functions";
}

bool gpupp_allocation_holding(uintptr_t address, HostAllocation *found) {
    if (!gpupp_heap_is_tracked())
        return find_array(address, found);
    if (gpupp_tracker_find(address, found))
        return true;
    if (!find_array(address, found))
        return false;
    gpupp_tracker_note_protection(found);
    return true;
}

static bool allocator_knows_sizes;

/* An allocator that stands in for malloc may lack malloc_usable_size, and leave the C library's. */
static void examine_allocator(void) {
    Dl_info allocator, measurer;
    allocator_knows_sizes = dladdr(dlsym(RTLD_DEFAULT, "free"), &allocator) &&
                            dladdr(dlsym(RTLD_DEFAULT, "malloc_usable_size"), &measurer) &&
                            allocator.dli_fbase == measurer.dli_fbase;
}

bool gpupp_heap_block_at(void *start, Range *found) {
    HostAllocation allocation;
    if (gpupp_heap_is_tracked()) {
        bool is_known = gpupp_tracker_find((uintptr_t)start, &allocation) && allocation.is_heap;
        if (is_known)
            *found = allocation.range;
        return is_known;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, examine_allocator);
    if (allocator_knows_sizes)
        *found = range_at(start, malloc_usable_size(start));
    return allocator_knows_sizes;
}

bool gpupp_is_surely_readable(Range range) {
    HostAllocation allocation;
    if (gpupp_is_on_stack(range.begin) && gpupp_is_on_stack(range.end - 1))
        return range_contains(gpupp_unpoisoned_part(range), range);
    return gpupp_allocation_holding(range.begin, &allocation) && !allocation.may_have_holes &&
           range_contains(allocation.range, range);
}

bool gpupp_is_dangling(uintptr_t address) {
    if (gpupp_is_on_stack(address) || gpupp_image_part_at(address) != IMAGE_NONE)
        return false;
    char byte;
    return tracking() == TRACKS_ALL || !gpupp_read_safely(&byte, (Range){address, address + 1});
}
