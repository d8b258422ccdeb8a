/* The GPUPP_ variables of the environment. */
#pragma once

#include "base/quick.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum { OFFLOAD_AUTO, OFFLOAD_REQUIRE, OFFLOAD_OFF } Offload;

typedef struct {
    Offload offload;
    long device;     /* -1 if unset */
    long local_rank; /* from MPI or Slurm, else 0 */
    bool trace, profile, verify, resident;
    long block_size, iters_per_thread; /* 0 if unset */
    size_t stack_bytes;                /* per thread, for a kernel that recurses */
} Settings;

extern MODULE_PRIVATE const Settings *gpupp_known_settings;
const Settings *gpupp_read_settings(void) __attribute__((cold));

/* Reads them on first use. A value that is not understood is an error. */
static inline const Settings *gpupp_settings(void) {
    const Settings *known = __atomic_load_n(&gpupp_known_settings, __ATOMIC_ACQUIRE);
    return known ? known : gpupp_read_settings();
}
