/* Writes callees out in the code that calls them. A call that cannot be, stays. */
#pragma once

#include "facts/compiler.h"

/* What is known of the callees holds for their copies. `code` must be the caller's own. */
void inline_calls(Compiler *compiler, Function *owner, Stmt **code, FunctionTest *is_wanted);
