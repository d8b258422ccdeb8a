/* Small functions that only choose a value and return it, read as if they were macros. */
#pragma once

#include "facts/calls.h"

/* A copy of what the callee returns, in terms of its parameters; NULL unless it is such a function
 * and `call` is a call. */
Expr *helper_result(Arena *arena, Calls *calls, const Expr *call);

/* Makes a pure expression read `grid->rows` for `rows_of(grid)`, in place. */
void expand_accessors(Arena *arena, Calls *calls, Expr *expr);
