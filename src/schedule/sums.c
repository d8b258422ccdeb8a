/* Turns the updates of what a shared loop's iterations carry into calls of its sums. */
#include "dependence/sites.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "ir/library.h"
#include "schedule/arranger.h"

typedef struct {
    const Arranger *arranger;
    SharedLoop *shared;
    Uses uses;                  /* of the nest */
    Map *variables;             /* that the sums update */
    unsigned conditions, loops; /* around the walk */
    bool has_failed;
} Taker;

/* Of a variable's identity, or an element's. */
static bool is_carried(const Taker *taker, const void *identity) {
    VEC_EACH (loop, taker->shared->loops) {
        const Verdict *verdict =
            map_get(&taker->arranger->verdicts, expr_identity(loop->stmt->loop.condition));
        if (map_get(&verdict->carried, identity) || map_get(&verdict->summed, identity))
            return true;
    }
    return false;
}

static bool is_target(const Expr *expr, const void *taker) {
    return is_carried(taker, expr_identity(expr)) ||
           (expr->kind == EXPR_SYMBOL && is_carried(taker, symbol_identity(expr->symbol)));
}

static bool may_vary(const Expr *expr, const void *uses) {
    return expr->kind == EXPR_CALL || expr_written_lvalue(expr) ||
           (expr->kind == EXPR_SYMBOL && uses_has(uses, expr->symbol, ASSIGNED | DECLARED));
}

static bool loads_number(const Expr *expr, const void *target) {
    return expr != target && expr_is_indirect(expr) && type_is_arithmetic(expr->type);
}

/* It is found once, before the loop. */
static bool stays_in_place(const Taker *taker, const Expr *target) {
    const Symbol *whole = expr_variable(target);
    for (const Expr *part = target; part; part = expr_enclosing_lvalue(part))
        if (part->kind == EXPR_INDEX && expr_find(part->index.offset, may_vary, &taker->uses))
            return false;
    return !expr_find(target, loads_number, target) &&
           (whole ? !uses_has(&taker->uses, whole, DECLARED)
                  : !expr_find(target, may_vary, &taker->uses));
}

/* `x += e` or `x = x + e`, with no second operand that was joined to the first. */
static bool is_one_operation(const Stmt *stmt, const Update *update) {
    if (!expr_is_plain_store(stmt->expression))
        return true;
    const Expr *top = expr_without_conversions(stmt->expression->assign.value);
    return top->kind == EXPR_BINARY &&
           (expr_equal(expr_without_conversions(top->binary.left), update->target) ||
            expr_equal(expr_without_conversions(top->binary.right), update->target));
}

static bool may_fault(const Expr *expr, const void *unused) {
    (void)unused;
    return expr_is_indirect(expr) || expr->kind == EXPR_CALL ||
           (expr->kind == EXPR_BINARY &&
            (expr->binary.op == BINARY_DIVIDE || expr->binary.op == BINARY_REMAINDER));
}

static SumKind kind_of(const Taker *taker, Update *update) {
    const Dialect dialect = calls_dialect(taker->arranger->compiler->calls);
    const bool is_floating = update->target->type->kind == TYPE_FLOATING;
    update->nan_restarts &= !dialect.has_no_nans;
    if (update->nan_restarts)
        return SUM_IN_ORDER;
    if (update->op == ATOMIC_MIN || update->op == ATOMIC_MAX)
        return update->index || (is_floating && !dialect.has_no_nans) ? SUM_OF_BEST
                                                                      : SUM_IN_ANY_ORDER;
    const bool rounds =
        is_floating && (update_group(update) == ATOMIC_ADD || update->op == ATOMIC_MULTIPLY);
    return rounds && !dialect.reassociates ? SUM_IN_ORDER : SUM_IN_ANY_ORDER;
}

static bool is_plain_number(const Expr *lvalue) {
    const Type *type = lvalue->type;
    return (type->kind == TYPE_INTEGER || type->kind == TYPE_FLOATING) &&
           type->size <= type_long.size && !type->is_volatile && !expr_is_bit_field(lvalue) &&
           !expr_is_misaligned(lvalue) && (lvalue->kind != EXPR_UNARY || expr_is_indirect(lvalue));
}

