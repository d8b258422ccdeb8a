#include "plan/plan.h"

#include "check/host_code.h"
#include "check/support.h"
#include "ir/expr.h"
#include "ir/walk.h"
#include "plan/steps.h"

#include <ctype.h>

typedef struct {
    Arena *arena;
    Diags *diags;
    UnitPlan *plan;
    Map resident; /* variables that a launch or a clause may put on the device by name */
    Map staying;  /* the launches whose data may stay */
    Map names;    /* of the kernels */
} Planner;

/* After the function and the line; a second launch on the line adds its column. */
static const char *kernel_name(Planner *planner, const Nest *nest) {
    Place place = nest->directive->place;
    char *name = arena_printf(planner->arena, "%s_%u", nest->function->name, place.line);
    if (map_get_string(&planner->names, name))
        name = arena_printf(planner->arena, "%s_%u", name, place.column);
    map_put_string(planner->arena, &planner->names, name, name);
    name = arena_strdup(planner->arena, name);
    for (char *letter = name; *letter; letter++)
        if (!isalnum((unsigned char)*letter))
            *letter = '_';
    return name;
}

static bool nest_may_stop(const NestPlan *plan) {
    bool may_stop = plan->checks_fit;
    VEC_EACH (reduction, plan->nest->reductions)
        may_stop |= reduction->nan_restarts;
    VEC_EACH (loop, plan->nest->loops)
        may_stop |= plan->nest->directive->kind == DIRECTIVE_LOOP && loop_may_not_end(loop);
    return may_stop;
}

typedef struct {
    Planner *planner;
    LaunchPlan *launch;
    Map visited;
} AtomicSearch;

static bool check_atomic(Stmt *stmt, void *context) {
    const AtomicSearch *search = context;
    if (stmt->kind != STMT_ATOMIC)
        return true;
    const Type *type = stmt->atomic.target->type;
    bool is_sum = stmt->atomic.op == ATOMIC_ADD || stmt->atomic.op == ATOMIC_SUBTRACT;
    bool is_possible =
        type->kind == TYPE_COMPLEX ? is_sum && !stmt->atomic.capture : type->size <= type_long.size;
    if (!is_possible)
        diag_error(
            search->planner->diags, stmt->place,
            "a GPU cannot make this update of a '%s' atomically; reduce into a scalar instead",
            type_describe(search->planner->arena, type));
    search->launch->may_stop |= stmt->atomic.rejects_nan;
    search->launch->order_shows |= stmt->atomic.capture != NULL;
    return true;
}

static bool check_callee(Expr *expr, void *context) {
    AtomicSearch *search = context;
    Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    if (callee && callee->body && !map_get(&search->visited, callee) &&
        function_effects(search->planner->plan->calls, callee)->uses_atomics) {
        map_put(search->planner->arena, &search->visited, callee, callee);
        walk_stmt(&(Walker){check_atomic, check_callee, search}, callee->body);
    }
    return true;
}

static void plan_traits(Planner *planner, LaunchPlan *launch) {
    const Nest *nest = launch->outer.nest;
    launch->may_stop = nest->effects.stops || nest_may_stop(&launch->outer);
    VEC_EACH (inner, launch->inner)
        launch->may_stop |= nest_may_stop(inner);
    launch->order_shows = nest->effects.uses_thread_id;
    VEC_EACH (item, nest->directive->data)
        launch->order_shows |= item->motion == DATA_CREATE;
    launch->order_shows |= nest->directive->privates.count > 0;
    AtomicSearch search = {.planner = planner, .launch = launch};
    walk_stmt(&(Walker){check_atomic, check_callee, &search}, nest->body);
}

static void check_replay(const Planner *planner, const NestPlan *launch) {
    VEC_EACH (loop, launch->nest->loops)
        VEC_EACH (stmt, loop->prelude)
            if (map_get(&launch->replayed, *stmt))
                check_host_can_run(planner->arena, planner->diags, planner->plan->calls, *stmt,
                                   NULL, "code that gives an inner bound or a final value");
}

