/* The three outputs of a plan. */
#pragma once

#include "emit/device/style.h"
#include "emit/host/file.h"
#include "plan/plan.h"
#include "residency/residency.h"

/* A loop that nobody marked for the GPU, and that is not launched. */
typedef struct {
    Place place, cause;
    const char *why;
} Refusal;
typedef VEC(Refusal) RefusalVec;

/* All that the stages have decided about one unit. */
typedef struct {
    const UnitPlan *plan;
    Residency residency;
    const Exports *exports;
    RefusalVec refusals;
    StmtVec unwritten; /* the launches that have no pragma of their own */
} Translated;

typedef struct {
    const char *host, *kernels;
    size_t host_size, kernels_size;
} Outputs;

Outputs emit_outputs(Arena *arena, const Translated *unit, KernelStyle style);
const char *emit_report(Arena *arena, const Translated *unit);
