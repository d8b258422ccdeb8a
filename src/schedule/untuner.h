/* What the files behind plain_loops.h share. */
#pragma once

#include "algebra/operators.h"
#include "schedule/contractor.h"
#include "schedule/plain_loops.h"

typedef struct {
    Arranger arranger;
    Arena *arena;
    Algebra *algebra;
    Stmt *root; /* the marked loop */
    PlainLoops *made;
    bool has_changed;
    bool is_in_header; /* where even an unsigned value is a size, and so far from wrapping */
} Untuner;

/* for (counter = start; counter < each of the ends; counter += step) */
typedef struct {
    Stmt *loop;
    Symbol *counter;
    const Poly *value; /* of the counter */
    const Poly *start; /* NULL if it goes on from the loop before it */
    const Poly *step;
    PolyVec ends;
} Range;

/* ranges.c. Whatever is not integer arithmetic that cannot wrap is an input of these polynomials.
 */
const Poly *poly_of_expr(const Untuner *untuner, const Expr *expr);
bool read_range(const Untuner *untuner, Stmt *loop, Range *range);
/* Gives the loop a header that says so. False, with no change, if it cannot be spelt. */
bool write_range(const Untuner *untuner, const Range *range);
/* Where a loop with one end and a constant step leaves its counter, or less if it has no iteration.
 */
const Poly *exact_end(const Untuner *untuner, const Range *range);
bool poly_names(const Untuner *untuner, const Poly *poly, const Symbol *symbol);
bool poly_is_set_in(const Untuner *untuner, const Poly *poly, const Uses *uses);
/* Spells subscripts and integers in one way for each value; with `only`, just those that name it.
 */
void spell_alike(const Untuner *untuner, Stmt *code, const Symbol *only);
/* A copy in which the variable is greater by so much. */
Stmt *shifted(const Untuner *untuner, const Stmt *code, Symbol *variable, const Poly *by);
bool have_same_effect(const Untuner *untuner, const Stmt *a, const Stmt *b);
/* Has the launch test that `value` is 0 or less, or that it is a multiple. False if it cannot. */
bool assume_not_positive(Untuner *untuner, const Poly *value);
bool assume_multiple(Untuner *untuner, const Poly *value, const Poly *of);

/* plain_loops.c. Its `for` loops, in order. */
StmtVec loops_in(Arena *arena, Stmt *code);

/* Each of these makes the loop count by one, and returns whether it has. */
/* unblock.c */
bool unblock(Untuner *untuner, const Range *blocks);
/* reroll.c. `rest` is the statement that follows the loop, or NULL; it may become empty. */
bool reroll(Untuner *untuner, const Range *range, Stmt *rest);
