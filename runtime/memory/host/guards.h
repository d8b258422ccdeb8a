/* Host code's use of data that is on the device. */
#pragma once

#include "memory/blocks/table.h"

/* Fetches what a gpupp_host_access to the range needs, and notes what it may write. */
void gpupp_prepare_for_host(const Table *table, Range range, int access, const char *place);
