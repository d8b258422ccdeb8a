/* Whether an address is the device's own, and whether a range's data is there. */
#pragma once

#include "track/allocations.h"

/* Asks the driver only if the memory is not known to be the host's. */
bool gpupp_is_device_pointer(uintptr_t address);
bool gpupp_is_device_allocation(const HostAllocation *allocation, uintptr_t address);
