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

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
