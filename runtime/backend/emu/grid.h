/* Runs the threads of a kernel: block after block, and within a block thread after thread, with a
 * switch only when one has to wait. Callers hold the device's lock. */
#pragma once

#include "base/backend.h"

#include <stdint.h>

enum { GRID_MAX_THREADS = 1024 };

/* Returns NULL, or why the kernel faulted. After a fault it must not be called again. */
const char *gpupp_grid_run(const gpupp_kernel *kernel, const LaunchShape *shape, void **arguments,
                           char *dynamic_shared, uint64_t seed);

/* Ends the kernel, from inside it or from a signal that it raised. */
_Noreturn void gpupp_grid_fault(const char *format, ...) __attribute__((format(printf, 1, 2)));
bool gpupp_grid_overflowed_at(const void *address);
