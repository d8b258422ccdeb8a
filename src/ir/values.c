#include "ir/values.h"

#include "ir/expr.h"
#include "ir/library.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

/* Bounds of an integer. Doubles hold them exactly up to 2^53, and past that only size matters. */
typedef struct {
    double low, high;
} Interval;

enum { DEEPEST_OPERAND = 8 };

static Interval of_width(int64_t bits, bool is_signed) {
    double count = 1;
    while (bits-- > 0)
        count *= 2;
    return is_signed ? (Interval){-count / 2, (count / 2) - 1} : (Interval){0, count - 1};
}

static Interval of_type(const Type *type) {
    return of_width(type->kind == TYPE_BOOL ? 1 : type->size * CHAR_BIT, type->is_signed);
}

static bool lies_in(Interval inner, Interval outer) {
    return inner.low >= outer.low && inner.high <= outer.high;
}

static double smaller(double a, double b) { return a < b ? a : b; }
static double larger(double a, double b) { return a > b ? a : b; }
static double magnitude(Interval interval) { return larger(-interval.low, interval.high); }

static const Interval unbounded = {-INFINITY, INFINITY};

static Interval interval_of(const Expr *expr, int depth);

static Interval of_binary(const Expr *expr, int depth) {
    BinaryOp op = expr->binary.op;
    if (binary_op_compares(op) || binary_op_is_logical(op))
        return (Interval){0, 1};
    Interval a = interval_of(expr->binary.left, depth);
    Interval b = interval_of(expr->binary.right, depth);
    switch (op) {
    case BINARY_ADD: return (Interval){a.low + b.low, a.high + b.high};
    case BINARY_SUBTRACT: return (Interval){a.low - b.high, a.high - b.low};
    case BINARY_MULTIPLY:
        return a.low >= 0 && b.low >= 0 ? (Interval){0, a.high * b.high} : unbounded;
    case BINARY_DIVIDE:
        return b.low >= 1 ? (Interval){smaller(0, a.low / b.low), larger(0, a.high / b.low)}
                          : unbounded;
    case BINARY_REMAINDER: return (Interval){a.low < 0 ? 1 - magnitude(b) : 0, magnitude(b) - 1};
    case BINARY_SHIFT_RIGHT: return (Interval){smaller(0, a.low), larger(0, a.high)};
    case BINARY_BIT_AND:
        return (Interval){a.low < 0 && b.low < 0 ? -INFINITY : 0,
                          smaller(a.low < 0 ? INFINITY : a.high, b.low < 0 ? INFINITY : b.high)};
    default: return unbounded;
    }
}

bool is_library_call(const Expr *expr, const char *name, size_t arguments) {
    const LibraryFunction *library =
        expr->kind == EXPR_CALL ? library_function(expr->call.function) : NULL;
    return library && strcmp(library->name, name) == 0 && expr->call.arguments.count == arguments;
}

static Interval of_call(const Expr *call, int depth) {
    if (!is_library_call(call, "abs", 1))
        return unbounded;
    return (Interval){0, magnitude(interval_of(call->call.arguments.items[0], depth))};
}

static Interval before_wrapping(const Expr *expr, int depth) {
    switch (expr->kind) {
    case EXPR_INTEGER: {
        uint64_t bits = expr->number.integer;
        double value = expr->type->is_signed ? (double)(int64_t)bits : (double)bits;
        return (Interval){value, value};
    }
    case EXPR_CONVERT: return interval_of(expr->convert.operand, depth);
    case EXPR_BINARY: return of_binary(expr, depth);
    case EXPR_CALL: return of_call(expr, depth);
    case EXPR_UNARY: {
        if (expr->unary.op != UNARY_NEGATE)
            return expr->unary.op == UNARY_NOT ? (Interval){0, 1} : unbounded;
        Interval operand = interval_of(expr->unary.operand, depth);
        return (Interval){-operand.high, -operand.low};
    }
    case EXPR_CONDITIONAL: {
        Interval a =
            expr->conditional.then ? interval_of(expr->conditional.then, depth) : unbounded;
        Interval b = interval_of(expr->conditional.otherwise, depth);
        return (Interval){smaller(a.low, b.low), larger(a.high, b.high)};
    }
    case EXPR_MEMBER: {
        const Field *field = expr->member.field;
        return field->is_bit_field ? of_width(field->bit_width, field->type->is_signed) : unbounded;
    }
    default: return unbounded;
    }
}

static Interval interval_of(const Expr *expr, int depth) {
    if (!type_is_integer(expr->type))
        return unbounded;
    Interval all = of_type(expr->type);
    Interval exact = depth < DEEPEST_OPERAND ? before_wrapping(expr, depth + 1) : all;
    return lies_in(exact, all) ? exact : all;
}

bool value_fits(const Expr *expr, const Type *type) {
    if (type_holds_values_of(type, expr->type))
        return true;
    if (expr->kind == EXPR_CONVERT && type_holds_values_of(expr->type, expr->convert.operand->type))
        return value_fits(expr->convert.operand, type);
    if (expr->kind == EXPR_CONDITIONAL && expr->conditional.then)
        return value_fits(expr->conditional.then, type) &&
               value_fits(expr->conditional.otherwise, type);
    Interval interval = interval_of(expr, 0);
    if (type_is_integer(type))
        return lies_in(interval, of_type(type)) && lies_in(interval, of_width(DBL_MANT_DIG, true));
    return type_is_arithmetic(type) && lies_in(interval, of_width(FLT_MANT_DIG, true));
}

bool value_is_never_negative(const Expr *expr) { return interval_of(expr, 0).low >= 0; }

Expr *value_core(const Expr *expr) {
    while (expr->kind == EXPR_CONVERT && type_is_arithmetic(expr->type) &&
           value_fits(expr->convert.operand, expr->type))
        expr = expr->convert.operand;
    return (Expr *)expr;
}

bool value_survives(const Expr *expr) {
    const Type *own = expr_without_casts(expr)->type;
    for (; expr->kind == EXPR_CONVERT; expr = expr->convert.operand)
        if (!type_holds_values_of(expr->type, own) &&
            !(type_is_integer(own) && type_same(expr->type, &type_double)))
            return false;
    return true;
}

Expr *converted_like(Arena *arena, const Expr *model, Expr *value) {
    if (model->kind != EXPR_CONVERT)
        return value;
    Expr *converted = ARENA_NEW(arena, Expr);
    *converted = *model;
    converted->convert.operand = converted_like(arena, model->convert.operand, value);
    return converted;
}
