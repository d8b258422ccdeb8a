/* Whether the program may still read the value that a variable has after an annotated loop.
 * It errs towards a read. */
#pragma once

#include "facts/flow/usage.h"
#include "facts/nest.h"

typedef enum {
    LATER_NEVER,
    LATER_UNLIKELY, /* only by a system function that kept its address, or a file that is not called
                     */
    LATER_READ,     /* by `event` */
    LATER_POINTER,  /* through its address, which `event` takes if that is known */
    LATER_ELSEWHERE, /* by code that is not visible, or by a function that such code may call */
} LaterKind;

typedef struct {
    LaterKind kind;
    const Event *event;
} LaterUse;

typedef struct Liveness Liveness;

Liveness *liveness_new(Arena *arena, Calls *calls, Flow *flow, const Unit *unit);
LaterUse later_use(Liveness *liveness, const Function *function, const Stmt *directive,
                   Symbol *variable);

/* The same after a launch, which may be left by a jump, and may have variables that a pass made. */
LaterUse use_after_launch(Liveness *liveness, const Nest *launch, Symbol *variable);

/* The same after `inner`, a directive in a rewritten copy of `launch`, which has the graph `copy`.
 */
LaterUse later_use_within(Liveness *liveness, const Function *function, const Stmt *launch,
                          Graph *copy, const Stmt *inner, Symbol *variable);

/* The pointers that may lead to a variable of `function`, or to a global from anywhere in sight. */
Aliases aliases_of(Liveness *liveness, const Function *function, Symbol *variable);
