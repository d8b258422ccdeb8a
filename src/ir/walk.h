/* Visits statements and expressions, parents first, in the order in which they are written.
 * Clause operands and callees' bodies are not entered. */
#pragma once

#include "ir/ir.h"

/* A callback may be NULL. It returns whether to go on into the node's children, and may overwrite
 * the node first. */
typedef struct {
    bool (*stmt)(Stmt *stmt, void *context);
    bool (*expr)(Expr *expr, void *context);
    void *context;
} Walker;

/* All four accept NULL. */
void walk_stmt(const Walker *walker, Stmt *stmt);
void walk_expr(const Walker *walker, Expr *expr);
void walk_stmt_children(const Walker *walker, Stmt *stmt);
void walk_expr_children(const Walker *walker, Expr *expr);
