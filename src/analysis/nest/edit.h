/* Small changes to statements and expressions, made in place. */
#pragma once

#include "ir/ir.h"

Stmt *stmt_new(Arena *arena, StmtKind kind, Place place);
Stmt *stmt_of_expr(Arena *arena, Expr *expr);
Stmt *stmt_assigning(Arena *arena, Expr *target, Expr *value);
Stmt *stmt_declaring(Arena *arena, Symbol *symbol, Expr *initializer);
Stmt *stmt_if(Arena *arena, Expr *condition, Stmt *then, Stmt *otherwise);
Stmt *stmt_block(Arena *arena, Stmt *first, Stmt *second);

/* `stmt` keeps its place and comments, and gains those of `with`. */
void stmt_replace(Arena *arena, Stmt *stmt, const Stmt *with);

/* Overwrites every occurrence of `part` with a copy of `with`. Either tree may be NULL. */
void replace_all(Arena *arena, Stmt *stmt, Expr *expr, const Expr *part, const Expr *with);

Stmt *sole_statement(Stmt *stmt); /* without the braces that hold nothing else */
