#include "memory/blocks/seals.h"

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct Seal {
    Seal *_Atomic next;
    atomic_bool is_intact;
    size_t count;
    Range ranges[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Seal *_Atomic intact;
static atomic_ulong made;

Seal *gpupp_seal_new(const Range *ranges, size_t count) {
    Seal *seal = gpupp_need(NULL, malloc(sizeof *seal + count * sizeof *ranges));
    seal->is_intact = true;
    for (seal->count = 0; seal->count < count; seal->count++)
        seal->ranges[seal->count] = ranges[seal->count];
    pthread_mutex_lock(&lock);
    seal->next = intact;
    intact = seal;
    made++;
    pthread_mutex_unlock(&lock);
    return seal;
}

unsigned long gpupp_seals_made(void) { return made; }

bool gpupp_seal_is_intact(const Seal *seal) { return seal->is_intact; }

static void break_seals(Range range, const Seal *also) {
    pthread_mutex_lock(&lock);
    for (Seal *_Atomic *link = &intact; *link;) {
        Seal *seal = *link;
        const size_t at = range_search(seal->ranges, seal->count, sizeof(Range), range.begin);
        if (seal == also || (at < seal->count && ranges_overlap(seal->ranges[at], range))) {
            seal->is_intact = false;
            *link = seal->next;
        } else {
            link = &seal->next;
        }
    }
    pthread_mutex_unlock(&lock);
}

void gpupp_seal_free(Seal *seal) {
    break_seals((Range){0}, seal);
    free(seal);
}

void gpupp_seals_break(Range range) {
    if (intact && !range_is_empty(range))
        break_seals(range, NULL);
}
