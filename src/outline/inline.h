/* Writes callees out in the code that calls them. A call that cannot be, stays. */
#pragma once

#include "facts/compiler.h"

/* What is known of the callees holds for their copies. `code` must be the caller's own. */
void inline_calls(Compiler *compiler, Function *owner, Stmt **code, FunctionTest *is_wanted);
/* The same where nothing is known yet, so that each copy is judged on its own. */
void inline_calls_anew(Compiler *compiler, Function *owner, Stmt **code, FunctionTest *is_wanted);
/* That, inside the loops that a launch covers. Returns the place of the innermost one's body, or
 * NULL if they are not there. */
Stmt **inline_in_launch(Compiler *compiler, Function *owner, Stmt *launch, const Map *wanted,
                        bool enters_gpu_loops);
