/* Finds the accesses to one object that are not simply proved apart along a loop.
 * It errs towards more pairs: one that the budget does not reach is visited as unproved. */
#pragma once

#include "dependence/separate.h"

/* Returns whether to go on. At least one of the two is a write. */
typedef bool PairVisitor(const Access *a, const Access *b, const Separation *separation,
                         void *context);

/* Leaves out the pairs that are proved apart with no condition, and those that `may_meet` allows.
 * Of many that are proved apart on the same terms, it may visit just one. */
void visit_pairs(const Dependence *dependence, const Traffic *traffic, const TracedLoop *loop,
                 int *budget, PairVisitor *visit, void *context);

/* Whether it is made in the loop, to something that the loop's iterations share. */
bool access_is_shared_in(const Access *access, const TracedLoop *loop);

/* Whether the two may harmlessly touch one element, as things stand. */
bool may_meet(const Dependence *dependence, const Access *a, const Access *b);

/* The systems that one launch's proofs may solve. */
enum { PROOF_BUDGET = 20000 };
