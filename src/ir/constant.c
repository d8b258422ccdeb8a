/* Folds integer constant expressions. */
#include "ir/expr.h"

#include <limits.h>

int64_t integer_wrapped(const Type *type, uint64_t bits) {
    if (type->kind == TYPE_BOOL)
        return bits != 0;
    if (type->size <= 0 || type->size >= (int64_t)sizeof bits)
        return (int64_t)bits;
    uint64_t sign = UINT64_C(1) << ((type->size * CHAR_BIT) - 1);
    bits &= (2 * sign) - 1;
    return (int64_t)(type->is_signed ? (bits ^ sign) - sign : bits);
}

static bool fold_unary(const Expr *expr, uint64_t *bits) {
    int64_t operand = 0;
    if (!expr_constant(expr->unary.operand, &operand))
        return false;
    switch (expr->unary.op) {
    case UNARY_PLUS: *bits = (uint64_t)operand; return true;
    case UNARY_NEGATE: *bits = -(uint64_t)operand; return true;
    case UNARY_NOT: *bits = !operand; return true;
    case UNARY_COMPLEMENT: *bits = ~(uint64_t)operand; return true;
    default: return false;
    }
}

static bool fold_division(const Expr *expr, int64_t left, int64_t right, uint64_t *bits) {
    bool wants_quotient = expr->binary.op == BINARY_DIVIDE;
    if (right == 0 || (expr->type->is_signed && left == INT64_MIN && right == -1))
        return false;
    if (expr->type->is_signed)
        *bits = (uint64_t)(wants_quotient ? left / right : left % right);
    else
        *bits =
            wants_quotient ? (uint64_t)left / (uint64_t)right : (uint64_t)left % (uint64_t)right;
    return true;
}

static bool fold_shift(const Expr *expr, int64_t left, int64_t right, uint64_t *bits) {
    if (right < 0 || right >= expr->type->size * CHAR_BIT)
        return false;
    if (expr->binary.op == BINARY_SHIFT_LEFT)
        *bits = (uint64_t)left << right;
    else
        *bits = expr->type->is_signed ? (uint64_t)(left >> right) : (uint64_t)left >> right;
    return true;
}

static bool fold_binary(const Expr *expr, uint64_t *bits) {
    int64_t left = 0;
    int64_t right = 0;
    if (!expr_constant(expr->binary.left, &left) || !expr_constant(expr->binary.right, &right))
        return false;
    uint64_t a = (uint64_t)left;
    uint64_t b = (uint64_t)right;
    bool is_less = expr->binary.left->type->is_signed ? left < right : a < b;
    switch (expr->binary.op) {
    case BINARY_NONE:
    case BINARY_COMMA: return false;
    case BINARY_DIVIDE:
    case BINARY_REMAINDER: return fold_division(expr, left, right, bits);
    case BINARY_SHIFT_LEFT:
    case BINARY_SHIFT_RIGHT: return fold_shift(expr, left, right, bits);
    case BINARY_MULTIPLY: *bits = a * b; break;
    case BINARY_ADD: *bits = a + b; break;
    case BINARY_SUBTRACT: *bits = a - b; break;
    case BINARY_LESS: *bits = is_less; break;
    case BINARY_GREATER: *bits = !is_less && a != b; break;
    case BINARY_LESS_EQUAL: *bits = is_less || a == b; break;
    case BINARY_GREATER_EQUAL: *bits = !is_less; break;
    case BINARY_EQUAL: *bits = a == b; break;
    case BINARY_NOT_EQUAL: *bits = a != b; break;
    case BINARY_BIT_AND: *bits = a & b; break;
    case BINARY_BIT_XOR: *bits = a ^ b; break;
    case BINARY_BIT_OR: *bits = a | b; break;
    case BINARY_AND: *bits = a && b; break;
    case BINARY_OR: *bits = a || b; break;
    }
    return true;
}

static bool fold_operand(const Expr *operand, uint64_t *bits) {
    int64_t value = 0;
    bool is_constant = expr_constant(operand, &value);
    *bits = (uint64_t)value;
    return is_constant;
}

static bool fold(const Expr *expr, uint64_t *bits) {
    switch (expr->kind) {
    case EXPR_INTEGER: *bits = expr->number.integer; return true;
    case EXPR_UNARY: return fold_unary(expr, bits);
    case EXPR_BINARY: return fold_binary(expr, bits);
    case EXPR_CONVERT: return fold_operand(expr->convert.operand, bits);
    case EXPR_CONDITIONAL:
        if (!fold_operand(expr->conditional.condition, bits))
            return false;
        if (*bits == 0)
            return fold_operand(expr->conditional.otherwise, bits);
        return !expr->conditional.then || fold_operand(expr->conditional.then, bits);
    default: return false;
    }
}

bool expr_constant(const Expr *expr, int64_t *value) {
    uint64_t bits = 0;
    if (!type_is_integer(expr->type) || expr->type->size > (int64_t)sizeof bits ||
        !fold(expr, &bits))
        return false;
    *value = integer_wrapped(expr->type, bits);
    return true;
}

void expr_fold_symbol(Expr *expr) {
    const Symbol *symbol = expr->symbol;
    const Expr *value = symbol->known_value ? symbol->known_value : symbol->constant_initializer;
    int64_t number = 0;
    if (!value || !type_is_integer(symbol->type) || !expr_constant(value, &number))
        return;
    *expr = (Expr){EXPR_INTEGER,
                   value->type,
                   expr->place,
                   expr->span,
                   .constant_name = symbol->name,
                   .number.integer = (uint64_t)number};
}
