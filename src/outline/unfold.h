/* Turns the roundabout ways of updating a variable into those that update_read() knows. */
#pragma once

#include "facts/calls.h"

/* Rewrites an expression statement into simpler ones of the same meaning, by one step: a comma, a
 * `?:` or `&&` that only guards, a nest such as MAX(MAX(m, a), b), or a small helper function. */
bool unfold_statement(Arena *arena, Calls *calls, Stmt *stmt);

/* Turns `if ((t = e) > m) ...` into `{ t = e; if (t > m) ... }`. */
bool unfold_condition(Arena *arena, Calls *calls, Stmt *stmt);

/* Joins `at = e < m ? i : at;` and the update of `m` that follows it into the first. */
bool join_index_update(Arena *arena, Calls *calls, Stmt *first, Stmt *second);
