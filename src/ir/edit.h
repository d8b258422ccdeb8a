/* Small changes to statements and expressions, made in place. */
#pragma once

#include "ir/stmt.h"

/* `stmt` keeps its place and comments, and gains those of `with`. */
void stmt_replace(Arena *arena, Stmt *stmt, const Stmt *with);

/* Overwrites every occurrence of `part` with a copy of `with`. Either tree may be NULL. */
void replace_all(Arena *arena, Stmt *stmt, Expr *expr, const Expr *part, const Expr *with);

/* Adds a copy of each operand of a chain such as `a, b, c` or `a && b`. `expr` may be NULL. */
void split_operands(Arena *arena, Expr *expr, BinaryOp op, ExprVec *parts);

/* Makes the breaks and continues of one loop those of another. Returns whether there was one. */
bool retarget_jumps(Stmt *code, const Stmt *from, Stmt *to);

/* Puts in the values of the const integers that are known. */
void fold_const_variables(Expr *expr);
/* Whether a condition would then be a constant. It stays as it is. */
bool is_constant_test(Arena *arena, const Expr *test, bool *holds);

/* Leaves out empty statements, variables that nothing names, and braces that end no scope. */
void tidy_blocks(Arena *arena, Stmt *code);

/* Leaves a plain block in place of each directive of that kind. */
void drop_directives(Arena *arena, Stmt *code, DirectiveKind kind);
