/* Launches that the user has not written: OpenMP's loops, the loops inside a marked one that turns
 * out to be serial, and those to suggest. Each is a mark, a directive that is put into the parsed
 * program, and taken out again if its loop cannot be launched. So no stage knows the difference. */
#pragma once

#include "pipeline/choice.h"

typedef struct {
    Arena *arena;
    const Unit *unit;
    Map states;    /* by directive */
    StmtVec marks; /* all that have been made; one that is withdrawn is a loop again */
    VEC(struct Revision) revisions;
    RefusalVec refusals;
    VEC(Place) left_for_order; /* loops whose sums no launch would keep in order */
    bool has_changed_unit;
} Marks;

/* These mark the outermost loops that OpenMP shares; and all that might be worth launching. */
void mark_openmp_loops(Marks *marks);
void mark_likely_loops(Marks *marks);

/* Whether a launch has been reviewed, and stands. */
bool mark_is_settled(const Marks *marks, const Stmt *launch);
/* Notes what is to become of it. Returns whether it stands, with any errors that it has. */
bool review_launch(Marks *marks, Compiler *compiler, const Nest *launch, const Choice *choice);
/* Once all of a unit's launches are reviewed: changes the program, which voids all that is known
 * about it. Returns whether there was a change to make. */
bool revise_marks(Marks *marks);
/* Those that stand. */
StmtVec marks_left(const Marks *marks);
