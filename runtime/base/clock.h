/* Under GPUPP_PROFILE, charges each thread's time to what it is doing. */
#pragma once

#include <stdint.h>

typedef enum { DOING_HOST_CODE, DOING_START_UP, DOING_COPIES, DOING_LAUNCHES, DOING_COUNT } Doing;

/* Returns what the thread did before, to be passed in afterwards. */
Doing gpupp_clock_switch(Doing next);

/* Nanoseconds, as of the last switch: of this thread, and of all. */
uint64_t gpupp_clock_own(Doing doing);
uint64_t gpupp_clock_total(Doing doing);

/* Since the program began. */
uint64_t gpupp_clock_wall(void);
