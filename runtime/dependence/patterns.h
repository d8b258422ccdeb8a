/* Whether boxes of accesses share a byte. Both err towards yes, if the search is too long. */
#pragma once

#include "base/range.h"

#include <gpupp/abi/independence.h>

/* In different iterations of a loop of that kind. `distance` is a's pointer less b's. */
bool gpupp_patterns_meet(const gpupp_pattern *a, const gpupp_pattern *b, long distance, int kind);

bool gpupp_pattern_touches(const gpupp_pattern *pattern, uintptr_t pointer, Range range);
