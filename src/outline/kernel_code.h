/* Walks the code of a launch as its kernel has it, without the callees. */
#pragma once

#include "facts/nest.h"

/* Takes in the headers of its gpu_loops. The bounds that only the host evaluates are optional. */
void walk_kernel_code(Arena *arena, const Nest *launch, bool with_host_bounds,
                      bool (*visit)(Expr *expr, void *context), void *context);
