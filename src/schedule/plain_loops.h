/* Loops that were blocked or unrolled for a CPU's caches and registers hide their parallel work and
 * their products. So such a launch is offered a second time, with each block one iteration long.
 *
 * That runs the same statements in another order, which is right only if the later stages find the
 * merged loops parallel. It errs towards leaving loops as they are. */
#pragma once

#include "facts/compiler.h"

/* A loop whose iterations were those of several. */
typedef struct {
    const Stmt *loop;
    bool may_be_serial; /* they kept their order, so it may be the one loop that is not spread */
} Merged;

typedef struct {
    Nest *nest;      /* as if parsed; NULL if there is nothing to undo */
    ExprVec hazards; /* sizes with which its loops would have other iterations */
    VEC(Merged) merged;
} PlainLoops;

/* `written` is the same launch, after every stage. */
PlainLoops as_plain_loops(Compiler *compiler, const Nest *parsed, const Launch *written);

/* Whether what the stages have made of them is right, and better than `written`. */
bool plain_loops_will_do(Arena *arena, const PlainLoops *plain, const Launch *made,
                         const Launch *written);
