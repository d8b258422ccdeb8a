#include "idioms/splitter.h"
#include "outline/helpers.h"
#include "outline/unfold.h"

static Expr *lone_store(Stmt *stmt) {
    stmt = stmt ? sole_statement(stmt) : NULL;
    return stmt && stmt->kind == STMT_EXPRESSION && expr_is_plain_store(stmt->expression) &&
                   stmt->expression->assign.target->kind == EXPR_SYMBOL
               ? stmt->expression
               : NULL;
}

Stmt *as_assignment(Arena *arena, Stmt *choice) {
    const Expr *then = lone_store(choice->branch.then),
               *otherwise = lone_store(choice->branch.otherwise);
    Expr *target = then ? then->assign.target : otherwise ? otherwise->assign.target : NULL;
    if (!target || (!then && choice->branch.then->kind != STMT_EMPTY) ||
        (!otherwise && choice->branch.otherwise) ||
        (then && otherwise && !expr_equal(target, otherwise->assign.target)))
        return NULL;
    Expr *value = expr_choice(arena, choice->branch.condition, then ? then->assign.value : target,
                              otherwise ? otherwise->assign.value : target);
    return stmt_clone(arena, stmt_assigning(arena, target, value));
}

static void spell_out_update(Arena *arena, Expr *expr) {
    Expr *target = expr_written_lvalue(expr);
    if (!target || target->kind != EXPR_SYMBOL || expr_is_plain_store(expr) ||
        !type_is_arithmetic(target->type))
        return;
    const bool is_step = expr->kind == EXPR_UNARY;
    const BinaryOp op = !is_step                              ? expr->assign.op
                        : unary_op_increments(expr->unary.op) ? BINARY_ADD
                                                              : BINARY_SUBTRACT;
    const Type *type = is_step ? type_common(target->type, &type_int) : expr->assign.computed_as;
    Expr *operand = is_step ? expr_integer(arena, &type_int, 1, expr->place) : expr->assign.value;
    operand = binary_op_shifts(op) || type->kind == TYPE_COMPLEX
                  ? operand
                  : expr_convert(arena, type, operand);
    *expr = *expr_assignment(arena, target,
                             expr_binary(arena, op, type,
                                         expr_convert(arena, type, expr_clone(arena, target)),
                                         operand));
}

static bool write_out_helper(Expr *expr, void *context) {
    enum { HEAVIEST_ARGUMENT = 40 };
    const Rewriter *rewriter = context;
    Arena *arena = rewriter->arena;
    Expr *result = helper_result(arena, rewriter->calls, expr);
    for (size_t i = 0; result && i < expr->call.arguments.count; i++)
        if (!expr_is_pure(rewriter->calls, expr->call.arguments.items[i]) ||
            expr_effects(rewriter->calls, expr->call.arguments.items[i]).weight > HEAVIEST_ARGUMENT)
            result = NULL;
    for (size_t i = 0; result && i < expr->call.arguments.count; i++)
        replace_symbol(rewriter, NULL, result, expr->call.function->parameters.items[i],
                       expr->call.arguments.items[i]);
    if (!result)
        return true;
    const Uses uses = uses_of(arena, NULL, NULL, result);
    Map same = {0};
    VEC_EACH (symbol, uses.symbols)
        map_put(arena, &same, *symbol, *symbol);
    *expr =
        *stmt_instance(arena, stmt_of_expr(arena, result), rewriter->nest->function, same, false)
             ->expression;
    return true;
}

static bool is_inner_store(const Expr *expr, const void *root) {
    return expr != root && expr_written_lvalue(expr) &&
           expr_written_lvalue(expr)->kind == EXPR_SYMBOL;
}

/* Makes `t = n++` read `t = n; n++;`, and `t = (s += x)` read `s += x; t = s;`. */
static bool split_inner_store(Arena *arena, Stmt *stmt) {
    Expr *value = expr_is_plain_store(stmt->expression)
                      ? expr_without_casts(stmt->expression->assign.value)
                      : NULL;
    if (!value || !is_inner_store(value, stmt->expression))
        return false;
    Stmt *inner = stmt_of_expr(arena, expr_moved(arena, value));
    const bool is_late = value->kind == EXPR_UNARY && unary_op_is_postfix(value->unary.op);
    *value = *expr_clone(arena, expr_written_lvalue(value));
    Stmt *outer = stmt_of_expr(arena, stmt->expression);
    *stmt = *stmt_block(arena, is_late ? outer : inner, is_late ? inner : outer);
    return true;
}

static void split_declarations(const Rewriter *rewriter, Stmt *block) {
    Arena *arena = rewriter->arena;
    StmtVec out = {0};
    VEC_EACH (item, block->block) {
        Stmt *stmt = *item;
        Expr *value = stmt->kind == STMT_DECLARE ? stmt->declare.initializer : NULL;
        VEC_PUSH(arena, out, stmt);
        if (!value || value->kind == EXPR_INITIALIZER ||
            stmt->declare.symbol->type->kind == TYPE_ARRAY)
            continue;
        stmt->declare.initializer = NULL;
        VEC_PUSH(arena, out, assigning(rewriter, stmt->declare.symbol, value));
    }
    block->block = out;
}

static bool simplify(Stmt *stmt, void *context) {
    const Rewriter *rewriter = context;
    if (stmt->kind == STMT_IF)
        unfold_condition(rewriter->arena, rewriter->calls, stmt);
    if (stmt->kind == STMT_EXPRESSION && !split_inner_store(rewriter->arena, stmt)) {
        spell_out_update(rewriter->arena, stmt->expression);
        if (expr_find_kind(stmt->expression, EXPR_STATEMENTS))
            unfold_statement(rewriter->arena, rewriter->calls, stmt);
    }
    if (stmt->kind == STMT_BLOCK)
        split_declarations(rewriter, stmt);
    return true;
}

void simplify_assignments(const Rewriter *rewriter, Stmt *slice) {
    walk_stmt(&(Walker){simplify, write_out_helper, (void *)rewriter}, slice);
}
