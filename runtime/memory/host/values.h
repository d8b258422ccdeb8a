/* Single values that a stub takes from memory, or that a launch stores there. */
#pragma once

#include <stddef.h>

/* The counterpart of gpupp_load. */
void gpupp_store(void *to, const void *from, size_t size);
/* gpupp_load reads ahead. Call this before each stub's first load, since the user's own kernels may
 * have run meanwhile. */
void gpupp_loads_begin(void);
