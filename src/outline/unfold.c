#include "outline/unfold.h"

#include "facts/update.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "ir/values.h"
#include "outline/helpers.h"

static bool is_leaf(const Expr *expr) {
    return expr->kind == EXPR_SYMBOL || expr->kind == EXPR_INTEGER || expr->kind == EXPR_FLOATING;
}

static Stmt *unfolded_operator(Arena *arena, Expr *expr) {
    if (expr->kind == EXPR_CONVERT)
        return stmt_of_expr(arena, expr->convert.operand);
    if (expr->kind == EXPR_STATEMENTS)
        return expr->statements;
    if (expr->kind == EXPR_CONDITIONAL && expr->conditional.then)
        return stmt_if(arena, expr->conditional.condition,
                       stmt_of_expr(arena, expr->conditional.then),
                       is_leaf(expr_without_casts(expr->conditional.otherwise))
                           ? NULL
                           : stmt_of_expr(arena, expr->conditional.otherwise));
    if (expr->kind != EXPR_BINARY)
        return NULL;
    Expr *left = expr->binary.left;
    Stmt *right = stmt_of_expr(arena, expr->binary.right);
    switch (expr->binary.op) {
    case BINARY_COMMA: return stmt_block(arena, stmt_of_expr(arena, left), right);
    case BINARY_AND: return stmt_if(arena, left, right, NULL);
    case BINARY_OR:
        return stmt_if(arena, expr_unary(arena, UNARY_NOT, &type_int, left), right, NULL);
    default: return NULL;
    }
}

/* `x = VALUE`, where the value mentions x. */
typedef struct {
    Arena *arena;
    Calls *calls;
    Expr *target;
    Expr *value; /* with its conversions */
    Expr *top;   /* without them */
} Assignment;

static Stmt *assigning_instead(const Assignment *assignment, Expr *top) {
    Arena *arena = assignment->arena;
    Expr *value = converted_like(arena, assignment->value, top);
    if (expr_equal(expr_without_casts(value), assignment->target) && value_survives(value))
        return NULL;
    return stmt_assigning(arena, expr_clone(arena, assignment->target), value);
}

static Stmt *unfolded_guard(const Assignment *assignment) {
    Arena *arena = assignment->arena;
    const Expr *top = assignment->top;
    if (top->kind != EXPR_CONDITIONAL || !top->conditional.then ||
        expr_contains(top->conditional.condition, assignment->target))
        return NULL;
    Expr *condition = top->conditional.condition;
    Stmt *then = assigning_instead(assignment, top->conditional.then);
    Stmt *otherwise = assigning_instead(assignment, top->conditional.otherwise);
    if (!then && otherwise)
        return stmt_if(arena, expr_unary(arena, UNARY_NOT, &type_int, condition), otherwise, NULL);
    return then ? stmt_if(arena, condition, then, otherwise) : NULL;
}

/* The operand of a selection that is itself a selection from the target. */
static Expr *inner_selection(const Assignment *assignment) {
    const Expr *top = assignment->top;
    Expr *operands[2] = {NULL, NULL};
    if (is_fmin_or_fmax(top)) {
        operands[0] = top->call.arguments.items[0];
        operands[1] = top->call.arguments.items[1];
    } else if (top->kind == EXPR_CONDITIONAL && top->conditional.then) {
        operands[0] = top->conditional.then;
        operands[1] = top->conditional.otherwise;
    }
    for (size_t i = 0; i < COUNT_OF(operands) && operands[i]; i++) {
        Expr *inner = value_core(operands[i]);
        if ((inner->kind == EXPR_CONDITIONAL || inner->kind == EXPR_CALL ||
             inner->kind == EXPR_STATEMENTS) &&
            expr_contains(inner, assignment->target) &&
            !expr_contains(operands[1 - i], assignment->target))
            return inner;
    }
    return NULL;
}

