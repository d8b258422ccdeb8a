/* The variables to which each iteration of a loop adds the same amount.
 * It errs towards none. */
#pragma once

#include "respell/speller.h"

typedef struct {
    Symbol *symbol;
    ExprVec steps; /* all that change it; each iteration makes each of them once */
    Expr *amount;  /* their sum, as a long */
} Induction;

typedef VEC(Induction) Inductions;

/* `uses` are those of the loop without its first statements. */
Inductions find_inductions(const Speller *speller, Stmt *loop, const Uses *uses);
const Induction *induction_of(const Inductions *all, const Symbol *symbol); /* or NULL */

/* Drops the steps at the end of a block that nothing reads the result of. */
void drop_last_steps(Stmt *block, const Induction *induction);
