/* The emulated devices' memory: blocks of the host's heap, so that AddressSanitizer knows their
 * exact bounds. Under it they are poisoned except while a kernel or a copy uses them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What uninitialised memory holds: a NaN as a float or a double, and no operator's identity. */
#define HEAP_RUBBISH UINT64_C(0xFFFAFFFAFFFAFFFA)

typedef struct {
    char *start;
    size_t bytes;
    int device;
} Allocation;

/* Aligned to 256 and not recorded; free() ends it. NULL if the host has no memory. */
void *gpupp_heap_new_block(size_t bytes);
void gpupp_heap_scramble(void *memory, size_t bytes);

/* Callers of the rest hold the device's lock. None of them frees, since the program's free() may
 * call into the runtime. */
bool gpupp_heap_add(Allocation allocation);
void gpupp_heap_remove(const Allocation *allocation);
const Allocation *gpupp_heap_find(const void *pointer); /* the one that holds it, or NULL */
void gpupp_heap_set_accessible(const Allocation *allocation, const void *start, size_t bytes,
                               bool is_accessible);
void gpupp_heap_set_device_accessible(int device, bool is_accessible);
