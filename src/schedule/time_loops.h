/* A host loop that holds only light launches and scalar code is mostly launch overhead when those
 * are short. So it is also made a serial launch, which may take over after the first iteration.
 *
 * It errs towards leaving the loop as it is. */
#pragma once

#include "facts/compiler.h"

typedef struct {
    const Nest *nest; /* as if parsed: the rest of the loop, with plain loops for its launches */
    size_t launches;
} TimeLoop;

typedef VEC(TimeLoop) TimeLoopVec;

/* `launches` have been through every stage. */
TimeLoopVec find_time_loops(Compiler *compiler, const LaunchVec *launches);

/* Whether the stages have spread all that its launches did. */
bool time_loop_is_spread(const TimeLoop *loop, const Launch *translated);
