#include "memory/coherence/sharing.h"

#include "base/device.h"
#include "base/quick.h"
#include "base/threads.h"
#include "memory/blocks/twins.h"
#include "memory/coherence/copies.h"
#include "memory/coherence/listed.h"

#include <stdatomic.h>
#include <string.h>

static atomic_ulong listed_among_threads;

bool gpupp_sharing_is_possible(void) {
    return gpupp_has_other_threads(gpupp_device_if_started()->generation);
}

static Sharer *calling_sharer(Listing *listing) {
    for (size_t i = 0; i < listing->sharers.count; i++)
        if (pthread_equal(listing->sharers.items[i].thread, pthread_self()))
            return &listing->sharers.items[i];
    LIST_ADD(listing->sharers, (Sharer){.thread = pthread_self()});
    return &listing->sharers.items[listing->sharers.count - 1];
}

/* Another thread may be past its guards already. */
void gpupp_sharing_begin(Block *section) {
    calling_sharer(section->listing);
    if (gpupp_sharing_is_possible()) {
        section->listing->host_may_write = true;
        section->listing->number_among_threads = ++listed_among_threads;
    }
}

void gpupp_sharing_host_writes(Range range) {
    gpupp_listed_lock();
    for (Block *section; (section = gpupp_table_next(gpupp_listed(), &range));) {
        section->listing->host_may_write = true;
        calling_sharer(section->listing)->compared_after = 0;
    }
    gpupp_listed_unlock();
}

static void find_host_writes(Block *section, const char *place) {
    for (Range rest = section->host, part; !range_is_empty(rest); rest.begin = part.end) {
        const Span span = gpupp_span_at(&section->spans, rest.begin);
        part = range_common(span.range, rest);
        const char *twin = gpupp_twin_at(section, &part);
        if (span.state == HOST_NEWER)
            continue;
        if (twin ? memcmp(twin, (void *)part.begin, range_size(part)) != 0
                 : span.state == COPIES_EQUAL) {
            gpupp_fetch(gpupp_listed(), part, place, COPY_FOR_HOST_ACCESS);
            gpupp_spans_set(&section->spans, part, HOST_NEWER);
        }
    }
}

/* A thread can only have synchronised with another in unseen code. */
OUT_OF_LINE static void join_sharers(Block *section, const char *place) {
    Sharer *sharer = calling_sharer(section->listing);
    if (!section->listing->host_may_write || section->listing->sharers.count == 1 ||
        sharer->compared_after == gpupp_own_unseen_call())
        return;
    sharer->compared_after = gpupp_own_unseen_call();
    find_host_writes(section, place);
    gpupp_twin_keep(section, section->host);
}

void gpupp_sharing_launches(Block *section, const char *place) {
    if (!is_sole_sharer(section->listing))
        join_sharers(section, place);
}

/* In the sections that others have listed since number `known`. Returns the last one's. */
OUT_OF_LINE static unsigned long find_writes_since(unsigned long known, const char *place) {
    gpupp_listed_lock_to_add();
    Range rest = EVERYTHING;
    for (Block *section; (section = gpupp_table_next(gpupp_listed(), &rest));)
        if (section->listing->number_among_threads > known &&
            !pthread_equal(section->listing->sharers.items[0].thread, pthread_self()))
            find_host_writes(section, place);
    const unsigned long last = listed_among_threads;
    gpupp_listed_unlock();
    return last;
}

void gpupp_sharing_flushes(const char *place) {
    static _Thread_local unsigned long known;
    if (known != listed_among_threads)
        known = find_writes_since(known, place);
}
