/* What GPUPP_TRACE prints and GPUPP_PROFILE adds up. None of these fails, so a lock may be held. */
#pragma once

#include "base/device.h"

#include <stddef.h>
#include <stdint.h>

/* Why data moved, which decides the profile's advice. */
typedef enum {
    COPY_FOR_LAUNCH,      /* at the loop: the array was not resident, or may not stay */
    COPY_FOR_REGION,      /* entering or leaving gpu_data */
    COPY_FOR_UPDATE,      /* gpu_update */
    COPY_FOR_HOST_ACCESS, /* host code that gpupp sees touches it */
    COPY_FOR_UNSEEN_CODE, /* everything went back before code that gpupp cannot see */
    COPY_FOR_ROOM,        /* device memory ran short */
} CopyCause;

/* One array's copy, however many pieces it takes. The strings need not outlive the call. */
typedef struct {
    CopyDirection direction;
    CopyCause cause;
    const char *place, *name;
    size_t bytes;
    uintptr_t address; /* on the host, of the first piece */
} CopyEvent;

void gpupp_copy_ended(const CopyEvent *copy, uint64_t nanoseconds);
