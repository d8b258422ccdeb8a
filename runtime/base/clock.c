#include "base/clock.h"

#include "base/settings.h"

#include <stdatomic.h>
#include <time.h>

static uint64_t began;
static _Atomic uint64_t totals[DOING_COUNT];
static _Thread_local struct {
    Doing doing;
    uint64_t since, spent[DOING_COUNT];
} own;

uint64_t gpupp_clock_wall(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec - began;
}

__attribute__((constructor(101))) static void start_clock(void) { began = gpupp_clock_wall(); }

Doing gpupp_clock_switch(Doing next) {
    const Doing last = own.doing;
    if (!gpupp_settings()->profile)
        return last;
    const uint64_t now = gpupp_clock_wall();
    own.spent[last] += now - own.since;
    totals[last] += now - own.since;
    own.since = now;
    own.doing = next;
    return last;
}

uint64_t gpupp_clock_own(Doing doing) { return own.spent[doing]; }

uint64_t gpupp_clock_total(Doing doing) { return totals[doing]; }
