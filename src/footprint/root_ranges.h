/* What the stub tells the runtime about one root. */
#pragma once

#include "facts/trace/extents.h"
#include "footprint/footprint.h"
#include <gpupp/abi/array.h>

typedef struct RootRanges {
    Algebra *algebra;
    const Object *object; /* NULL if the kernel never uses the pointer's value */
    const Type *element;
    const Type *declared; /* the array or struct that it is, if its size is known; else NULL */
    Extents extents;
    Extents in_rows[GPUPP_ROW_DEPTHS]; /* as in gpupp_array; only if some row is written */
    const Section *section; /* if it is private or reduced, which then replaces the extents */
    bool is_reduced;
    bool has_copies; /* as GPUPP_HAS_COPIES */
    VEC(const DataItem *) clauses;
    size_t moves_with;          /* as in gpupp_array */
    VEC(size_t) possible_twins; /* earlier roots whose pointers it is tested for equality with */
} RootRanges;

/* The size in which a root's extents are whole numbers: its element's, or 1. */
int64_t root_unit(const RootRanges *ranges);
