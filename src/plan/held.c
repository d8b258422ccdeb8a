/* The stub loads bounds, variables and hoisted members once, and threads have their own counters
 * and temporaries. The loop may reach any of them by a second name, which only addresses show. */
#include "dependence/second_names.h"
#include "ir/expr.h"
#include "plan/steps.h"

typedef struct {
    Arena *arena;
    LaunchPlan *launch;
    Map listed; /* by text */
} Search;

static bool may_be_target(const Nest *nest, const Expr *lvalue) {
    const Symbol *whole = expr_variable(lvalue);
    VEC_EACH (variable, nest->variables)
        if ((variable->symbol->is_lasting && type_may_hold(variable->symbol->type, lvalue->type) &&
             (!whole || symbol_may_have_alias(whole))) ||
            may_name_copied(lvalue, variable))
            return true;
    VEC_EACH (reduction, nest->reductions) {
        const Type *type = reduction->value->type;
        const Symbol *named =
            reduction->is_inferred ? NULL : expr_variable(reduction->clause->target.base.expr);
        const bool is_pointed_at =
            !named || (reduction->is_section && named->type->kind == TYPE_POINTER);
        if (type_may_hold(reduction->is_section ? type->target : type, lvalue->type) &&
            (is_pointed_at ? !whole || symbol_may_have_alias(whole)
                           : !whole && symbol_may_have_alias(named)))
            return true;
    }
    return false;
}

static void hold(Search *search, const Expr *lvalue) {
    LaunchPlan *launch = search->launch;
    if (lvalue->type->kind == TYPE_POINTER ||
        !(may_be_target(launch->outer.nest, lvalue) ||
          lvalue_may_be_reached(launch->dependence, lvalue, true)))
        return;
    const char *text = expr_describe(search->arena, lvalue);
    if (!map_get_string(&search->listed, text))
        VEC_PUSH(search->arena, launch->held, (Held){lvalue, false});
    map_put_string(search->arena, &search->listed, text, launch);
}

/* The smallest part of a variable that holds the lvalue, whatever its subscripts are. */
static const Expr *fixed_part(const Expr *lvalue) {
    const Expr *part = lvalue;
    for (; lvalue->kind != EXPR_SYMBOL; lvalue = expr_enclosing_lvalue(lvalue))
        if (lvalue->kind != EXPR_MEMBER || expr_is_bit_field(lvalue))
            part = expr_enclosing_lvalue(lvalue);
    return part;
}

static bool note_load(Expr *expr, void *context) {
    Search *search = context;
    const Nest *nest = search->launch->outer.nest;
    const Walker walker = {.expr = note_load, .context = search};
    const Symbol *whole = expr_variable(expr);
    Expr *hoisted = whole && !whole->is_snapshot ? map_get(&nest->hoisted_values, whole) : NULL;
    const Variable *variable = whole ? nest_variable(nest, whole) : NULL;
    if (hoisted && (hoisted->kind == EXPR_MEMBER || expr_is_indirect(hoisted)) &&
        !expr_is_bit_field(hoisted))
        hold(search, hoisted);
    if (hoisted)
        walk_expr(&walker, hoisted);
    if (!variable || variable->role != ROLE_VALUE)
        return true;
    hold(search, fixed_part(expr));
    for (; expr; expr = expr_enclosing_lvalue(expr))
        walk_expr(&walker, expr->kind == EXPR_INDEX ? expr->index.offset : NULL);
    return false;
}

static bool loads_from_memory(const Expr *expr, const void *nest) {
    const Variable *variable = expr->kind == EXPR_SYMBOL ? nest_variable(nest, expr->symbol) : NULL;
    return expr_is_indirect(expr) || expr->kind == EXPR_CALL ||
           (variable && variable->role == ROLE_MEMORY);
}

/* The serial program evaluates all of these again and again, but the outermost start. */
static void note_header(Search *search, const LoopForm *loop) {
    LaunchPlan *launch = search->launch;
    const Nest *nest = launch->outer.nest;
    const bool is_outermost = loop == nest->loops.items;
    Expr *parts[] = {is_outermost ? NULL : loop->start, loop->bound, loop->step};
    for (size_t i = 0; i < COUNT_OF(parts) && !(is_outermost && loop->stmt->loop.has_fixed_limits);
         i++) {
        walk_expr(&(Walker){.expr = note_load, .context = search}, parts[i]);
        if (parts[i] && !loop->is_ragged && expr_find(parts[i], loads_from_memory, nest))
            map_add(search->arena, &launch->holding_loops, loop->stmt);
    }
    VEC_EACH (stmt, loop->prelude)
        walk_stmt(&(Walker){.expr = note_load, .context = search}, *stmt);
}

static void note_changed(Search *search, const Variable *variable) {
    LaunchPlan *launch = search->launch;
    if (variable->role != ROLE_COUNTER && variable->role != ROLE_TEMPORARY &&
        variable->role != ROLE_PRIVATE)
        return;
    /* The runtime holds these as results. */
    VEC_EACH (symbol, launch->outer.last_values)
        if (*symbol == variable->symbol)
            return;
    const Expr *name = expr_symbol(search->arena, variable->symbol, NO_PLACE);
    bool may_be_loaded = launch->holding_loops.count > 0 && symbol_may_have_alias(variable->symbol);
    VEC_EACH (held, launch->held)
        may_be_loaded |= may_name_copied(held->lvalue, variable);
    if (may_be_loaded || lvalue_may_be_reached(launch->dependence, name, false))
        VEC_PUSH(search->arena, launch->held, (Held){name, true});
}

void plan_held(Arena *arena, Calls *calls, LaunchPlan *launch) {
    const Nest *nest = launch->outer.nest;
    Search search = {arena, .launch = launch};
    const Walker walker = {.expr = note_load, .context = &search};
    bool has_global_values = false;
    VEC_EACH (variable, nest->variables)
        has_global_values |= variable->role == ROLE_VALUE && symbol_is_static(variable->symbol);
    VEC_EACH (loop, nest->loops)
        note_header(&search, loop);
    walk_stmt(&walker, nest->body);
    const ReachedVec callees = has_global_values
                                   ? functions_reached(calls, &nest->effects.calls, NULL, NULL)
                                   : (ReachedVec){0};
    VEC_EACH (callee, callees)
        walk_stmt(&walker, (*callee)->function->body);
    VEC_EACH (variable, nest->variables)
        note_changed(&search, variable);
}
