/* The allocation tracker: the files interpose*.c, which stand in for malloc, mmap and their kin.
 * They are a library of their own that depends on nothing here, and that only a reference to
 * gpupp_allocation_tracker links. */
#pragma once

#include "track/allocations.h"

/* An allocator other than the C library's has calls of its own, such as mallocx and operator new,
 * and leaves no room between its blocks. */
typedef enum { TRACKS_NOTHING, TRACKS_STANDARD_CALLS, TRACKS_ALL } Tracking;

Tracking gpupp_tracker_works(void);
bool gpupp_tracker_find(uintptr_t address, HostAllocation *found);
/* Sets the allocation's flags if mprotect has restricted any of it. */
void gpupp_tracker_note_protection(HostAllocation *allocation);
