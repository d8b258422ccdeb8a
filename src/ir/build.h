/* Makes expressions as C would type them. Each takes over its operands. */
#pragma once

#include "ir/expr.h"

/* Of two numbers; or of a pointer and an integer, or two pointers. */
Expr *expr_arithmetic(Arena *arena, BinaryOp op, Expr *left, Expr *right);
/* A sum or product of longs, without a term or a factor that changes nothing. */
Expr *expr_long(Arena *arena, BinaryOp op, Expr *left, Expr *right);
Expr *expr_assignment(Arena *arena, Expr *target, Expr *value);
Expr *expr_choice(Arena *arena, Expr *condition, Expr *then, Expr *otherwise); /* of one type */
Expr *expr_both(Arena *arena, Expr *left, Expr *right); /* `left` may be NULL */
Expr *expr_not(Arena *arena, Expr *condition);
Expr *expr_cast(Arena *arena, const Type *type, Expr *operand); /* as if it were written */

/* The same node at a new address, so that the old one may be overwritten with what holds it. */
Expr *expr_moved(Arena *arena, const Expr *expr);