static Stmt *unfolded_nest(const Assignment *assignment) {
    Arena *arena = assignment->arena;
    Expr *target = assignment->target;
    Expr *inner = inner_selection(assignment);
    if (!inner || !expr_is_pure(assignment->calls, assignment->value))
        return NULL;
    /* Rounding an inner result cannot change which value an fmin ends with. */
    if (!value_fits(inner, target->type) &&
        !(is_fmin_or_fmax(assignment->top) && target->type->kind == TYPE_FLOATING))
        return NULL;
    Expr *marker =
        expr_symbol(arena, symbol_new(arena, "", inner->type, inner->place), inner->place);
    Expr *outer = expr_clone(arena, assignment->value);
    replace_all(arena, NULL, outer, inner, marker);
    if (expr_contains(outer, target) ||
        (assignment->top->kind == EXPR_CONDITIONAL &&
         !expr_contains(assignment->top->conditional.condition, inner)))
        return NULL;
    replace_all(arena, NULL, outer, marker, expr_convert(arena, inner->type, target));
    return stmt_block(arena, stmt_assigning(arena, expr_clone(arena, target), inner),
                      stmt_assigning(arena, target, outer));
}

/* Gives `name` its value in `result`: in place if that holds the target, else by a variable. */
static void bind(const Assignment *assignment, Stmt *block, Expr *result, Symbol *name,
                 Expr *value) {
    Arena *arena = assignment->arena;
    if (!expr_contains(value, assignment->target) && !is_leaf(value_core(value))) {
        Symbol *variable = symbol_new(arena, name->name, name->type, value->place);
        VEC_PUSH(arena, block->block, stmt_declaring(arena, variable, value));
        value = expr_symbol(arena, variable, value->place);
    }
    replace_all(arena, NULL, result, expr_symbol(arena, name, value->place), value);
}

static bool can_bind(const Assignment *assignment, const Symbol *name, Expr *value) {
    return value && type_is_arithmetic(name->type) && !name->is_address_taken &&
           expr_is_pure(assignment->calls, value);
}

static Stmt *finished(const Assignment *assignment, Stmt *block, Expr *result) {
    Stmt *store = assigning_instead(assignment, result);
    if (!store)
        return NULL;
    VEC_PUSH(assignment->arena, block->block, store);
    return block->block.count == 1 ? store : block;
}

static Stmt *unfolded_helper(const Assignment *assignment) {
    Arena *arena = assignment->arena;
    const Expr *call = assignment->top;
    Expr *result = helper_result(arena, assignment->calls, call);
    if (!result)
        return NULL;
    const Function *helper = call->call.function;
    Stmt *block = stmt_new(arena, STMT_BLOCK, call->place);
    for (size_t i = 0; i < helper->parameters.count; i++) {
        if (!can_bind(assignment, helper->parameters.items[i], call->call.arguments.items[i]))
            return NULL;
        bind(assignment, block, result, helper->parameters.items[i], call->call.arguments.items[i]);
    }
    return finished(assignment, block, result);
}

/* `({ T a = x; T b = e; a > b ? a : b; })` */
static Stmt *unfolded_macro(const Assignment *assignment) {
    Arena *arena = assignment->arena;
    if (assignment->top->kind != EXPR_STATEMENTS)
        return NULL;
    const StmtVec *stmts = &assignment->top->statements->block;
    const Stmt *last = stmts->count > 0 ? stmts->items[stmts->count - 1] : NULL;
    if (!last || last->kind != STMT_EXPRESSION ||
        expr_find_kind(last->expression, EXPR_STATEMENTS) ||
        !expr_is_pure(assignment->calls, last->expression))
        return NULL;
    Expr *result = expr_clone(arena, last->expression);
    Stmt *block = stmt_new(arena, STMT_BLOCK, assignment->top->place);
    for (size_t i = 0; i + 1 < stmts->count; i++) {
        Stmt *stmt = stmts->items[i];
        if (stmt->kind != STMT_DECLARE)
            return NULL;
        Symbol *name = stmt->declare.symbol;
        Expr *value = stmt->declare.initializer;
        if (!expr_contains(value, assignment->target)) {
            VEC_PUSH(arena, block->block, stmt);
            continue;
        }
        for (size_t later = i + 1; later + 1 < stmts->count; later++)
            if (stmts->items[later]->kind != STMT_DECLARE ||
                expr_mentions(stmts->items[later]->declare.initializer, name))
                return NULL;
        if (!can_bind(assignment, name, value))
            return NULL;
        bind(assignment, block, result, name, value);
    }
    return finished(assignment, block, result);
}

