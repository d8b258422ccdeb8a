/* The parts of a launch that are evaluated apart from its iterations: any number of times, and by
 * its stub on the host, where the newest data may not be. `role` is a noun phrase, such as "the
 * loop's bound". These err towards an error. */
#pragma once

#include "facts/compiler.h"

bool check_is_pure(Compiler *compiler, Expr *expr, const char *role);

/* Reports a call that needs memory or a thread of the device. Either tree may be NULL. */
bool check_host_can_run(Compiler *compiler, Stmt *stmt, Expr *expr, const char *role);
