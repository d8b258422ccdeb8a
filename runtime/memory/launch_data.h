/* What the launch sequence asks of the memory layer. Failures go to the error handler. Only
 * gpupp_data_to_device and the pool need a device that has started. */
#pragma once

#include <gpupp/abi/array.h>

#include <stdbool.h>

/* The arrays of one launch, from before its kernel until after it. */
typedef struct LaunchData LaunchData;

typedef struct {
    bool are_disjoint; /* no range that may be written overlaps another array's */
    bool are_aligned;  /* every device pointer is a multiple of 16 */
    bool must_wait;    /* something comes back as soon as the kernel ends */
    size_t bytes;      /* that it may touch, as far as that is known */
} DataFacts;

/* Puts the arrays on the device and stores their device pointers in their slots. A thread has one
 * such launch at a time. */
LaunchData *gpupp_data_to_device(const char *place, gpupp_array *arrays, size_t count,
                                 bool may_stay, DataFacts *facts);
/* After the kernel was queued: restores the slots, and copies back or notes what it may write. */
void gpupp_data_kernel_done(LaunchData *data);

typedef struct {
    const char *name;
    const gpupp_element *element;
    const char *origin; /* the host address of element 0 */
    const char *host;
    size_t bytes;
    const void *from_device; /* valid during the call */
} WrittenRange;

/* Instead of gpupp_data_kernel_done, when the loop will run on the host as well: shows each range
 * that the kernel may have written, and leaves the host's memory as the newest. */
void gpupp_data_kernel_shown(LaunchData *data, void (*show)(void *context, const WrittenRange *),
                             void *context);

/* For a loop that runs on the host: brings all that it may touch up to date, and notes what it may
 * write. Nothing is left to do for automatic data afterwards. */
void gpupp_data_to_host(const char *place, const gpupp_array *arrays, size_t count);
/* After that loop: refreshes listed data whose device address the user holds. */
void gpupp_data_host_done(const char *place);

/* The counterpart of gpupp_load. */
void gpupp_store(void *to, const void *from, size_t size);
/* gpupp_load reads ahead. Call this before each stub's first load, since the user's own kernels may
 * have run meanwhile. */
void gpupp_loads_begin(void);

/* Whether the range is device memory, listed, or mostly newer or as new on the device. */
bool gpupp_is_on_device(const void *pointer, size_t bytes);
bool gpupp_has_listed_data(void);

/* Device memory from the pool, in the order of the stream. `name` is for the message. */
void *gpupp_pool_take(const char *place, const char *name, size_t bytes);
void gpupp_pool_give(void *device);
