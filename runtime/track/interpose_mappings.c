/* Stands in for mmap and its kin. */
#undef _FILE_OFFSET_BITS /* or mmap would be another name for mmap64 */

#include "track/interpose.h"
#include "track/range_set.h"
#include "track/tracker.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static RangeSet mappings;
static RangeSet restricted; /* by mprotect, to less than reading and writing */
static atomic_bool has_restricted;

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void drop_lock(void) { pthread_mutex_unlock(&lock); }

__attribute__((constructor)) static void prepare_for_fork(void) {
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

static Range pages_at(const void *start, size_t bytes) {
    return range_at(start, round_up(bytes, (size_t)getpagesize()));
}

static void note_mapping(Range pages, bool exists) {
    take_lock();
    range_set_replace(&mappings, pages, exists);
    range_set_replace(&restricted, pages, false);
    drop_lock();
}

/* What the allocator maps is not one object, but all the blocks that it cuts from it. */
static void *recorded(void *start, size_t bytes, const void *caller) {
    if (start != MAP_FAILED)
        note_mapping(pages_at(start, bytes), !gpupp_is_in_other_allocator(caller));
    return start;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
INTERPOSED void *mmap(void *hint, size_t bytes, int protection, int flags, int file, off_t offset) {
    return recorded(gpupp_next_functions()->mmap(hint, bytes, protection, flags, file, offset),
                    bytes, __builtin_return_address(0));
}

INTERPOSED void *mmap64(void *hint, size_t bytes, int protection, int flags, int file,
                        off64_t offset) {
    return recorded(gpupp_next_functions()->mmap64(hint, bytes, protection, flags, file, offset),
                    bytes, __builtin_return_address(0));
}

/* Forgotten first, since another thread may be given the pages before this call returns. */
INTERPOSED int munmap(void *start, size_t bytes) {
    if ((uintptr_t)start % (uintptr_t)getpagesize() == 0)
        note_mapping(pages_at(start, bytes), false);
    return gpupp_next_functions()->munmap(start, bytes);
}

INTERPOSED void *mremap(void *start, size_t old_bytes, size_t bytes, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    void *target = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
    va_end(rest);

    const NextFunctions *next = gpupp_next_functions();
    take_lock();
    void *moved = next->mremap(start, old_bytes, bytes, flags, target);
    if (moved != MAP_FAILED) {
        Range old = pages_at(start, old_bytes), pages = pages_at(moved, bytes);
        /* Growing the tail of a mapping in place leaves one mapping. */
        if (moved == start)
            pages = range_hull(
                pages, range_common(range_set_find(&mappings, old), (Range){0, pages.begin}));
        range_set_replace(&mappings, old, false);
        range_set_replace(&mappings, pages,
                          !gpupp_is_in_other_allocator(__builtin_return_address(0)));
    }
    drop_lock();
    return moved;
}

INTERPOSED int mprotect(void *start, size_t bytes, int protection) {
    int result = gpupp_next_functions()->mprotect(start, bytes, protection);
    if (result == 0) {
        take_lock();
        range_set_replace(&restricted, pages_at(start, bytes), !(protection & PROT_WRITE));
        has_restricted = restricted.count > 0;
        drop_lock();
    }
    return result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

bool gpupp_find_mapping(uintptr_t address, Range *found) {
    take_lock();
    *found = range_set_find(&mappings, (Range){address, address + 1});
    drop_lock();
    return !range_is_empty(*found);
}

void gpupp_tracker_note_protection(HostAllocation *allocation) {
    if (!has_restricted)
        return;
    take_lock();
    if (!range_is_empty(range_set_find(&restricted, allocation->range)))
        allocation->may_have_holes = allocation->may_be_read_only = true;
    drop_lock();
}
