/* A record of each loop that has run, which tells the loops in flight and holds their profile. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a profile adds up for each loop. */
typedef enum {
    LOOP_LAUNCHES,
    LOOP_HOST_RUNS,
    LOOP_KERNEL_TIME,
    LOOP_LAUNCH_TIME, /* with the kernel's, without copies and start-up */
    LOOP_THREADS,
    LOOP_TRAFFIC,
    LOOP_TILED,    /* launches, as are the next three */
    LOOP_CAUTIOUS, /* that gave up speed, since arrays or iterations may meet */
    LOOP_CHECKS,
    LOOP_WALKS,     /* through the pointers in an array */
    LOOP_NOT_FUSED, /* calls of a host loop that might have been one kernel, but for the profile */
    LOOP_FIGURES,
} LoopFigure;

typedef struct LoopRecord {
    const struct LoopRecord *next;
    _Atomic uint64_t last_launch;
    _Atomic uint64_t figures[LOOP_FIGURES];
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
