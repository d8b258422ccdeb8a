/* The steps that find a contraction. They work on a copy of the nest as it was traced. */
#pragma once

#include "schedule/arranger.h"
#include "schedule/contraction.h"

/* abbreviations.c. Makes each body one flat block, and puts its value in place of each variable
 * that only names one. False if such a variable is also used in another way. */
bool drop_abbreviations(const Arranger *arranger, Stmt **body);
/* Whether it may read or write memory that the launch writes. */
bool touches_written(const Arranger *arranger, const Expr *expr);
bool stmt_touches_written(const Arranger *arranger, Stmt *stmt);

/* lift.c. If the block's statements each hold the same parallel loop, and its iterations each keep
 * to their own element in all of them, makes that the outer loop, and adds them to `lifted`. */
void lift_common_loop(const Arranger *arranger, Stmt *block, Loops *lifted);
/* If the block holds a parallel loop and, apart from all that it touches, plain stores: takes those
 * out, and returns them as a block. Else NULL. */
Stmt *set_stores_aside(const Arranger *arranger, Stmt *block);

/* operands.c. Sorts the parallel loops into the batch, rows and columns, and takes the terms out of
 * the step. `column` is the number of a loop that must be a column. */
bool take_operands(const Arranger *arranger, Contraction *contraction, const Loops *parallel,
                   size_t column);
