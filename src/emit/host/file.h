/* FILE.host.c: the user's file, with calls to the runtime around its directives. */
#pragma once

#include "emit/device/file.h"
#include "residency/residency.h"

/* The static variables and functions that one file's kernels take from another of the same link. */
typedef struct {
    SymbolVec symbols;
    Map names; /* of the functions that give their addresses */
} Exports;

Text emit_host_file(Arena *arena, const UnitPlan *plan, const Residency *residency,
                    const KernelsFile *kernels, const Exports *exports);
