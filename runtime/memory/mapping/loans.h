/* Device memory that has no copy on the host: a kernel's scratch space, and the user's own. */
#pragma once

#include <stddef.h>

/* From the pool of a device that has started, in the order of the stream. `name` is for the
 * message. */
void *gpupp_pool_take(const char *place, const char *name, size_t bytes);
void gpupp_pool_give(void *device);
