#include "memory/host/unseen.h"

#include "base/error.h"
#include "memory/coherence/automatic.h"
#include "memory/coherence/copies.h"
#include "memory/coherence/listed.h"
#include "memory/coherence/sharing.h"
#include "track/allocations.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

typedef struct {
    char *name; /* a copy, since its library may be unloaded; or null */
    long address;
} Guarded;

static LIST(Guarded) guarded_functions; /* under the lock */
static atomic_bool has_handed_over;

/* A pointer at the edge of one object may belong to its neighbour: one past the end, or, for
 * subscripts that count from 1, one element before the start. */
Range gpupp_objects_at(uintptr_t address) {
    enum { HEAP_HEADER_BYTES = 16 };
    HostAllocation found;
    Range objects = gpupp_allocation_holding(address, &found) ? found.range : (Range){0};
    if ((range_is_empty(objects) || objects.begin == address) &&
        gpupp_allocation_holding(address - 1, &found))
        objects = range_hull(objects, found.range);
    if (!range_is_empty(objects) && !range_holds(objects, address))
        objects = range_hull(objects, gpupp_unnamed_statics_at(address));
    if (!range_is_empty(objects) && objects.end < address + HEAP_HEADER_BYTES &&
        gpupp_allocation_holding(address + HEAP_HEADER_BYTES, &found))
        objects = range_hull(objects, found.range);
    return objects;
}

void gpupp_declare_guarded(const char *name, long address) {
    gpupp_listed_lock_to_add();
    LIST_ADD(guarded_functions, (Guarded){name ? gpupp_need(NULL, strdup(name)) : NULL, address});
    gpupp_listed_unlock();
}

static bool is_guarded(const char *name, long address) {
    for (size_t i = 0; (name || address) && i < guarded_functions.count; i++) {
        const Guarded *known = &guarded_functions.items[i];
        if (name ? known->name && strcmp(known->name, name) == 0 : known->address == address)
            return true;
    }
    return false;
}

void gpupp_will_call(const char *place, long address, int may_launch) {
    enum { REMEMBERED = 31 };
    static _Thread_local long guarded[REMEMBERED];
    long *known = &guarded[(unsigned long)address % REMEMBERED];
    if (*known != address) {
        gpupp_listed_lock_to_add();
        *known = is_guarded(NULL, address) ? address : 0;
        gpupp_listed_unlock();
    }
    if (*known) {
        gpupp_watched.call_is_guarded = may_launch;
        return;
    }
    gpupp_flush(place);
    GPUPP_HAND_OVER_ALL(place, GPUPP_HOST_WRITES, NULL, 0);
}

static void give_to_host(const Block *section, bool writes, const char *place) {
    gpupp_fetch(gpupp_listed(), section->host, place, COPY_FOR_UNSEEN_CODE);
    if (!writes)
        return;
    gpupp_table_host_writes(gpupp_listed(), section->host);
    gpupp_sharing_host_writes(section->host);
}

static void hand_over(const Block *section, int how, const char *place) {
    Listing *listing = section->listing;
    const bool writes = how & GPUPP_HOST_WRITES;
    if (listing->has_updates || how & GPUPP_IS_UPDATED) {
        listing->awaits_update |= writes && (listing->has_device_updates || how & GPUPP_MAY_GO_UP);
        return;
    }
    give_to_host(section, writes, place);
    has_handed_over = true;
    listing->handed_to[writes] = greater(listing->handed_to[writes], gpupp_watched.unseen_call);
}

void gpupp_hand_over(const char *place, long address, long size, int how, const char *callee,
                     long callee_address) {
    int saved_errno = errno;
    gpupp_listed_lock();
    Range rest = range_at((void *)address, (size_t)size);
    if (size == 0 && address && gpupp_listed()->block_count > 0) {
        const Block *own = gpupp_section_of_pointer((uintptr_t)address);
        rest = range_hull(gpupp_objects_at((uintptr_t)address), own ? own->host : rest);
    }
    if (table_first(gpupp_listed(), rest) && !is_guarded(callee, callee_address))
        for (const Block *section; (section = gpupp_table_next(gpupp_listed(), &rest));)
            hand_over(section, how, place);
    gpupp_listed_unlock();
    gpupp_automatic_wake_guards();
    errno = saved_errno;
}

__attribute__((always_inline)) static inline void flush(const char *place) {
    if (gpupp_automatic()->block_count > 0)
        gpupp_automatic_evict(EVERYTHING, place, COPY_FOR_UNSEEN_CODE);
    if (GPUPP_LISTS_DATA) {
        gpupp_watched.unseen_call = gpupp_count_unseen_calls(1);
        gpupp_sharing_flushes(place);
        gpupp_listed_settle(EVERYTHING, place);
        gpupp_automatic_wake_guards();
    }
}

void gpupp_guard_unseen(const char *place) {
    int saved_errno = errno;
    flush(place);
    errno = saved_errno;
}

OUT_OF_LINE static void hand_over_again(const char *place) {
    const unsigned long call = greater(gpupp_watched.unseen_call, 1);
    gpupp_listed_lock();
    Range rest = EVERYTHING;
    for (const Block *section; (section = gpupp_table_next(gpupp_listed(), &rest));) {
        const unsigned long *handed_to = section->listing->handed_to;
        if (!section->listing->has_updates && greater(handed_to[0], handed_to[1]) >= call)
            give_to_host(section, handed_to[1] >= call, place);
    }
    gpupp_listed_unlock();
}

void gpupp_hand_back(const char *place) {
    if (!GPUPP_LISTS_DATA)
        return;
    gpupp_count_unseen_calls(1);
    if (has_handed_over)
        hand_over_again(place);
}

void gpupp_guard_return(const char *place, unsigned long unseen_call) {
    int saved_errno = errno;
    flush(place);
    gpupp_watched.unseen_call = unseen_call;
    if (has_handed_over)
        hand_over_again(place);
    errno = saved_errno;
}
