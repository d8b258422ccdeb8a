/* A nest in which parallel loops stand around a serial one, and each operand ignores some of them.
 *
 *     for each of the batch, each row and each column:
 *         start;  for each depth, in order: step;  finish
 *
 * It is a second form of the launch, for calls whose arrays are apart and whose tests all pass. It
 * errs towards finding none. */
#pragma once

#include "facts/nest.h"

typedef VEC(LoopForm) Loops;

/* The rows or the columns. */
typedef struct {
    Loops loops;
    ExprVec terms;   /* what the step needs that does not depend on the other side; of one type */
    SymbolVec names; /* which have replaced those in the step */
    bool runs_along_depth;
} Side;

typedef struct Contraction {
    const Stmt *marked_loop; /* the launch's own, whose trips the stub counts */
    Loops batch, depth;
    Side rows, columns;
    bool is_ragged; /* there is one loop on each side, and the column's limits move with the row */
    Symbol *sum;    /* all that passes from `start` to `finish` */
    Stmt *start, *step, *finish; /* blocks, which declare their other variables */
    bool is_product;             /* the step adds the product of two terms */
    /* If the columns of a row must be finished in order: the code around their loop. Else NULL. */
    Stmt *before_row, *after_row;
    Stmt *beside; /* stores that each row makes apart from its columns; or NULL */
    size_t loops_around_beside;
} Contraction;

/* The size of the sum, or of one side's terms, whichever is the largest. */
int64_t contraction_width(const Contraction *contraction);

void contraction_add_uses(const Contraction *contraction, Uses *uses);