static LaunchPlan *plan_launch(Planner *planner, Nest *nest) {
    Arena *arena = planner->arena;
    Diags *diags = planner->diags;
    Calls *calls = planner->plan->calls;
    check_backend_support(diags, planner->plan->backend, nest);
    LaunchPlan *launch = ARENA_NEW(arena, LaunchPlan);
    launch->footprint = analyze_footprint(arena, diags, calls, nest);
    if (!launch->footprint)
        return NULL;
    launch->name = kernel_name(planner, nest);
    launch->data_may_stay = map_get(&planner->staying, nest->stmt) != NULL;
    launch->outer = plan_nest(arena, diags, nest, launch->footprint);
    check_replay(planner, &launch->outer);
    VEC_EACH (inner, nest->inner)
        VEC_PUSH(arena, launch->inner, plan_nest(arena, diags, *inner, NULL));
    VEC_EACH (inner, launch->inner)
        map_put(arena, &launch->inner_plans, inner->nest->stmt, inner);
    if (launch->outer.spread.level == LEVEL_GLOBAL && !nest->directive->mapping.axes[0])
        warn_about_strides(diags, nest, launch->footprint, launch->outer.spread.fastest_loop);

    plan_traits(planner, launch);
    SymbolVec shared = {0};
    plan_constant_block(launch);
    if (launch->inner.count) {
        promote_own_elements(arena, launch);
        shared = plan_block_body(arena, diags, calls, launch);
    }
    plan_storage(arena, diags, launch, &shared);
    plan_variants(calls, launch);
    plan_interface(arena, calls, launch, &planner->resident);
    plan_constancy_checks(arena, launch);
    VEC_EACH (root, launch->footprint->roots)
        planner->plan->needs_allocation_sizes |= root->needs_allocation_size;
    return launch;
}

static bool note_directive(Stmt *stmt, void *context) {
    Planner *planner = context;
    if (stmt->kind != STMT_DIRECTIVE)
        return true;
    const Directive *directive = stmt->directive.directive;
    bool is_for_host = directive->kind == DIRECTIVE_DATA || directive->kind == DIRECTIVE_UPDATE ||
                       directive->kind == DIRECTIVE_DEFAULTS;
    if (is_for_host)
        VEC_PUSH(planner->arena, planner->plan->host_directives, stmt);
    VEC_EACH (item, directive->data) {
        const Expr *base = expr_without_conversions(item->section.base.expr);
        if (base->type->kind == TYPE_POINTER)
            planner->plan->needs_allocation_sizes |= is_for_host && !item->section.length.text;
        else if (expr_variable(base))
            map_put(planner->arena, &planner->resident, expr_variable(base), planner);
    }
    return is_for_host;
}

UnitPlan *plan_unit(Arena *arena, Diags *diags, Unit *unit, Backend backend) {
    UnitPlan *plan = ARENA_NEW(arena, UnitPlan);
    *plan = (UnitPlan){.unit = unit, .backend = backend, .calls = calls_new(arena)};
    Planner planner = {.arena = arena, .diags = diags, .plan = plan};
    plan->residency = plan_residency(arena, calls_new(arena), unit);
    plan->needs_allocation_sizes = plan->residency.needs_allocation_sizes;
    VEC_EACH (guard, plan->residency.guards)
        if (guard->kind == GUARD_STAY)
            map_put(arena, &planner.staying, guard->launch, &planner);
    NestVec nests = analyze_directives(arena, diags, plan->calls, unit);

    VEC_EACH (function, unit->functions)
        walk_stmt(&(Walker){.stmt = note_directive, .context = &planner}, (*function)->body);
    VEC_EACH (nest, nests)
        VEC_EACH (variable, (*nest)->variables)
            if (variable->role == ROLE_MEMORY)
                map_put(arena, &planner.resident, variable->symbol, &planner);
    VEC_EACH (nest, nests) {
        LaunchPlan *launch = plan_launch(&planner, *nest);
        if (launch)
            VEC_PUSH(arena, plan->launches, launch);
    }
    return plan;
}
