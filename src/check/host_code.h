/* The parts of a launch that its stub evaluates on the host, where the newest data may not be. */
#pragma once

#include "base/diag.h"
#include "facts/calls.h"

/* Reports a call that needs memory or a thread of the device. Either tree may be NULL.
 * `role` is a noun phrase: "the loop's bound". */
bool check_host_can_run(Arena *arena, Diags *diags, Calls *calls, Stmt *stmt, Expr *expr,
                        const char *role);
