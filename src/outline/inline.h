/* Writes callees out in the code that calls them. A call that cannot be, stays. */
#pragma once

#include "facts/compiler.h"

/* What is known of the callees holds for their copies. `code` must be the caller's own. */
void inline_calls(Compiler *compiler, Function *owner, Stmt **code, FunctionTest *is_wanted);
/* The same for a launch of which nothing is known yet, inside the loops that it covers. Returns the
 * place of the innermost one's body, or NULL if they are not there. */
Stmt **inline_in_launch(Compiler *compiler, Function *owner, Stmt *launch, const Map *wanted,
                        bool enters_gpu_loops);
