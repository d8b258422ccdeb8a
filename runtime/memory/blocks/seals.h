/* Tells whether the device's copy of some host memory has changed. All threads share the seals. */
#pragma once

#include "base/range.h"

typedef struct Seal Seal;

/* The ranges are in order and apart. */
Seal *gpupp_seal_new(const Range *ranges, size_t count);
unsigned long gpupp_seals_made(void);
bool gpupp_seal_is_intact(const Seal *seal);
void gpupp_seal_free(Seal *seal); /* which may be null */

/* For all that goes up, and all that the device may write. */
void gpupp_seals_break(Range range);
