/* The allocation tracker: the files interpose*.c, which stand in for malloc, mmap and their kin.
 * They are a library of their own that depends on nothing here, and that only a reference to
 * gpupp_allocation_tracker links. */
#pragma once

#include "track/allocations.h"

bool gpupp_tracker_works(void);
bool gpupp_tracker_find(uintptr_t address, HostAllocation *found);
/* Sets the allocation's flags if mprotect has restricted any of it. */
void gpupp_tracker_note_protection(HostAllocation *allocation);
