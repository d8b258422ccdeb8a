/* Recognises the updates of a minimum or a maximum. */
#include "facts/update.h"
#include "ir/expr.h"
#include "ir/values.h"

typedef struct {
    Expr *target, *value;
} Store;

/* One or two stores that happen if a condition holds. */
typedef struct {
    Arena *arena;
    Calls *calls;
    Expr *condition;
    bool is_negated;
    Store stores[2];
    size_t store_count;
    bool changes_kept_value; /* a `?:` converts the target even when it keeps it */
} Choice;

static bool is_fmin(const Expr *expr) {
    return is_library_call(expr, "fmin", 2) || is_library_call(expr, "fminf", 2);
}

bool is_fmin_or_fmax(const Expr *expr) {
    return is_fmin(expr) || is_library_call(expr, "fmax", 2) || is_library_call(expr, "fmaxf", 2);
}

static bool add_stores_of_expr(Choice *choice, Expr *expr) {
    if (expr_is_comma(expr))
        return add_stores_of_expr(choice, expr->binary.left) &&
               add_stores_of_expr(choice, expr->binary.right);
    if (!expr_is_plain_store(expr) || choice->store_count == COUNT_OF(choice->stores))
        return false;
    choice->stores[choice->store_count++] = (Store){expr->assign.target, expr->assign.value};
    return true;
}

static bool add_stores(Choice *choice, Stmt *stmt) {
    if (!stmt || stmt->kind == STMT_EMPTY)
        return true;
    if (stmt->kind != STMT_BLOCK)
        return stmt->kind == STMT_EXPRESSION && add_stores_of_expr(choice, stmt->expression);
    VEC_EACH (item, stmt->block)
        if (!add_stores(choice, *item))
            return false;
    return true;
}

static bool choice_of_if(Choice *choice, Stmt *stmt) {
    choice->condition = stmt->branch.condition;
    if (!add_stores(choice, stmt->branch.then))
        return false;
    size_t if_true = choice->store_count;
    choice->is_negated = if_true == 0;
    return add_stores(choice, stmt->branch.otherwise) && choice->store_count > 0 &&
           (if_true == 0 || if_true == choice->store_count);
}

static bool is_target(const Expr *expr, const Expr *target) {
    return expr_equal(expr_without_casts(expr), target);
}

static bool choice_of_assignment(Choice *choice, Expr *assignment) {
    Expr *target = assignment->assign.target;
    Expr *choose = expr_without_casts(assignment->assign.value);
    if (choose->kind != EXPR_CONDITIONAL || !choose->conditional.then)
        return false;
    choice->condition = choose->conditional.condition;
    choice->is_negated = is_target(choose->conditional.then, target);
    Expr *kept = choice->is_negated ? choose->conditional.then : choose->conditional.otherwise;
    Expr *taken = choice->is_negated ? choose->conditional.otherwise : choose->conditional.then;
    choice->stores[choice->store_count++] =
        (Store){target, converted_like(choice->arena, assignment->assign.value, taken)};
    choice->changes_kept_value =
        !value_survives(converted_like(choice->arena, assignment->assign.value, kept));
    return is_target(kept, target);
}

/* Without what does not change its truth, and without the negations, which it counts. */
static Expr *bare_condition(Expr *condition, bool *is_negated) {
    condition = value_core(condition);
    while (condition->kind == EXPR_UNARY && condition->unary.op == UNARY_NOT) {
        *is_negated = !*is_negated;
        condition = value_core(condition->unary.operand);
    }
    return condition;
}

/* Finds the comparison with the target among the conjuncts; the others become the guard. */
static void read_conjunct(const Choice *choice, Expr *conjunct, bool is_negated, Update *update,
                          Expr **own_side) {
    bool was_negated = is_negated;
    const Expr *bare = bare_condition(conjunct, &is_negated);
    BinaryOp op = bare->kind == EXPR_BINARY ? bare->binary.op : BINARY_NONE;
    if (op == (is_negated ? BINARY_OR : BINARY_AND)) {
        read_conjunct(choice, bare->binary.left, is_negated, update, own_side);
        read_conjunct(choice, bare->binary.right, is_negated, update, own_side);
        return;
    }
    bool orders = binary_op_compares(op) && op != BINARY_EQUAL && op != BINARY_NOT_EQUAL;
    bool is_left = orders && is_target(bare->binary.left, update->target);
    if (update->value || !(is_left || (orders && is_target(bare->binary.right, update->target)))) {
        if (was_negated)
            conjunct = expr_unary(choice->arena, UNARY_NOT, &type_int, conjunct);
        update->guard = update->guard ? expr_binary(choice->arena, BINARY_AND, &type_int,
                                                    update->guard, conjunct)
                                      : conjunct;
        return;
    }
    op = is_left ? binary_op_mirrored(op) : op; /* value OP target */
    *own_side = is_left ? bare->binary.left : bare->binary.right;
    update->value = is_left ? bare->binary.right : bare->binary.left;
    bool is_less = op == BINARY_LESS || op == BINARY_LESS_EQUAL;
    bool is_strict = op == BINARY_LESS || op == BINARY_GREATER;
    update->op = is_less != is_negated ? ATOMIC_MIN : ATOMIC_MAX;
    update->ties = is_strict != is_negated ? TIES_FIRST : TIES_LAST;
    update->nan_restarts = is_negated && update->value->type->kind == TYPE_FLOATING;
}

