/* A record of each loop that has run, which tells the loops in flight and holds their profile. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct LoopRecord {
    const struct LoopRecord *next;
    _Atomic uint64_t last_launch;
    _Atomic uint64_t launches, host_runs, iterations, kernel_nanoseconds; /* only in a profile */
    bool recurses;
    void *owner; /* stays reachable through the list, even if the loop's library is unloaded */
    char place[];
} LoopRecord;

/* The record lasts as long as the process. */
LoopRecord *gpupp_loop_add(const char *place, bool recurses, void *owner);

/* The list of all records, the newest first. */
const LoopRecord *gpupp_loops(void);

/* Launches are numbered from 1 in the order in which they are queued. */
uint64_t gpupp_loop_queued(LoopRecord *loop);
uint64_t gpupp_last_launch(void);
void gpupp_launches_ended(uint64_t up_to);

/* The loops that were queued and are not known to have ended. */
typedef struct {
    size_t count;
    bool one_recurses;
    char places[512]; /* separated by commas */
} LoopsInFlight;

LoopsInFlight gpupp_loops_in_flight(void);
