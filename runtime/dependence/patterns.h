/* Whether boxes of accesses share a byte. All err towards yes, if the search is too long. */
#pragma once

#include "base/range.h"

#include <gpupp/abi/independence.h>

/* In different iterations of a loop of that kind. `distance` is a's pointer less b's. */
bool gpupp_patterns_meet(const gpupp_pattern *a, const gpupp_pattern *b, long distance, int kind);

/* Shortens the axes of `a`, but keeps all its accesses that touch `b`, a box in the same array. */
void gpupp_pattern_narrow(gpupp_pattern *a, const gpupp_pattern *b);

bool gpupp_pattern_touches(const gpupp_pattern *pattern, uintptr_t pointer, Range range);
