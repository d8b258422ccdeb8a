/* Moves a launch's data to the device, which must have started, and deals with what its kernel has
 * written. Failures go to the error handler. */
#pragma once

#include <gpupp/abi/array.h>

#include <stdbool.h>

/* The arrays of one launch, from before its kernel until after it. */
typedef struct LaunchData LaunchData;

typedef struct {
    bool are_disjoint; /* no range that may be written overlaps another array's */
    bool are_aligned;  /* every device pointer is a multiple of 16 */
    bool must_wait;    /* something comes back as soon as the kernel ends */
    bool has_walked;   /* through the pointers in an array */
    size_t bytes;      /* that it may touch, as far as that is known */
    size_t traffic;    /* the same, counting twice what is both read and written */
} DataFacts;

/* Finds the memory that the arrays stand for. A thread has one such launch at a time. If a size is
 * not known it returns null, and says why in the MESSAGE_CAPACITY bytes at `why_not`. With
 * `recalls`, the rows of a kept table get no needs. */
LaunchData *gpupp_data_find(const char *place, const gpupp_array *arrays, size_t count,
                            bool recalls, char *why_not);
/* The same, but null unless all of it, but for a little, is known and on the device already. */
LaunchData *gpupp_data_find_on_device(const char *place, const gpupp_array *arrays, size_t count);
/* Puts them on the device and stores their device pointers in their slots. */
void gpupp_data_to_device(LaunchData *data, gpupp_array *arrays, size_t count, bool may_stay,
                          DataFacts *facts);
/* Finds and places them at once, if they have no flag of doubt, are apart, and lie on the device
 * as the launch needs them. Else it does nothing, and returns null. */
LaunchData *gpupp_data_use_in_place(const char *place, gpupp_array *arrays, size_t count,
                                    bool may_stay, DataFacts *facts);
/* Before or after that, if no kernel is to change them. */
void gpupp_data_cancel(LaunchData *data);
/* After the kernel was queued: restores the slots, and copies back or notes what it may write. */
void gpupp_data_kernel_done(LaunchData *data);

typedef struct {
    const char *name;
    const gpupp_element *element;
    const char *origin; /* the host address of element 0 */
    const char *host;
    size_t bytes;
    const void *from_device; /* valid during the call */
    const void *before; /* likewise; what went up, if other threads may write gaps; else null */
} WrittenRange;

/* Instead of gpupp_data_kernel_done, when the loop will run on the host as well: shows each range
 * that the kernel may have written, and leaves the host's memory as the newest. */
void gpupp_data_kernel_shown(LaunchData *data, void (*show)(void *context, const WrittenRange *),
                             void *context);
