/* Makes the kernel that checks a launch's iterations for independence, after the LRPD test of
 * Rauchwerger and Padua. It is the launch cut down to what decides its addresses. In place of each
 * access it marks the cell, and it stores only what it must read back.
 *
 * What "steers" is what its addresses and paths depend on. It errs towards steering. */
#pragma once

#include "facts/compiler.h"

typedef struct {
    const Nest *nest;
    Map steering; /* a set, of objects among other things */
} Slice;

typedef struct Checker {
    Slice whole;
    /* The part of it that matters if no memory has a second name. It is never run, but a verdict
     * lasts as long as what steers it. */
    Slice alone;
    SymbolVec in_scratch; /* large variables, and those that it marks */
    int64_t grain;        /* the bytes of a cell */
    bool has_inner_loops, marks_own;
    bool is_steered_by_stores; /* of the loop, so that no verdict lasts */
    bool stores_unwatched;     /* to shared memory, where a probe could not hold it back */
} Checker;

/* Fills in launch->checker, if the stub's tests may not be enough. Needs the updates repaired. */
void slice_launch(Compiler *compiler, Launch *launch);
