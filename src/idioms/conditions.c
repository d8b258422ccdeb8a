/* Conditions as trees of `!`, `&&` and `||`, whose other parts are leaves. */
#include "idioms/rewriter.h"
#include "ir/values.h"

Expr *condition_core(const Expr *condition) {
    while (condition->kind == EXPR_CONVERT && condition->type->kind == TYPE_BOOL)
        condition = condition->convert.operand;
    return value_core(condition);
}

static bool is_negation(const Expr *expr) {
    return expr->kind == EXPR_UNARY && expr->unary.op == UNARY_NOT;
}

static bool is_junction(const Expr *expr) {
    return expr->kind == EXPR_BINARY && binary_op_is_logical(expr->binary.op);
}

Expr *find_leaf(const Expr *condition, ExprTest *test, const void *context) {
    Expr *core = condition_core(condition);
    if (is_negation(core))
        return find_leaf(core->unary.operand, test, context);
    if (!is_junction(core))
        return test(core, context) ? core : NULL;
    Expr *found = find_leaf(core->binary.left, test, context);
    return found ? found : find_leaf(core->binary.right, test, context);
}

static bool is_this(const Expr *expr, const void *leaf) { return expr == leaf; }

Expr *part_before(const Expr *condition, const Expr *leaf) {
    const Expr *core = condition_core(condition);
    if (core == leaf)
        return NULL;
    if (is_negation(core))
        return part_before(core->unary.operand, leaf);
    return find_leaf(core->binary.left, is_this, leaf) ? part_before(core->binary.left, leaf)
                                                       : condition_core(core->binary.left);
}

bool is_decided(const Expr *condition, bool *holds) {
    *holds = condition->kind == EXPR_INTEGER && condition->number.integer != 0;
    return condition->kind == EXPR_INTEGER;
}

Expr *assuming(Arena *arena, const Expr *condition, const Expr *part, bool holds) {
    const Expr *core = condition_core(condition);
    bool value;
    if (expr_equal(core, part))
        return expr_integer(arena, &type_int, holds, core->place);
    if (is_negation(core)) {
        Expr *operand = assuming(arena, core->unary.operand, part, holds);
        return is_decided(operand, &value) ? expr_integer(arena, &type_int, !value, core->place)
                                           : expr_not(arena, operand);
    }
    if (!is_junction(core))
        return expr_clone(arena, core);
    Expr *left = assuming(arena, core->binary.left, part, holds),
         *right = assuming(arena, core->binary.right, part, holds);
    const bool deciding = core->binary.op == BINARY_OR;
    if (is_decided(left, &value))
        return value == deciding ? left : right;
    if (is_decided(right, &value))
        return value == deciding ? right : left;
    return expr_binary(arena, core->binary.op, &type_int, left, right);
}
