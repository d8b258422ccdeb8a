/* Decides which conversions need a cast. One is left out only where C++ would do the same. */
#include "emit/cxx/layout.h"
#include "emit/cxx/state.h"
#include "ir/expr.h"

#include <limits.h>
#include <math.h>

static bool is_real(const Type *type) {
    return type_is_integer(type) || type->kind == TYPE_FLOATING;
}

static bool is_implicit(const Expr *expr) {
    return expr->kind == EXPR_CONVERT && !expr->convert.is_written && !expr->constant_name;
}

static bool is_implicit_arithmetic(const Expr *expr) {
    return is_implicit(expr) && type_is_arithmetic(expr->type) &&
           type_is_arithmetic(expr->convert.operand->type);
}

/* The type that C++ gives it as an operand. */
static const Type *promoted_type(const Expr *expr) {
    if (expr_is_bit_field(expr) && expr->type->size <= type_int.size &&
        expr->member.field->bit_width < type_int.size * CHAR_BIT)
        return &type_int;
    return type_promoted(expr->type);
}

const Expr *without_promotion(const Expr *expr) {
    while (is_implicit_arithmetic(expr) &&
           type_same(expr->type, promoted_type(expr->convert.operand)))
        expr = expr->convert.operand;
    return expr;
}

const Expr *without_widening(const Expr *expr) {
    expr = without_promotion(expr);
    while (is_implicit_arithmetic(expr) && is_real(expr->type) &&
           type_holds_values_of(expr->type, expr->convert.operand->type))
        expr = without_promotion(expr->convert.operand);
    return expr;
}

const Expr *as_condition(const Expr *expr) {
    if (is_implicit(expr) && expr->type->kind == TYPE_BOOL)
        expr = expr->convert.operand;
    const Expr *array = expr_decayed_array(expr);
    return array ? array : without_widening(expr);
}

bool is_null_pointer(const Expr *expr) {
    if (expr->type->kind != TYPE_POINTER)
        return false;
    while (expr->kind == EXPR_CONVERT && expr->type->kind == TYPE_POINTER)
        expr = expr->convert.operand;
    return expr->kind == EXPR_INTEGER && expr->number.integer == 0;
}

/* Without the conversion to `type` that its context applies anyway. */
static const Expr *unconverted(const Expr *expr, const Type *type) {
    if (is_implicit_arithmetic(expr) && type_same(expr->type, type))
        expr = expr->convert.operand;
    if (type->kind == TYPE_COMPLEX && is_implicit_arithmetic(expr) &&
        type_same(expr->type, type->target) && is_real(expr->convert.operand->type))
        expr = expr->convert.operand;
    return without_promotion(expr);
}

static const Expr *with_cast(Printer *printer, const Expr *expr, const Type *type) {
    /* A real operand of a complex operation stays real, which signed zeros and infinities show. */
    if (type->kind == TYPE_COMPLEX && is_real(expr->type))
        type = type->target;
    Expr *cast = expr_new(printer->arena, EXPR_CONVERT, type, expr->place);
    cast->convert.operand = (Expr *)expr;
    return cast;
}

static bool meet_in(Operands operands, const Type *type) {
    return type_same(type_common(promoted_type(operands.left), promoted_type(operands.right)),
                     type);
}

Operands balance_operands(Printer *printer, Operands operands, const Type *type) {
    Operands bare = {unconverted(operands.left, type), unconverted(operands.right, type)};
    if (!meet_in(bare, type) && !type_same(promoted_type(bare.left), type))
        bare.left = with_cast(printer, bare.left, type);
    if (!meet_in(bare, type))
        bare.right = with_cast(printer, bare.right, type);
    return bare;
}

/* Arms of one type are not promoted in C++, and complex ones are not converted at all. */
Operands balance_arms(Printer *printer, Operands arms, const Type *type) {
    if (!is_real(type))
        return arms;
    Operands bare = balance_operands(printer, arms, type);
    if (expr_is_bit_field(bare.left) && !type_same(bare.left->type, type))
        bare.left = with_cast(printer, bare.left, type);
    if (expr_is_bit_field(bare.right) && !type_same(bare.right->type, type))
        bare.right = with_cast(printer, bare.right, type);
    return bare;
}

static bool may_be_negative(const Expr *expr) {
    int64_t value = 0;
    return expr->type->is_signed && !(expr_constant(expr, &value) && value >= 0);
}

