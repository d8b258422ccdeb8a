/* The table and the advice that GPUPP_PROFILE prints. */
#pragma once

#include "base/backend.h"
#include "base/loops.h"
#include "profile/events.h"

#include <stdio.h>

/* All the copies of one array at one place for one reason. */
typedef struct CopyTotal {
    struct CopyTotal *next, *next_in_bucket;
    const char *place, *name;
    CopyCause cause;
    uint64_t count[2], bytes[2];                    /* by CopyDirection */
    uint64_t first_address[2], at_first_address[2]; /* likewise: where, and how many began there */
    uint64_t nanoseconds;
} CopyTotal;

typedef struct {
    const LoopRecord *loops;
    const CopyTotal *copies;
    const DeviceLimits *device;
    uint64_t wall_nanoseconds;
} Profile;

void gpupp_profile_report(FILE *out, const Profile *profile);
void gpupp_profile_advise(FILE *out, const Profile *profile);

static inline double milliseconds(uint64_t nanoseconds) { return (double)nanoseconds / 1e6; }

static inline uint64_t rest_of(uint64_t whole, uint64_t part) {
    return whole > part ? whole - part : 0;
}

/* The percentage of the device's bandwidth; 0 if that is not known. */
static inline double share_of_peak(const DeviceLimits *device, uint64_t bytes,
                                   uint64_t nanoseconds) {
    const double most = device->bytes_per_second * (double)nanoseconds / 1e9;
    return most > 0 ? 100 * (double)bytes / most : 0;
}