static bool can_take(const Taker *taker, const Stmt *stmt, const Sum *sum) {
    const Update *update = &sum->update;
    if (update->fault || update->obstacle || update->guard || !is_plain_number(update->target) ||
        update->value->type->size > type_long.size || update->value->type->kind == TYPE_COMPLEX)
        return false;
    if (update->index &&
        (sum->kind != SUM_OF_BEST || update->index_target->kind != EXPR_SYMBOL ||
         !is_plain_number(update->index_target) || expr_find(update->index, may_fault, NULL) ||
         uses_has(&taker->uses, update->index_target->symbol, DECLARED)))
        return false;
    /* The target is read and stored even if the loop never updates it. */
    if (sum->is_in_memory &&
        (taker->conditions > 0 || taker->loops > 0 || !stays_in_place(taker, update->target)))
        return false;
    if (sum->kind != SUM_IN_ORDER)
        return true;
    return taker->loops == 0 &&
           (update->nan_restarts ? taker->conditions == 0 : is_one_operation(stmt, update));
}

/* NULL if the target has a sum that cannot take this update too. */
static const Sum *sum_for(const Taker *taker, Sum sum) {
    Arena *arena = taker->arranger->arena;
    SharedLoop *shared = taker->shared;
    VEC_EACH (known, shared->sums)
        if (expr_equal(known->update.target, sum.update.target))
            return sum.kind == SUM_IN_ANY_ORDER && known->kind == sum.kind &&
                           update_group(&known->update) == update_group(&sum.update)
                       ? known
                       : NULL;
    const Expr *named = expr_find_kind(sum.update.target, EXPR_SYMBOL);
    sum.name = arena_printf(arena, "gpupp_%s", named ? expr_as_name(arena, named) : "sum");
    sum.name = arena_printf(arena, shared->sums.count ? "%s_so_far_%zu" : "%s_so_far", sum.name,
                            shared->sums.count + 1);
    VEC_PUSH(arena, shared->sums, sum);
    if (!sum.is_in_memory)
        map_add(arena, taker->variables, sum.update.target->symbol);
    if (sum.update.index)
        map_add(arena, taker->variables, sum.update.index_target->symbol);
    return &shared->sums.items[shared->sums.count - 1];
}

static void take(Taker *taker, Stmt *stmt, Update update) {
    Arena *arena = taker->arranger->arena;
    const SumKind kind = kind_of(taker, &update);
    const Sum wanted = {kind, .update = update,
                        .is_in_memory = is_carried(taker, expr_identity(update.target))};
    const Sum *sum = can_take(taker, stmt, &wanted) ? sum_for(taker, wanted) : NULL;
    taker->has_failed |= !sum;
    if (!sum)
        return;
    Expr *call = team_call(arena, sum->name, update.op == ATOMIC_SUBTRACT ? "subtract" : "take",
                           &type_void, stmt->place);
    VEC_PUSH(arena, call->call.arguments, update.value);
    if (update.index)
        VEC_PUSH(arena, call->call.arguments, update.index);
    stmt_replace(arena, stmt, stmt_of_expr(arena, call));
}

static bool take_in(Stmt *stmt, void *context) {
    Taker *taker = context;
    Update update;
    if (update_read(taker->arranger->arena, taker->arranger->compiler->calls, stmt, &update) &&
        is_target(update.target, taker)) {
        take(taker, stmt, update);
        return false;
    }
    const bool repeats =
        stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE || stmt->kind == STMT_DO;
    taker->conditions += stmt->kind != STMT_BLOCK;
    taker->loops += repeats;
    walk_stmt_children(&(Walker){.stmt = take_in, .context = taker}, stmt);
    taker->conditions -= stmt->kind != STMT_BLOCK;
    taker->loops -= repeats;
    return false;
}

static bool find_leftover(Expr *expr, void *context) {
    Taker *taker = context;
    taker->has_failed |= is_target(expr, taker) ||
                         (expr->kind == EXPR_SYMBOL && map_get(taker->variables, expr->symbol));
    return true;
}

bool take_sums(const Arranger *arranger, SharedLoop *shared, Map *variables) {
    Calls *calls = arranger->compiler->calls;
    Stmt *nest = shared->loops.items[0].stmt,
         *body = shared->loops.items[shared->loops.count - 1].stmt->loop.body;
    Taker taker = {arranger, shared, uses_of(arranger->arena, NULL, nest, NULL), variables,
                   .has_failed = false};
    taker.conditions = stmt_holds_kind(body, STMT_CONTINUE);
    walk_stmt(&(Walker){.stmt = take_in, .context = &taker}, body);

    const Walker leftovers = {.expr = find_leftover, .context = &taker};
    walk_with_callees(calls, &leftovers, nest);
    return !taker.has_failed;
}
