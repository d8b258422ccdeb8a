/* The table and the advice that GPUPP_PROFILE prints. */
#pragma once

#include "base/loops.h"
#include "profile/events.h"

#include <stdio.h>

/* All the copies of one array at one place for one reason. */
typedef struct CopyTotal {
    struct CopyTotal *next, *next_in_bucket;
    const char *place, *name;
    CopyCause cause;
    uint64_t count[2], bytes[2]; /* by CopyDirection */
    uint64_t nanoseconds;
} CopyTotal;

void gpupp_profile_report(FILE *out, const LoopRecord *loops, const CopyTotal *copies);
