/* What a piece of code does by itself, leaving aside the visible functions that it calls.
 * It errs towards effects. */
#pragma once

#include "facts/calls.h"

/* Either tree may be NULL. `*assigns` tells whether it changes any variable, or jumps. */
Effects own_effects(Arena *arena, Stmt *stmt, Expr *expr, bool *assigns);
