/* The sections that regions list. All threads share them, under one lock. */
#pragma once

#include "memory/blocks/table.h"

#include <pthread.h>

/* A thread that has listed a section, launched on it or written it; see sharing.h. */
typedef struct {
    pthread_t thread;
    unsigned long compared_after; /* the number of its unseen call; 0 if it has written since */
} Sharer;

typedef struct Listing {
    uintptr_t origin;         /* the pointer through which it was listed */
    const char *place;        /* of the region that came first */
    size_t regions, launches; /* that list it, and that are using it */
    bool is_exposed;          /* the user has its device address, and may write there at any time */
    struct OpenCall *calls;   /* those of its regions that gpupp_data_begin opened */
    bool has_updates, has_device_updates; /* so far */
    /* The numbers of unseen calls: the last before it was listed, and the last that got it to read,
     * and to write. */
    unsigned long listed_after, handed_to[2];
    /* Unseen code may have written it, for a gpu_update(device) that is yet to come. Guards then
     * cannot tell which copy is right. They keep the host's, and note where the two differed. */
    bool awaits_update;
    Spans doubts; /* DEVICE_NEWER there */
    const char *doubt_place;
    LIST(Sharer) sharers; /* the first has listed it */
    bool host_may_write;
    unsigned long number_among_threads; /* 0 if the program had no other when it was listed */
} Listing;

/* These nest. While nothing is listed the first takes no lock, and the table stays empty for this
 * thread until it unlocks. A failure unlocks. */
void gpupp_listed_lock(void);
void gpupp_listed_lock_to_add(void);
void gpupp_listed_unlock(void);
void gpupp_listed_unlock_all(void);

const Table *gpupp_listed(void);
bool gpupp_has_listed_data(void);
/* Needs no lock, and errs towards yes. */
bool gpupp_may_be_listed(Range range);

/* Counts the times that any thread goes to code without guards. */
unsigned long gpupp_count_unseen_calls(unsigned long more);
/* The number of the calling thread's last, which is never 0. */
unsigned long gpupp_own_unseen_call(void);

/* Makes the device's copy of each exposed section in the range complete, and the newest. */
void gpupp_listed_settle(Range range, const char *place);

/* The rest need the lock. */

/* The listed section that holds the pointer, or else one that was listed through it; or null. */
Block *gpupp_section_of_pointer(uintptr_t pointer);

/* Takes a slab of one block, which is not placed if GPUPP_RESIDENT=0. */
void gpupp_listed_add(Slab *slab, uintptr_t origin);

void gpupp_listed_region_ends(Block *block);
void gpupp_listed_launch_ends(Block *block);

/* Fails if no update has borne out its doubts. */
void gpupp_listed_end_wait(Block *block);

void gpupp_listed_expose(Block *block);

static inline bool is_sole_sharer(const Listing *listing) {
    return listing->sharers.count == 1 &&
           pthread_equal(listing->sharers.items[0].thread, pthread_self());
}

static inline bool block_is_placed(const Block *block) { return block->slab->device != NULL; }
