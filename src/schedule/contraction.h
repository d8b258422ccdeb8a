/* A nest in which parallel loops stand around a serial one, and each operand ignores some of them.
 *
 *     for each of the batch, each row and each column:
 *         start;  for each depth, in order: step;  finish
 *
 * A launch that holds such nests gets a second form, for calls whose arrays are apart and whose
 * tests all pass. It errs towards finding none. */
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

/* One with no step is what stands between products: each of its rows runs `finish`. */
typedef struct Contraction {
    const Stmt *marked_loop; /* the launch's own, whose trips the stub counts */
    Loops batch, depth;
    Side rows, columns;
    bool is_ragged; /* there is one loop on each side, and the column's limits move with the row */
    SymbolVec sums; /* all that passes from `start` to `finish`; of one type */
    Stmt *start, *step, *finish; /* blocks, which declare their other variables */
    bool is_product;             /* the step adds the product of two terms */
    /* If the columns of a row must be finished in order: the code around their loop. Else NULL. */
    Stmt *before_row, *after_row;
} Contraction;

/* An array of which each iteration of the launch has its own, as a stretch of one for them all. */
typedef struct {
    Symbol *pointer;
    Expr *length; /* of the whole */
} RowArray;

/* The launch's nest, cut into parts. Each is a kernel, and they run in turn. */
typedef struct Tiling {
    VEC(const Contraction *) parts;
    VEC(RowArray) arrays;
} Tiling;

/* The size of the sums, or of one side's terms, whichever is the largest. */
int64_t contraction_width(const Contraction *contraction);

void contraction_add_uses(const Contraction *contraction, Uses *uses);
void tiling_add_uses(const Tiling *tiling, Uses *uses);
