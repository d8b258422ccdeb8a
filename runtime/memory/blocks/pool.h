/* Device memory, kept for reuse. All work is on one in-order stream, so memory can be given back,
 * and taken again, while a kernel that uses it is still queued. The device must have started. */
#pragma once

#include <stddef.h>

/* Aligned to 256. Null if the device has no room even after the pool was emptied. */
void *gpupp_pool_allocate(const char *place, size_t bytes);

/* Both take the size that was asked for. The second returns the memory to the driver. */
void gpupp_pool_keep(void *device, size_t bytes);
void gpupp_pool_release(void *device, size_t bytes);

void gpupp_fail_for_room(const char *place, const char *name, size_t bytes)
    __attribute__((noreturn));
