/* What the launch sequence asks of the memory layer. Failures go to the error handler. */
#pragma once

#include <gpupp/abi/array.h>

#include <stdbool.h>

/* The arrays of one launch, from before its kernel or host loop until after it. */
typedef struct LaunchData LaunchData;

typedef struct {
    bool are_disjoint; /* no range that may be written overlaps another array's */
    bool are_aligned;  /* every device pointer is a multiple of 16 */
    bool must_wait;    /* something comes back as soon as the kernel ends */
} DataFacts;

/* Puts the arrays on the device and stores their device pointers in their slots. */
LaunchData *gpupp_data_to_device(const char *place, gpupp_array *arrays, size_t count,
                                 DataFacts *facts);
/* After the kernel was queued: restores the slots, and copies back or notes what it may write. */
void gpupp_data_kernel_done(LaunchData *data);

/* For a loop that runs on the host: brings what it reads up to date. Keeps nothing of `arrays`. */
LaunchData *gpupp_data_to_host(const char *place, const gpupp_array *arrays, size_t count);
/* After that loop: makes what it wrote the newest copy. */
void gpupp_data_host_done(LaunchData *data);

/* The counterpart of gpupp_load. */
void gpupp_store(void *to, const void *from, size_t size);

/* Device memory from the pool, in the order of the stream. `name` is for the message. */
void *gpupp_pool_take(const char *place, const char *name, size_t bytes);
void gpupp_pool_give(void *device);
