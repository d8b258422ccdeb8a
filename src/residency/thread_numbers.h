/* Whether OpenMP code counts on a team of the size that it was written for. */
#pragma once

#include "ir/ir.h"

/* Whether the code's own text, outside launches, uses the thread's number for more than to single
 * out thread 0, and does not compute with the team's size. One thread would do only its own share
 * of that. It errs towards yes. */
bool shares_work_blindly(Arena *arena, Stmt *code);
