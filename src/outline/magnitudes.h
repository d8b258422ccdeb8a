/* Bounds on the sizes that differ between a launch's iterations. They err towards being too large.
 */
#pragma once

#include "facts/uses.h"

typedef struct {
    Arena *arena;
    Uses uses;
    Map counted; /* from a counter to its loop's LoopForm */
} Magnitudes;

Magnitudes magnitudes_in(Arena *arena, Stmt *launch);

/* A long that no iteration's value exceeds in size, and that is the same for all; or NULL. */
Expr *magnitude_of(const Magnitudes *known, const Expr *expr);
