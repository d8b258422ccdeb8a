/* The three outputs of a plan. */
#pragma once

#include "plan/plan.h"

typedef struct {
    const char *host, *kernels;
    size_t host_size, kernels_size;
} Outputs;

/* With line_markers, #line directives tie the kernels to the lines of the user's file. */
Outputs emit_outputs(Arena *arena, const UnitPlan *plan, bool line_markers);
const char *emit_report(Arena *arena, const UnitPlan *plan);