static void refuse_types(Arena *arena, Update *update, const char *risk) {
    const char *own = type_describe(arena, update->target->type);
    update->fault = arena_printf(
        arena,
        "the comparison is made in '%s' but '%s' has type '%s', %s; convert the value to '%s' "
        "before comparing it",
        type_describe(arena, update->value->type), expr_describe(arena, update->target), own, risk,
        own);
}

/* Whether the store is of the value that was compared. Rounding it keeps the order of values, and
 * so leaves a minimum right, but not where it was found; wrapping it does neither. */
static bool stores_compared_value(Arena *arena, Update *update, const Expr *stored) {
    const Expr *compared = value_core(update->value);
    stored = value_core(stored);
    if (expr_equal(stored, compared))
        return true;
    if (stored->kind != EXPR_CONVERT || !expr_equal(value_core(stored->convert.operand), compared))
        return false;
    if (compared->type->kind != TYPE_FLOATING || stored->type->kind == TYPE_BOOL ||
        !type_same(stored->type, update->target->type))
        refuse_types(arena, update, "so a stored value may wrap");
    else if (update->index)
        refuse_types(arena, update, "so rounding would decide the index");
    return true;
}

static bool is_usable(const Choice *choice, Update *update) {
    Expr *parts[] = {update->value, update->guard, update->index, update->target};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!parts[i])
            continue;
        if (parts[i] != update->target && expr_contains(parts[i], update->target))
            return false;
        bool is_always_evaluated = !update->guard && parts[i] != update->index;
        if (!(is_always_evaluated ? expr_is_repeatable : expr_is_pure)(choice->calls, parts[i]))
            update->fault =
                arena_printf(choice->arena, "'%s' has side effects; store it in a variable first",
                             expr_describe(choice->arena, parts[i]));
    }
    return true;
}

static bool read_store(const Choice *choice, size_t which, Update *update) {
    const Store *store = &choice->stores[which];
    Expr *own_side = NULL;
    *update = (Update){.target = store->target};
    if (choice->store_count == 2) {
        update->index_target = choice->stores[1 - which].target;
        update->index = choice->stores[1 - which].value;
    }
    if (!type_is_arithmetic(store->target->type))
        return false;
    read_conjunct(choice, choice->condition, choice->is_negated, update, &own_side);
    if (!own_side)
        return false;
    if (!value_survives(own_side) || choice->changes_kept_value)
        refuse_types(choice->arena, update, "which changes its value");
    return stores_compared_value(choice->arena, update, store->value) && is_usable(choice, update);
}

static bool read_choice(const Choice *choice, Update *update) {
    return read_store(choice, 0, update) ||
           (choice->store_count == 2 && read_store(choice, 1, update));
}

static bool read_call(const Choice *choice, Expr *assignment, Update *update) {
    Expr *target = assignment->assign.target;
    const Expr *call = expr_without_casts(assignment->assign.value);
    Expr *const *arguments = call->call.arguments.items;
    size_t own = is_target(arguments[0], target) ? 0 : 1;
    *update = (Update){.op = is_fmin(call) ? ATOMIC_FMIN : ATOMIC_FMAX,
                       .target = target,
                       .value = arguments[1 - own]};
    if (!is_target(arguments[own], target) || expr_contains(update->value, target))
        return false;
    if (!value_survives(converted_like(choice->arena, assignment->assign.value, arguments[own])) ||
        target->type->kind == TYPE_BOOL || target->type->kind == TYPE_COMPLEX)
        refuse_types(choice->arena, update, "which changes its value");
    if (!expr_is_repeatable(choice->calls, target))
        update->fault = arena_printf(choice->arena, "'%s' has side effects, and is written twice",
                                     expr_describe(choice->arena, target));
    return true;
}

bool selection_read_expr(Arena *arena, Calls *calls, Expr *expr, Update *update) {
    Choice choice = {.arena = arena, .calls = calls};
    if (!expr_is_plain_store(expr))
        return false;
    if (is_fmin_or_fmax(expr_without_casts(expr->assign.value)))
        return read_call(&choice, expr, update);
    return choice_of_assignment(&choice, expr) && read_choice(&choice, update);
}

bool selection_read(Arena *arena, Calls *calls, Stmt *stmt, Update *update) {
    Choice choice = {.arena = arena, .calls = calls};
    return stmt->kind == STMT_IF && choice_of_if(&choice, stmt) && read_choice(&choice, update);
}
