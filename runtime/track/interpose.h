/* What the tracker's files share. */
#pragma once

#include "base/range.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Weak, so that an allocator in the program, or in a static C library, wins. */
#define INTERPOSED __attribute__((weak))

// clang-format off
#define INTERPOSED_FUNCTIONS(X)                                                                    \
    X(malloc) X(free) X(calloc) X(realloc) X(aligned_alloc) X(memalign) X(posix_memalign)          \
    X(valloc) X(pvalloc) X(malloc_usable_size) X(mmap) X(mmap64) X(munmap) X(mremap) X(mprotect)
// clang-format on

/* What the program would call without the tracker. */
#define AS_POINTER(name) __typeof__(name) *(name);
typedef struct {
    INTERPOSED_FUNCTIONS(AS_POINTER)
} NextFunctions;

#pragma GCC visibility push(hidden)

/* The first call comes while the program has one thread, at the latest from a constructor. */
const NextFunctions *gpupp_next_functions(void);

/* Whether this code is part of an allocator that stands in for the C library's. */
bool gpupp_is_in_other_allocator(const void *code);

bool gpupp_find_mapping(uintptr_t address, Range *found);

#pragma GCC visibility pop
