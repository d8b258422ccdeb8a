/* What regions and updates mean for its guards. It errs towards more listed variables. */
#pragma once

#include "base/map.h"
#include "ir/ir.h"

typedef struct {
    bool has_any, has_updates, has_device_updates;
    Map updated; /* by function: the ExprVec of arrays and pointers that its updates name */
} Regions;

/* Adds to `listed` the variables that a section may be in, beside static arrays and structs. */
Regions regions_survey(Arena *arena, const UnitVec *units, Map *listed);

/* `u`, for `(void *)&u[i + 1]` or `u + n`. */
const Expr *pointer_start(const Expr *pointer);

/* Whether the pointer comes from one that an update in the function names. */
bool pointer_is_updated(const Regions *regions, const Function *function, const Expr *pointer);

/* gpu_data or gpu_update, which like a launch change what guards have found. */
bool stmt_moves_listed_data(const Stmt *stmt);
