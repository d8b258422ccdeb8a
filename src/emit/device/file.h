/* FILE.kernels.cu */
#pragma once

#include "emit/cxx/printer.h"
#include "emit/device/style.h"
#include "plan/plan.h"
#include "residency/residency.h"

typedef struct {
    Text text;
    const char *tag;   /* the end of each stub's name */
    RecordVec records; /* those whose layout it relies on */
} KernelsFile;

KernelsFile emit_kernels_file(Arena *arena, const UnitPlan *plan, const Residency *residency,
                              KernelStyle style);
