/* Proves that two accesses to one object never meet in different iterations of a loop.
 * It errs towards no proof, as when the budget is spent, and towards wider hazards. */
#pragma once

#include "dependence/dependence.h"

typedef struct {
    bool is_proved;        /* if not, the rest means nothing */
    Hazards hazards;       /* the exceptions */
    bool needs_rows_apart; /* it takes pointers in different slots to lead to different rows */
} Separation;

static inline bool is_plain_proof(const Separation *separation) {
    return separation->is_proved && separation->hazards.count == 0 && !separation->needs_rows_apart;
}

/* The loops around `counter`'s are in the same iteration for both. Only the offsets, the sizes, the
 * scopes, the times and the cursors count. `*budget` is the number of systems that it may still
 * solve, where a large one counts as many. */
Separation separate(Algebra *algebra, const Atom *counter, const Access *a, const Access *b,
                    int *budget);

/* The same, for just that order of their iterations. */
Separation separate_in_order(Algebra *algebra, const Atom *counter, const Access *earlier,
                             const Access *later, int *budget);
/* The same, within one iteration. Its only hazards are those of an index that leaves its row. */
Separation separate_within(Algebra *algebra, const Atom *counter, const Access *a, const Access *b,
                           int *budget);

/* What is at least 0 wherever it is made. */
PolyVec facts_of_access(Algebra *algebra, const Access *access);
/* Whether `facts`, which hold `context`, cannot be; or only under a hazard, which it adds. */
bool refute_facts(Algebra *algebra, const PolyVec *context, const PolyVec *facts, Hazards *hazards,
                  int *budget);

/* Adds those that are new. */
void hazards_add(Algebra *algebra, Hazards *to, const Hazards *added);
