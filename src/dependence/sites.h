/* Sorts a trace's accesses by object and by place in the code.
 * It errs towards a plain access, which is not an update. */
#pragma once

#include "dependence/dependence.h"

/* Fills in `objects`, each one's accesses, and `sites` with what the code itself says of them. */
void find_sites(Compiler *compiler, const Nest *launch, Dependence *dependence);

/* Sites of one group have the same number. */
unsigned update_group(const Update *update);
bool are_one_kind_of_update(const Site *a, const Site *b);

/* Visits each STMT_ATOMIC, and each statement that could be one. The update may share nodes with
 * the statement, which the visitor may replace. */
typedef void UpdateVisitor(Stmt *stmt, const Update *update, void *context);
void visit_updates(Compiler *compiler, Stmt *code, UpdateVisitor *visit, void *context);

/* Whether a floating-point sum or product has been made atomic on those terms. */
bool repairs_round_by_order(const Dependence *dependence, Sharing sharing);

/* Whether its operator often leaves the target as it is, as a minimum or an `or` does. */
bool update_may_be_silent(const Update *update);
/* For such a one: a test that is false only if it does. It takes the two expressions. */
Expr *update_may_change(Arena *arena, const Update *update, Expr *target, Expr *value);