/* A signed operand that is compared as unsigned keeps its cast, for the reader's sake. */
Operands balance_comparison(Printer *printer, const Expr *comparison) {
    Operands operands = {comparison->binary.left, comparison->binary.right};
    const Type *type = type_common(operands.left->type, operands.right->type);
    operands = balance_operands(printer, operands, type);
    if (type->kind == TYPE_INTEGER && !type->is_signed) {
        if (may_be_negative(operands.left))
            operands.left = with_cast(printer, operands.left, type);
        if (may_be_negative(operands.right))
            operands.right = with_cast(printer, operands.right, type);
    }
    return operands;
}

static bool is_plain_integer(const Expr *expr) {
    return expr->kind == EXPR_INTEGER && !expr->constant_name && !expr->number.origin &&
           !is_character_literal(expr) && expr->number.integer <= SHRT_MAX;
}

static Precedence write_cast(Printer *printer, Text *out, const Expr *operand, const Type *type) {
    write_cast_to(printer, out, type);
    bool changes_width = (type->kind == TYPE_POINTER) != (operand->type->kind == TYPE_POINTER) &&
                         type->kind != TYPE_BOOL && type->kind != TYPE_VOID &&
                         operand->type->kind != TYPE_ARRAY && type->size != operand->type->size;
    if (changes_width && !is_plain_integer(operand))
        text_append(out, "(intptr_t)");
    write_operand(printer, out, operand, PRECEDENCE_PREFIX);
    return PRECEDENCE_PREFIX;
}

static Precedence write_real_part(Printer *printer, Text *out, const Expr *operand,
                                  const Type *type) {
    bool needs_cast = !type_same(type, operand->type->target);
    if (needs_cast)
        write_cast_to(printer, out, type);
    write_operand(printer, out, operand, PRECEDENCE_POSTFIX);
    text_append(out, ".re");
    return needs_cast ? PRECEDENCE_PREFIX : PRECEDENCE_POSTFIX;
}

Precedence write_conversion(Printer *printer, Text *out, const Expr *operand, const Type *type) {
    const Type *from = operand->type;
    if (type->kind == TYPE_COMPLEX) {
        text_printf(out, "gpupp::to_complex<%s>(",
                    type->size == type_double.size ? "float" : "double");
        write_operand(printer, out, unconverted(operand, type->target), PRECEDENCE_ASSIGNMENT);
        text_append(out, ")");
        return PRECEDENCE_POSTFIX;
    }
    if (from->kind == TYPE_COMPLEX && is_real(type) && type->kind != TYPE_BOOL)
        return write_real_part(printer, out, operand, type);
    if (type->kind == TYPE_RECORD)
        return write_value(printer, out, operand);
    bool is_negation =
        operand->kind == EXPR_UNARY && operand->unary.op == UNARY_NEGATE && !operand->constant_name;
    int64_t value = 0;
    if (type->kind == TYPE_FLOATING && from->is_signed &&
        is_plain_integer(is_negation ? operand->unary.operand : operand) &&
        expr_constant(operand, &value)) {
        Expr number = {.kind = EXPR_FLOATING, .type = type, .number.floating = (double)value};
        return write_number(printer, out, &number);
    }
    if (is_plain_integer(operand) && type->kind == TYPE_INTEGER && type->size >= type_int.size)
        return write_integer_as(printer, out, (int64_t)operand->number.integer, type);
    if (type->kind == TYPE_POINTER && expr_decayed_array(operand))
        operand = expr_decayed_array(operand);
    return write_cast(printer, out, without_promotion(operand), type);
}

/* Whether C++ converts this pointer or array to `type` by itself. */
static bool pointer_converts(const Expr *expr, const Type *type) {
    if (expr->type->kind != TYPE_POINTER && expr->type->kind != TYPE_ARRAY)
        return false;
    const Type *from = expr->type->target;
    const Type *to = type->target;
    bool is_const =
        type_innermost(from)->is_const ||
        (expr->type->kind == TYPE_ARRAY && (expr->type->is_const || expr->kind == EXPR_STRING));
    if ((is_const && !type_innermost(to)->is_const) ||
        (type_innermost(from)->is_volatile && !type_innermost(to)->is_volatile))
        return false;
    if (expr->kind == EXPR_STRING && from->is_signed != type_char.is_signed)
        return false;
    return to->kind == TYPE_VOID || type_same(from, to);
}

