/* Systems of inequalities, by Fourier-Motzkin elimination over the integers. Each product of atoms
 * counts as a variable of its own. What would overflow or exceed the budget is dropped, so it errs
 * towards a system that may hold. */
#pragma once

#include "algebra/poly.h"

/* Whether each fact can be at least 0 at once. If so, and `invariants` is given, that receives what
 * the facts imply for the invariants alone. */
bool system_may_hold(Algebra *algebra, const PolyVec *facts, PolyVec *invariants);

/* Whether `claim` is at least 0 wherever the facts hold. */
bool system_implies(Algebra *algebra, const PolyVec *facts, const Poly *claim);

/* What is below 0 just where `fact` is at least 0. */
const Poly *fact_negated(Algebra *algebra, const Poly *fact);
