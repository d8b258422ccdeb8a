/* The jumps that end a loop early. It errs towards more: one in code that never runs counts too. */
#pragma once

#include "ir/ir.h"

/* Its breaks, the returns in it, and the gotos that lead out of it. */
StmtVec exits_of(Arena *arena, Stmt *loop);
