/* Making statements. */
#pragma once

#include "ir/ir.h"

Stmt *stmt_new(Arena *arena, StmtKind kind, Place place);
Stmt *stmt_of_expr(Arena *arena, Expr *expr);
Stmt *stmt_assigning(Arena *arena, Expr *target, Expr *value);
Stmt *stmt_declaring(Arena *arena, Symbol *symbol, Expr *initializer);
Stmt *stmt_if(Arena *arena, Expr *condition, Stmt *then, Stmt *otherwise);
Stmt *stmt_block(Arena *arena, Stmt *first, Stmt *second); /* which may be NULL */

/* Of a declaration with an initialiser, or of `variable = value;`: where that value is. Else NULL.
 */
Expr **stmt_given_value(const Stmt *stmt, Symbol **variable);

Stmt *sole_statement(Stmt *stmt); /* without the braces that hold nothing else */

bool stmt_is_directive(const Stmt *stmt, DirectiveKind kind);

/* Whether it is, or holds, a statement of that kind. NULL holds none. */
bool stmt_holds_kind(Stmt *stmt, StmtKind kind);
