/* Calls that can be moved in front of the statement that makes them. */
#pragma once

#include "facts/calls.h"

/* The first that a simple statement or an `if` makes whenever it runs, to a function that passes
 * the test, the innermost first; or NULL. */
Expr *certain_call(Stmt *stmt, FunctionTest *test, void *context);

/* Returns a declaration that makes the call, to stand before `stmt`, which then uses the variable.
 * NULL if the statement is just that call already, or a declaration with just that value. */
Stmt *hoist_call(Arena *arena, Stmt *stmt, Expr *call);
