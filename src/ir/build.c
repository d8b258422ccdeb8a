#include "ir/build.h"

Expr *expr_arithmetic(Arena *arena, BinaryOp op, Expr *left, Expr *right) {
    const bool compares = binary_op_compares(op);
    if (left->type->kind == TYPE_POINTER) {
        const Type *type = compares                            ? &type_int
                           : right->type->kind == TYPE_POINTER ? &type_long
                                                               : left->type;
        return expr_binary(arena, op, type, left, right);
    }
    const Type *type = type_common(left->type, right->type);
    return expr_binary(arena, op, compares ? &type_int : type, expr_convert(arena, type, left),
                       expr_convert(arena, type, right));
}

static bool is_number(const Expr *expr, int64_t number) {
    int64_t value;
    return expr_constant(expr, &value) && value == number;
}

Expr *expr_long(Arena *arena, BinaryOp op, Expr *left, Expr *right) {
    const bool scales = op == BINARY_MULTIPLY || op == BINARY_DIVIDE;
    left = expr_convert(arena, &type_long, left);
    right = expr_convert(arena, &type_long, right);
    if (is_number(right, scales))
        return left;
    if ((op == BINARY_ADD || op == BINARY_MULTIPLY) && is_number(left, scales))
        return right;
    return expr_binary(arena, op, &type_long, left, right);
}

Expr *expr_assignment(Arena *arena, Expr *target, Expr *value) {
    Expr *assignment = expr_new(arena, EXPR_ASSIGN, target->type, target->place);
    assignment->assign.target = target;
    assignment->assign.value = expr_convert(arena, target->type, value);
    return assignment;
}

Expr *expr_choice(Arena *arena, Expr *condition, Expr *then, Expr *otherwise) {
    Expr *choice = expr_new(arena, EXPR_CONDITIONAL, then->type, condition->place);
    choice->conditional.condition = condition;
    choice->conditional.then = then;
    choice->conditional.otherwise = otherwise;
    return choice;
}

Expr *expr_both(Arena *arena, Expr *left, Expr *right) {
    return left ? expr_binary(arena, BINARY_AND, &type_int, left, right) : right;
}

Expr *expr_not(Arena *arena, Expr *condition) {
    return expr_unary(arena, UNARY_NOT, &type_int, condition);
}

Expr *expr_cast(Arena *arena, const Type *type, Expr *operand) {
    Expr *cast = expr_convert(arena, type, operand);
    if (cast != operand)
        cast->convert.is_written = true;
    return cast;
}

Expr *expr_moved(Arena *arena, const Expr *expr) {
    Expr *moved = ARENA_NEW(arena, Expr);
    *moved = *expr;
    moved->in_parentheses = false;
    return moved;
}
