/* The three outputs of a plan. */
#pragma once

#include "plan/plan.h"

typedef struct {
    const char *host, *kernels;
    size_t host_size, kernels_size;
} Outputs;

Outputs emit_outputs(Arena *arena, const UnitPlan *plan);
const char *emit_report(Arena *arena, const UnitPlan *plan);
