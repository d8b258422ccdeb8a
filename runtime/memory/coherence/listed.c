#include "memory/coherence/listed.h"

#include "base/error.h"
#include "base/quick.h"
#include "memory/coherence/copies.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Table table;
static atomic_size_t exposed_count;
static atomic_bool has_sections;
static atomic_uintptr_t highest_end; /* of any section so far */
static atomic_ulong unseen_calls;
static _Thread_local unsigned long own_unseen_call;
static _Thread_local int lock_depth;

int gpupp_has_listed;

bool gpupp_has_listed_data(void) { return has_sections; }

bool gpupp_may_be_listed(Range range) { return range.begin < highest_end; }

unsigned long gpupp_count_unseen_calls(unsigned long more) {
    return more ? own_unseen_call = unseen_calls += more : unseen_calls;
}

unsigned long gpupp_own_unseen_call(void) {
    return own_unseen_call ? own_unseen_call : gpupp_count_unseen_calls(1);
}

void gpupp_listed_lock_to_add(void) {
    if (lock_depth++ == 0)
        pthread_mutex_lock(&lock);
}

void gpupp_listed_lock(void) {
    if (lock_depth > 0 || has_sections)
        gpupp_listed_lock_to_add();
}

void gpupp_listed_unlock(void) {
    if (lock_depth == 0)
        return;
    if (--lock_depth == 0)
        pthread_mutex_unlock(&lock);
}

void gpupp_listed_unlock_all(void) {
    while (lock_depth > 0)
        gpupp_listed_unlock();
}

const Table *gpupp_listed(void) {
    static const Table empty;
    return lock_depth > 0 ? &table : &empty;
}

Block *gpupp_section_of_pointer(uintptr_t pointer) {
    const Table *listed = gpupp_listed();
    Block *above = table_first(listed, (Range){pointer, ADDRESS_LIMIT});
    if (above && (above->host.begin <= pointer || above->listing->origin == pointer))
        return above;
    Block *below = gpupp_table_below(listed, pointer);
    return below && below->listing->origin == pointer ? below : NULL;
}

void gpupp_listed_add(Slab *slab, uintptr_t origin) {
    Block *block = slab->blocks;
    block->listing = gpupp_need(NULL, malloc(sizeof *block->listing));
    *block->listing = (Listing){.origin = origin, .listed_after = unseen_calls};
    highest_end = greater(highest_end, block->host.end);
    gpupp_table_add(&table, block, 1);
    has_sections = true;
    __atomic_store_n(&gpupp_has_listed, 1, __ATOMIC_RELAXED);
}

/* Another thread's launch may outlast the region. */
static void drop_if_unused(Block *block) {
    if (block->listing->regions > 0 || block->listing->launches > 0)
        return;
    exposed_count -= block->listing->is_exposed;
    gpupp_spans_free(&block->listing->doubts);
    free(block->listing->sharers.items);
    free(block->listing);
    gpupp_block_drop(block);
}

void gpupp_listed_region_ends(Block *block) {
    if (--block->listing->regions == 0) {
        gpupp_table_remove(&table, block);
        has_sections = table.block_count > 0;
    }
    drop_if_unused(block);
}

void gpupp_listed_launch_ends(Block *block) {
    block->listing->launches--;
    drop_if_unused(block);
}

OUT_OF_LINE static void check_doubts(const Block *block) {
    Listing *listing = block->listing;
    if (gpupp_spans_all(&listing->doubts, block->host, HOST_NEWER))
        return;
    gpupp_spans_free(&listing->doubts);
    gpupp_fail(
        listing->doubt_place,
        "this used the host's copy of '%s', as a call that gpupp cannot see may have written "
        "it, but no gpu_update(device) followed; add that, or a gpu_update(host) before "
        "the call",
        block->name);
}

void gpupp_listed_end_wait(Block *block) {
    block->listing->awaits_update = false;
    if (block->listing->doubts.count > 0)
        check_doubts(block);
}

void gpupp_listed_expose(Block *block) {
    exposed_count += !block->listing->is_exposed;
    block->listing->is_exposed = true;
}

OUT_OF_LINE static void settle_exposed(Range range, const char *place) {
    gpupp_listed_lock_to_add();
    for (Block *block; (block = gpupp_table_next(&table, &range));) {
        if (!block->listing->is_exposed)
            continue;
        Copies copies = {.direction = COPY_UPLOAD, .cause = COPY_FOR_UPDATE, .place = place};
        gpupp_copies_refresh(&copies, block->name, block, block->host);
        gpupp_copies_run(&copies);
        gpupp_block_device_wrote(block, block->host);
    }
    gpupp_listed_unlock();
}

void gpupp_listed_settle(Range range, const char *place) {
    if (exposed_count > 0)
        settle_exposed(range, place);
}
