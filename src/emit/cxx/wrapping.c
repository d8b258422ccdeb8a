/* Signed arithmetic under -fwrapv. nvcc has no such flag, so it is done in the unsigned type. */
#include "emit/cxx/state.h"

#include <limits.h>

static bool may_overflow(BinaryOp op, const Type *type) {
    return (op == BINARY_ADD || op == BINARY_SUBTRACT || op == BINARY_MULTIPLY) && type &&
           type->kind == TYPE_INTEGER && type->is_signed && type->size >= type_int.size;
}

static bool is_step(const Expr *expr) {
    return expr->kind == EXPR_UNARY && expr_written_lvalue(expr);
}

bool must_wrap(const Printer *printer, const Expr *expr) {
    int64_t constant;
    if (!calls_dialect(printer->calls).wraps)
        return false;
    if (expr->kind == EXPR_ASSIGN)
        return may_overflow(expr->assign.op, expr->assign.computed_as);
    if (is_step(expr)) {
        const Expr *target = expr->unary.operand;
        return may_overflow(BINARY_ADD, expr->type) &&
               !(expr_is_bit_field(target) &&
                 target->member.field->bit_width < expr->type->size * CHAR_BIT);
    }
    if (expr->kind == EXPR_UNARY)
        return expr->unary.op == UNARY_NEGATE && may_overflow(BINARY_SUBTRACT, expr->type) &&
               !(expr_constant(expr->unary.operand, &constant) && constant >= 0);
    return expr->kind == EXPR_BINARY && may_overflow(expr->binary.op, expr->type) &&
           expr->binary.left->type->kind != TYPE_POINTER;
}

static const Type *unsigned_twin(const Type *type) {
    static const Type widest = {
        .kind = TYPE_INTEGER, .size = 16, .align = 16, .spelling = "unsigned __int128"};
    if (type->size == type_int.size)
        return &type_unsigned;
    return type->size == type_long.size ? &type_unsigned_long : &widest;
}

static Expr *converted(Arena *arena, const Type *type, const Expr *operand, bool is_written) {
    Expr *cast = expr_new(arena, EXPR_CONVERT, type, operand->place);
    cast->convert.operand = (Expr *)operand;
    cast->convert.is_written = is_written;
    return cast;
}

/* A whole chain of operators gets one cast back, at its end. */
static Expr *as_unsigned(Printer *printer, const Expr *expr, const Type *twin) {
    Arena *arena = printer->arena;
    if (!must_wrap(printer, expr) || expr_written_lvalue(expr) || expr->constant_name ||
        expr->type->size != twin->size)
        return converted(arena, twin, expr, false);
    Expr *twin_expr =
        expr->kind == EXPR_UNARY
            ? expr_unary(arena, UNARY_NEGATE, twin, as_unsigned(printer, expr->unary.operand, twin))
            : expr_binary(arena, expr->binary.op, twin,
                          as_unsigned(printer, expr->binary.left, twin),
                          as_unsigned(printer, expr->binary.right, twin));
    twin_expr->in_parentheses = expr->in_parentheses;
    return twin_expr;
}

static Expr *unsigned_update(Printer *printer, const Expr *expr) {
    Arena *arena = printer->arena;
    const Type *twin = unsigned_twin(is_step(expr) ? expr->type : expr->assign.computed_as);
    Expr *update = expr_new(arena, EXPR_ASSIGN, expr->type, expr->place);
    update->assign.target = expr_written_lvalue(expr);
    update->assign.computed_as = twin;
    if (is_step(expr)) {
        update->assign.op = unary_op_increments(expr->unary.op) ? BINARY_ADD : BINARY_SUBTRACT;
        update->assign.value =
            converted(arena, twin, expr_integer(arena, &type_int, 1, expr->place), true);
    } else {
        update->assign.op = expr->assign.op;
        Expr *value = as_unsigned(printer, expr->assign.value, twin);
        if (value->kind == EXPR_CONVERT)
            value->convert.is_written = true;
        update->assign.value = value;
    }
    return update;
}

Precedence write_wrapping(Printer *printer, Text *out, const Expr *expr, bool is_discarded) {
    Arena *arena = printer->arena;
    const Type *type = type_unqualified(arena, expr->type);
    if (!expr_written_lvalue(expr)) {
        Expr bare = *expr;
        bare.constant_name = NULL;
        return write_conversion(printer, out, as_unsigned(printer, &bare, unsigned_twin(type)),
                                type);
    }
    Expr *update = unsigned_update(printer, expr);
    if (is_discarded || !is_step(expr) || !unary_op_is_postfix(expr->unary.op))
        return write_assignment(printer, out, update);
    const Type *twin = update->assign.computed_as;
    const BinaryOp back = update->assign.op == BINARY_ADD ? BINARY_SUBTRACT : BINARY_ADD;
    return write_conversion(
        printer, out,
        expr_binary(arena, back, twin, converted(arena, twin, update, false), update->assign.value),
        type);
}
