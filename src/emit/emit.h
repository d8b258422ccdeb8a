/* The three outputs of a plan. */
#pragma once

#include "plan/plan.h"

typedef struct {
    const char *host, *kernels;
    size_t host_size, kernels_size;
} Outputs;

/* `line_markers` puts #line before each statement of a kernel, for debuggers and sanitizers. */
Outputs emit_outputs(Arena *arena, const UnitPlan *plan, bool line_markers);
const char *emit_report(Arena *arena, const UnitPlan *plan);
