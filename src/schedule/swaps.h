#pragma once

#include "facts/compiler.h"
#include "facts/flow/liveness.h"

/* `rest` is the caller's copy of the host's loop. If the period is more than 1, it has been
 * rewritten, and is right only for a whole number of periods. */
Period unroll_swaps(Compiler *compiler, Function *owner, const Stmt *host_loop, Stmt *rest);
