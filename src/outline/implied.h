/* The `reduce` clauses that a launch's updates suggest. Whether one is right is not known here. */
#pragma once

#include "facts/compiler.h"

typedef struct {
    size_t nest; /* 0 for the launch; else 1 + the number of a gpu_loop */
    ReduceItem item;
} Implied;

typedef VEC(Implied) ImpliedVec;

/* For variables and their members that no clause names, those of the gpu_loops first. */
ImpliedVec implied_reductions(Compiler *compiler, const Nest *launch);

/* The launch as if these had been written. */
const Nest *with_reductions(Arena *arena, const Nest *launch, const ImpliedVec *added);
