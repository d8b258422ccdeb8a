/* The steps that find contractions. They work on a copy of the nest as it was traced. */
#pragma once

#include "schedule/arranger.h"
#include "schedule/contraction.h"

/* tiling.c. Whether iterations have only scalars and arrays of their own, and leave only their
 * stores. */
bool is_plain_body(const Arranger *arranger, Stmt *body);
bool uses_memory(const Function *function, void *compiler); /* a FunctionTest; or has a loop */
/* Whether the code may read, before it has set it, a variable that `set` says is set. */
bool reads_earlier_value(const Arranger *arranger, StmtVec code, const Uses *set);

/* written.c. Has the next two speak of what this code writes. */
void note_writes(Arranger *arranger, Stmt *code);
/* Whether it may read or write that memory. */
bool touches_written(const Arranger *arranger, const Expr *expr);
bool stmt_touches_written(const Arranger *arranger, Stmt *stmt);

/* abbreviations.c. Makes each body one flat block, and puts its value in place of each variable
 * that only names one. False if such a variable is also used in another way; nothing
 * outside `body` may read it. */
bool drop_abbreviations(const Arranger *arranger, Stmt **body);
void flatten_body(Arena *arena, Stmt **body); /* only the former */

/* lift.c. As parallel_verdict, but NULL too if what is left of the loop holds one of its sums. */
const Verdict *verdict_without_sums(const Arranger *arranger, Stmt *loop, LoopForm *form);
/* If the block's statements each hold the same parallel loop, and its iterations each keep
 * to their own element in all of them, makes that the outer loop, and adds them to `lifted`. */
void lift_common_loop(const Arranger *arranger, Stmt *block, Loops *lifted);

/* operands.c. Sorts the parallel loops into the batch, rows and columns, and takes the terms out of
 * the step. `column` is the number of a loop that must be a column. */
bool take_operands(const Arranger *arranger, Contraction *contraction, const Loops *parallel,
                   size_t column);

/* contraction.c. These read `body`, which they change, as that of the launch's own loops. They give
 * NULL if it has another form, and else add the loops that they spread to `chosen`. */
const Contraction *read_product(Arranger arranger, Stmt *body, Loops *chosen);
const Contraction *read_rows(Arranger arranger, Stmt *body, Loops *chosen);
bool has_fixed_header(const Arranger *arranger, const LoopForm *loop);
bool counts_by_one(const LoopForm *loop);
int loop_depth(Stmt *code); /* of its deepest nest */

/* row_arrays.c. Gives the body's own arrays a place in those of `tiling`. False if one can have
 * none.
 */
bool expand_own_arrays(const Arranger *arranger, Stmt *body, Tiling *tiling);
