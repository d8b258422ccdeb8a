/* Which allocation holds an address: a static array, or, in a program that links the tracker, a
 * heap block or a mapping. */
#pragma once

#include "base/range.h"

/* Between the C library's neighbouring blocks lie fewer bytes than this, of padding and header. */
enum { HEAP_GAP_LIMIT = 32 };

/* A gap between two blocks that is shorter than this cannot hold a third. */
size_t gpupp_heap_gap_limit(void);

typedef struct {
    Range range;
    bool is_heap;
    bool may_have_holes; /* some of its pages may not be readable */
    bool may_be_read_only;
} HostAllocation;

bool gpupp_allocation_holding(uintptr_t address, HostAllocation *found);

/* For an address in the program or a library that no known array holds: all of its segment between
 * the known arrays on either side, which covers whatever object it is in. Else empty. */
Range gpupp_unnamed_statics_at(uintptr_t address);

/* The block that free would end, perhaps with its padding. This needs no tracker. */
bool gpupp_heap_block_at(void *start, Range *found);

/* Whether the tracker is linked and sees all calls of the malloc family. It does not under -static,
 * or from a library that dlopen loaded. */
bool gpupp_heap_is_tracked(void);

/* Completes "since ...", for a pointer that no known allocation holds. */
const char *gpupp_why_unknown(void);

/* Whether it can be read without a fault and without a report from a sanitizer. */
bool gpupp_is_surely_readable(Range range);

/* Whether a pointer that no known allocation holds cannot be pointing at anything. */
bool gpupp_is_dangling(uintptr_t address);