static Stmt *unfolded_assignment(Arena *arena, Calls *calls, Expr *expr) {
    if (expr->assign.op != BINARY_NONE || !expr_is_pure(calls, expr->assign.target) ||
        !expr_contains(expr->assign.value, expr->assign.target))
        return NULL;
    const Assignment assignment = {arena, calls, expr->assign.target, expr->assign.value,
                                   expr_without_casts(expr->assign.value)};
    Stmt *(*const steps[])(const Assignment *) = {unfolded_guard, unfolded_helper, unfolded_macro,
                                                  unfolded_nest};
    Stmt *unfolded = NULL;
    for (size_t i = 0; i < COUNT_OF(steps) && !unfolded; i++)
        unfolded = steps[i](&assignment);
    return unfolded;
}

bool unfold_statement(Arena *arena, Calls *calls, Stmt *stmt) {
    Expr *expr = stmt->expression;
    const Stmt *unfolded = expr->kind == EXPR_ASSIGN ? unfolded_assignment(arena, calls, expr)
                                                     : unfolded_operator(arena, expr);
    if (unfolded)
        stmt_replace(arena, stmt, unfolded);
    return unfolded != NULL;
}

bool unfold_condition(Arena *arena, Calls *calls, Stmt *stmt) {
    const Expr *test = stmt->branch.condition;
    if (test->kind != EXPR_BINARY || !binary_op_compares(test->binary.op))
        return false;
    Expr *sides[] = {expr_without_casts(test->binary.left), expr_without_casts(test->binary.right)};
    const size_t side = expr_is_plain_store(sides[1]);
    Expr *store = sides[side];
    if (!expr_is_plain_store(store) || store->assign.target->kind != EXPR_SYMBOL ||
        !expr_is_pure(calls, sides[1 - side]))
        return false;
    Stmt *first = stmt_of_expr(arena, expr_clone(arena, store));
    *store = *expr_clone(arena, store->assign.target);
    Stmt *rest = stmt_if(arena, stmt->branch.condition, stmt->branch.then, stmt->branch.otherwise);
    stmt_replace(arena, stmt, stmt_block(arena, first, rest));
    return true;
}

/* Reads `if (c) at = i;` or `at = c ? i : at;` as the first of these. */
static Stmt *conditional_store(Arena *arena, Calls *calls, Stmt *stmt) {
    if (stmt->kind == STMT_EXPRESSION && expr_is_plain_store(stmt->expression)) {
        Expr *store = stmt->expression;
        stmt = unfolded_guard(&(Assignment){arena, calls, store->assign.target, store->assign.value,
                                            expr_without_casts(store->assign.value)});
    }
    return stmt && stmt->kind == STMT_IF && !stmt->branch.otherwise ? stmt : NULL;
}

bool join_index_update(Arena *arena, Calls *calls, Stmt *first, Stmt *second) {
    Update alone;
    Update joined;
    const Stmt *index = conditional_store(arena, calls, first);
    if (!index || !update_read(arena, calls, second, &alone) || alone.index || alone.fault ||
        (alone.op != ATOMIC_MIN && alone.op != ATOMIC_MAX))
        return false;
    Stmt *store = stmt_assigning(arena, alone.target, expr_clone(arena, alone.value));
    Stmt *both =
        stmt_if(arena, index->branch.condition, stmt_block(arena, index->branch.then, store), NULL);
    if (!update_read(arena, calls, both, &joined) || !joined.index || joined.op != alone.op ||
        joined.target != alone.target || !expr_equal(joined.guard, alone.guard) ||
        joined.nan_restarts != alone.nan_restarts ||
        (joined.ties != alone.ties && !type_is_integer(alone.value->type)))
        return false;
    stmt_replace(arena, first, both);
    stmt_replace(arena, second, stmt_new(arena, STMT_EMPTY, second->place));
    return true;
}
