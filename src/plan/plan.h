/* Every decision about a file, made from the facts and the clauses. */
#pragma once

#include "analysis/footprint.h"
#include "base/backend.h"

typedef struct {
    Unit *unit;
    Backend backend;
    Calls *calls;
    VEC(struct LaunchPlan *) launches;
} UnitPlan;

/* Analyses and plans the unit. The plan is whole only if no error was reported. */
UnitPlan *plan_unit(Arena *arena, Diags *diags, Unit *unit, Backend backend);
