/* Making expressions, and asking about them. */
#pragma once

#include "ir/ir.h"

Symbol *symbol_new(Arena *arena, const char *name, const Type *type, Place place); /* a local */
bool symbol_is_static(const Symbol *symbol); /* of static storage duration, whatever its linkage */

Expr *expr_new(Arena *arena, ExprKind kind, const Type *type, Place place);
Expr *expr_integer(Arena *arena, const Type *type, int64_t value, Place place);
Expr *expr_string(Arena *arena, const char *text, Place place); /* decayed */
Expr *expr_symbol(Arena *arena, Symbol *symbol, Place place);
Expr *expr_unary(Arena *arena, UnaryOp op, const Type *type, Expr *operand);
Expr *expr_binary(Arena *arena, BinaryOp op, const Type *type, Expr *left, Expr *right);
Expr *expr_convert(Arena *arena, const Type *type,
                   Expr *operand); /* `operand` if it has the type */

/* Of a copy, so that the lvalue itself may be overwritten. */
Expr *expr_address_of(Arena *arena, const Expr *lvalue);

/* From the loosest binding to the tightest. */
typedef enum {
    PRECEDENCE_COMMA,
    PRECEDENCE_ASSIGNMENT,
    PRECEDENCE_CONDITIONAL,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_BIT_OR,
    PRECEDENCE_BIT_XOR,
    PRECEDENCE_BIT_AND,
    PRECEDENCE_EQUALITY,
    PRECEDENCE_RELATION,
    PRECEDENCE_SHIFT,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_PREFIX,
    PRECEDENCE_POSTFIX,
} Precedence;

const char *unary_op_spelling(UnaryOp op);
bool unary_op_increments(UnaryOp op);
bool unary_op_is_postfix(UnaryOp op);
const char *binary_op_spelling(BinaryOp op);
Precedence binary_op_precedence(BinaryOp op);
bool binary_op_compares(BinaryOp op);
bool binary_op_shifts(BinaryOp op);
bool binary_op_is_logical(BinaryOp op);   /* && or || */
BinaryOp binary_op_mirrored(BinaryOp op); /* the comparison with its operands swapped */

Expr *expr_without_conversions(const Expr *expr); /* the implicit ones */
Expr *expr_without_casts(const Expr *expr);       /* those, and the written ones */
/* The same for an expression and all its copies, so that what is known of one holds for them. */
static inline const Expr *expr_identity(const Expr *expr) {
    return expr->original ? expr->original : expr;
}

static inline const Symbol *symbol_identity(const Symbol *symbol) {
    return symbol->original ? symbol->original : symbol;
}

bool expr_equal(const Expr *a, const Expr *b);

/* The first part of an expression that passes the test, parents first; or NULL. */
typedef bool ExprTest(const Expr *expr, const void *context);
Expr *expr_find(const Expr *expr, ExprTest *test, const void *context);
Expr *expr_find_kind(const Expr *expr, ExprKind kind);
/* The same, for any expression in the statement, which may be NULL. */
Expr *stmt_find(const Stmt *stmt, ExprTest *test, const void *context);
bool may_divide_by_zero(const Expr *expr, const void *unused); /* an ExprTest */
bool expr_contains(const Expr *whole, const Expr *part);
bool expr_holds_copy(const Expr *whole, const Expr *original);
bool expr_mentions(const Expr *expr, const Symbol *symbol);
bool stmt_mentions(const Stmt *stmt, const Symbol *symbol);

bool expr_is_address(const Expr *expr);
bool expr_is_dereference(const Expr *expr);
bool expr_is_comma(const Expr *expr);
bool expr_is_bit_field(const Expr *expr);
bool expr_is_plain_store(const Expr *expr); /* `=` */
/* Whether a plain store reads `x = x OP e` or `x = e OP x`. */
bool expr_restates_target(const Expr *store);

/* The lvalue that an assignment, ++ or -- changes; NULL for any other expression. */
Expr *expr_written_lvalue(const Expr *expr);
bool expr_is_indirect(const Expr *expr); /* `*p` or `p[i]` */
/* The array whose decay this pointer is, or NULL. */
Expr *expr_decayed_array(const Expr *pointer);
/* The struct, array or complex number that an lvalue is directly part of, or NULL. */
Expr *expr_enclosing_lvalue(const Expr *lvalue);
/* Whether it is in a packed struct, where it may lack its natural alignment. */
bool expr_is_misaligned(const Expr *lvalue);
/* The variable that an lvalue is part of (`v`, `v.a[2].b`); NULL if a pointer leads to it. */
Symbol *expr_variable(const Expr *lvalue);
/* Folds an integer constant expression, with C's wrapping. */
bool expr_constant(const Expr *expr, int64_t *value);
/* Makes a use of a const integer variable a constant of that name, if its value is known. */
void expr_fold_symbol(Expr *expr);
int64_t integer_wrapped(const Type *type, uint64_t bits); /* as converting to `type` would */

/* As a C programmer would write it, for messages. */
const char *expr_describe(Arena *arena, const Expr *expr);
const char *expr_as_name(Arena *arena, const Expr *expr); /* p_grid_x for `p->grid.x` */
const char *symbol_describe(const Symbol *symbol);
