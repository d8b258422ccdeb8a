/* What the library behind gpupp_sum and its kin calls, beyond what any generated code does. Each
 * program or shared library links its own copy of that, which may meet a later runtime. */
#ifndef GPUPP_ABI_LIBRARY_H
#define GPUPP_ABI_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Whether the range is device memory, listed, or mostly newer or as new on the device. */
bool gpupp_is_on_device(const void *pointer, size_t bytes);

/* Device memory from the runtime's pool, which starts with `zeroed` bytes of zero. Kernels that use
 * it may still be queued when it is given back. The device must have started. */
void *gpupp_borrow(const char *place, size_t bytes, size_t zeroed);
void gpupp_give_back(void *device, size_t bytes);

/* malloc, which is an error at `place` if it fails. */
void *gpupp_host_room(const char *place, size_t bytes);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
