#include "check/bit_fields.h"

#include "ir/expr.h"

enum { INT_BITS = 32, LONG_BITS = 64 };

/* The wide bit-field whose type GCC gives to the expression. */
static const Expr *typed_by(const Expr *expr) {
    expr = expr_without_conversions(expr);
    if (expr_is_bit_field(expr)) {
        int width = expr->member.field->bit_width;
        return !expr->type->is_signed && width > INT_BITS && width < LONG_BITS ? expr : NULL;
    }
    if (expr->type->kind != TYPE_INTEGER || expr->type->size != type_long.size)
        return NULL;
    if (expr->kind == EXPR_UNARY && expr->unary.op <= UNARY_COMPLEMENT)
        return typed_by(expr->unary.operand);
    if (expr->kind != EXPR_BINARY)
        return NULL;
    const Expr *left = typed_by(expr->binary.left);
    if (binary_op_shifts(expr->binary.op))
        return left;
    const Expr *right = typed_by(expr->binary.right);
    const Expr *other = expr_without_conversions(left ? expr->binary.right : expr->binary.left);
    if (!(left && right) && other->type->size >= type_long.size && !expr_is_bit_field(other))
        return NULL;
    return left ? left : right;
}

const Expr *wrapping_bit_field(const Expr *operation) {
    BinaryOp op = operation->kind == EXPR_BINARY ? operation->binary.op : BINARY_NONE;
    bool may_wrap =
        operation->kind == EXPR_UNARY
            ? operation->unary.op == UNARY_NEGATE || operation->unary.op == UNARY_COMPLEMENT
            : op == BINARY_ADD || op == BINARY_SUBTRACT || op == BINARY_MULTIPLY ||
                  op == BINARY_SHIFT_LEFT;
    return may_wrap ? typed_by(operation) : NULL;
}

const Expr *value_cut_to_bit_field(const Expr *assignment) {
    const Expr *target = assignment->assign.target;
    const Expr *value = expr_without_conversions(assignment->assign.value);
    const Expr *field = wrapping_bit_field(value);
    bool is_cut = field && assignment->assign.op == BINARY_NONE && expr_is_bit_field(target) &&
                  target->member.field->bit_width <= field->member.field->bit_width;
    return is_cut ? value : NULL;
}
