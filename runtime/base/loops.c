#include "base/loops.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const LoopRecord *_Atomic newest;
static _Atomic uint64_t queued, ended;

LoopRecord *gpupp_loop_add(const char *place, bool recurses, void *owner) {
    size_t place_bytes = strlen(place) + 1;
    LoopRecord *loop = gpupp_need(place, calloc(1, sizeof *loop + place_bytes));
    memcpy(loop->place, place, place_bytes);
    loop->recurses = recurses;
    loop->owner = owner;
    loop->next = atomic_load(&newest);
    while (!atomic_compare_exchange_weak(&newest, &loop->next, loop)) {
    }
    return loop;
}

const LoopRecord *gpupp_loops(void) { return atomic_load(&newest); }

uint64_t gpupp_loop_queued(LoopRecord *loop) {
    uint64_t number = atomic_fetch_add_explicit(&queued, 1, memory_order_relaxed) + 1;
    atomic_store_explicit(&loop->last_launch, number, memory_order_relaxed);
    return number;
}

uint64_t gpupp_last_launch(void) { return atomic_load_explicit(&queued, memory_order_relaxed); }

/* A race may set the mark back, which only names a loop too many. */
void gpupp_launches_ended(uint64_t up_to) {
    atomic_store_explicit(&ended, up_to, memory_order_relaxed);
}

LoopsInFlight gpupp_loops_in_flight(void) {
    LoopsInFlight loops = {0};
    for (const LoopRecord *loop = gpupp_loops(); loop; loop = loop->next) {
        if (atomic_load(&loop->last_launch) <= atomic_load(&ended))
            continue;
        size_t used = strlen(loops.places);
        snprintf(loops.places + used, sizeof loops.places - used, "%s%s", used ? ", " : "",
                 loop->place);
        loops.count++;
        loops.one_recurses |= loop->recurses;
    }
    return loops;
}