static void write_assigned_pointer(Printer *printer, Text *out, const Expr *expr,
                                   const Type *type) {
    if (is_null_pointer(expr)) {
        text_append(out, "nullptr");
        return;
    }
    while (is_implicit(expr) && expr->convert.operand->type->kind == TYPE_POINTER)
        expr = expr->convert.operand;
    if (expr_decayed_array(expr))
        expr = expr_decayed_array(expr);
    if (pointer_converts(expr, type))
        write_operand(printer, out, expr, PRECEDENCE_ASSIGNMENT);
    else
        write_conversion(printer, out, expr, type);
}

/* Whether it is a floating literal, or a negated one. */
static bool is_floating_literal(const Expr *expr, double *value) {
    bool is_negated = expr->kind == EXPR_UNARY && expr->unary.op == UNARY_NEGATE;
    expr = is_negated ? expr->unary.operand : expr;
    if (expr->kind != EXPR_FLOATING || expr->type->kind != TYPE_FLOATING)
        return false;
    *value = is_negated ? -expr->number.floating : expr->number.floating;
    return true;
}

/* For nvcc a conversion that overflows or underflows is not a constant, so it is done here. */
static bool write_beyond_float(Printer *printer, Text *out, const Expr *expr, const Type *type) {
    double value = 0;
    if (!type_same(type, &type_float) || type_same(expr->type, type) ||
        !is_floating_literal(expr, &value) || value == 0 || isnormal((float)value))
        return false;
    write_number(printer, out,
                 &(Expr){.kind = EXPR_FLOATING, .type = type, .number.floating = (float)value});
    return true;
}

void write_assigned(Printer *printer, Text *out, const Expr *expr, const Type *type) {
    if (type->kind == TYPE_POINTER) {
        write_assigned_pointer(printer, out, expr, type);
        return;
    }
    const Expr *bare = unconverted(expr, type);
    if (write_beyond_float(printer, out, bare, type))
        return;
    if (bare->type->kind == type->kind || (is_real(bare->type) && is_real(type)))
        write_operand(printer, out, bare, PRECEDENCE_ASSIGNMENT);
    else
        write_conversion(printer, out, bare, type);
}

/* Whether it is a literal, or a negated one, that braces accept as a `type`. */
static bool literal_fits(const Expr *expr, const Type *type) {
    enum { EXACT_IN_FLOAT = 1 << 24 };
    int64_t value = 0;
    if (is_constexpr(expr) && expr_constant(expr, &value)) {
        if (value < 0 && !(expr->type->is_signed && type->is_signed))
            return false;
        if (type->kind == TYPE_FLOATING)
            return value >= -EXACT_IN_FLOAT && value <= EXACT_IN_FLOAT;
        return integer_wrapped(type, (uint64_t)value) == value;
    }
    double number = 0;
    return type->kind == TYPE_FLOATING && is_floating_literal(expr, &number);
}

void write_unnarrowed(Printer *printer, Text *out, const Expr *expr, const Type *type) {
    const Expr *bare = unconverted(expr, type);
    bool is_safe = !is_real(type) || !is_real(bare->type) || literal_fits(bare, type) ||
                   (bare->type->kind == type->kind && type_holds_values_of(type, bare->type));
    if (is_safe)
        write_assigned(printer, out, expr, type);
    else
        write_conversion(printer, out, bare, type);
}

/* Whether C++ may give it the type bool or char, where C says int. */
static bool may_be_narrower(const Expr *expr) {
    expr = without_promotion(expr);
    if (expr->type->size < type_int.size)
        return true;
    if (expr->constant_name && is_constexpr(expr))
        return false;
    switch (expr->kind) {
    case EXPR_INTEGER: return is_character_literal(expr);
    case EXPR_UNARY: return expr->unary.op == UNARY_NOT;
    case EXPR_BINARY:
        if (expr->binary.op == BINARY_COMMA)
            return may_be_narrower(expr->binary.right);
        return binary_op_compares(expr->binary.op) || binary_op_is_logical(expr->binary.op);
    case EXPR_CONDITIONAL: return may_be_narrower(expr->conditional.otherwise);
    default: return false;
    }
}

void write_exactly(Printer *printer, Text *out, const Expr *expr) {
    if (type_same(expr->type, &type_int) && expr->kind != EXPR_CONVERT && may_be_narrower(expr))
        write_cast(printer, out, expr, &type_int);
    else
        write_operand(printer, out, expr, PRECEDENCE_ASSIGNMENT);
}
