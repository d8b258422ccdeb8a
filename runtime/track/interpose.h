/* What the tracker's files share. */
#pragma once

#include "track/range.h"

/* Weak, so that an allocator in the program, or in a static C library, wins. */
#define INTERPOSED __attribute__((weak))

/* The function that this one stands in for, looked up once. */
#define NEXT(function)                                                                             \
    __extension__({                                                                                \
        static void *_Atomic known;                                                                \
        if (!known)                                                                                \
            known = gpupp_next_definition(#function);                                              \
        (__typeof__(function) *)known;                                                             \
    })

#pragma GCC visibility push(hidden)

void *gpupp_next_definition(const char *name);

bool gpupp_find_mapping(uintptr_t address, Range *found);

#pragma GCC visibility pop
