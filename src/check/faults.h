/* What one piece of code holds that a kernel cannot, leaving its callees aside.
 * It errs towards a fault: code that never runs counts too. */
#pragma once

#include "facts/compiler.h"

typedef struct {
    Place place;
    const char *message;
    Place hint_place;
    const char *hint; /* for a note, or NULL */
} Fault;

typedef VEC(Fault) Faults; /* no two with one message */

Faults inspect_launch(Compiler *compiler, const Stmt *launch);
Faults inspect_callee(Compiler *compiler, const Function *function);
