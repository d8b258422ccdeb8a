/* FILE.host.c: the user's file, with calls to the runtime around its directives. */
#pragma once

#include "emit/device/file.h"
#include "residency/residency.h"

Text emit_host_file(Arena *arena, const UnitPlan *plan, const Residency *residency,
                    const KernelsFile *kernels);
