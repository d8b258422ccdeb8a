#include "plan/plan.h"

#include "check/host_code.h"
#include "dependence/sites.h"
#include "directive/openmp.h"
#include "ir/expr.h"
#include "ir/stmt.h"
#include "ir/walk.h"
#include "plan/steps.h"

#include <gpupp/abi/independence.h>

#include <ctype.h>

typedef struct {
    Arena *arena;
    Compiler *compiler;
    UnitPlan *plan;
    Map resident; /* variables that a launch or a clause may put on the device by name */

    Map names; /* of the kernels */
} Planner;

/* After the function and the line; a second launch on the line adds its column. */
static const char *kernel_name(Planner *planner, const Nest *nest, Offer offer) {
    Place place = nest->directive->place;
    char *name = arena_printf(planner->arena, "%s_%u%s", nest->function->name, place.line,
                              offer ? "_quick" : "");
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

static void plan_traits(LaunchPlan *launch) {
    const Nest *nest = launch->outer.nest;
    launch->may_stop = nest->effects.stops || nest->effects.prints || nest->effects.rejects_nan ||
                       nest_may_stop(&launch->outer);
    VEC_EACH (inner, launch->inner)
        launch->may_stop |= nest_may_stop(inner);
    launch->order_shows = nest->effects.uses_thread_id || nest->effects.captures_atomically;
    VEC_EACH (item, nest->directive->data)
        launch->order_shows |= item->motion == DATA_CREATE;
    launch->order_shows |= nest->directive->privates.count > 0;
}

typedef struct {
    const Compiler *compiler;
    bool is_found;
} Search;

static bool find_long_loop(Stmt *stmt, void *context) {
    enum { FEW_TRIPS = 16 };
    Search *search = context;
    LoopForm form;
    search->is_found |=
        stmt->kind >= STMT_FOR && stmt->kind <= STMT_DO &&
        !(loop_counts(search->compiler->arena, stmt, &form) && loop_header_is_constant(&form) &&
          loop_constant_trips(&form) <= FEW_TRIPS);
    return true;
}

static bool has_only_short_loops(const Compiler *compiler, Stmt *body) {
    Search search = {compiler, false};
    walk_stmt(&(Walker){.stmt = find_long_loop, .context = &search}, body);
    const Effects effects = stmt_effects(compiler->calls, body);
    VEC_EACH (call, effects.calls)
        search.is_found |= function_effects(compiler->calls, (*call)->call.function)->has_loop;
    return !search.is_found;
}

/* A team's loops count too, where the stub knows their trips. */
static void plan_openmp(const Compiler *compiler, LaunchPlan *launch) {
    const Nest *nest = launch->outer.nest;
    const Directive *directive = nest->origin->directive.directive;
    launch->is_in_team = compiler->unit->uses_openmp && compiler->unit->launches_openmp_loops &&
                         (nest->host_loop || directive->author != BY_USER ||
                          openmp_read(nest->origin->directive.body->foreign_pragma));
    const unsigned traits = openmp_read(nest->origin->directive.body->foreign_pragma);
    launch->is_made_for_team = launch->is_in_team && !nest->host_loop && traits & OPENMP_IS_FOR &&
                               !(traits & OPENMP_STARTS_TEAM);
    VEC_EACH (passed, launch->passed) /* each thread would store its own copy */
        launch->is_made_for_team &= !(passed->has_no_address && passed->is_result);
    /* On the host the pragma counts, so the loop must be as parallel as that says; and no team of
     * one reaches into a target region. */
    const bool is_right_on_host =
        !nest->idioms && !nest->is_serial && !launch->checker && !(traits & OPENMP_LEAVES_TEAM);
    launch->may_be_short = directive->author == BY_OPENMP && !nest->host_loop && is_right_on_host &&
                           (launch_has_teams(launch) || has_only_short_loops(compiler, nest->body));
}

static void check_replay(const Planner *planner, const NestPlan *launch) {
    VEC_EACH (loop, launch->nest->loops)
        VEC_EACH (stmt, loop->prelude)
            if (map_get(&launch->replayed, *stmt))
                check_host_can_run(planner->compiler, *stmt, NULL,
                                   "code that gives an inner bound or a final value");
}

/* Its kernel must be one that can return at once, and be run again. */
static bool may_be_probed(const LaunchPlan *launch) {
    const Checker *checker = launch->checker;
    const Nest *nest = launch->outer.nest;
    return checker && checker->is_steered_by_stores && !checker->stores_unwatched &&
           !checker->marks_own && !nest->inner.count && !nest->arrangement &&
           !launch_order(launch) && !nest->effects.prints && !launch->may_stop &&
           !idioms_need_check(nest->idioms) && nest->loops.count <= GPUPP_MOST_PROBED_LOOPS;
}

static const LaunchPlan *plan_check(const Planner *planner, const LaunchPlan *launch) {
    Arena *arena = planner->arena;
    LaunchPlan *check = ARENA_NEW(arena, LaunchPlan);
    *check = (LaunchPlan){.outer = {launch->checker->whole.nest,
                                    {LEVEL_GLOBAL, FIT_LOOP, .dimensions = 1,
                                     .fastest_loop = launch->checker->whole.nest->loops.count - 1},
                                    launch->outer.is_ragged,
                                    .needs_rank = true},
                          .footprint = launch->footprint,
                          .dependence = launch->dependence,
                          .checker = launch->checker,
                          .is_check = true,
                          .may_be_probed = launch->may_be_probed,
                          .is_spelt_out = planner->compiler->is_plain && !launch->may_be_probed,
                          .name = arena_printf(arena, "%s_check", launch->name)};
    plan_storage(arena, planner->compiler->diags, check);
    plan_check_arguments(arena, planner->compiler->calls, check);
    return check;
}

static LaunchPlan *plan_launch(Planner *planner, const Launch *given) {
    Arena *arena = planner->arena;
    Calls *calls = planner->compiler->calls;
    const Nest *nest = given->nest;
    LaunchPlan *launch = ARENA_NEW(arena, LaunchPlan);
    launch->footprint = given->footprint;
    launch->strides = given->strides;
    launch->dependence = given->dependence;
    launch->checker = given->checker;
    launch->offer = given->offer;
    launch->name = kernel_name(planner, nest, given->offer);
    launch->outer = plan_nest(arena, nest, given->strides);
    launch->outer.needs_rank |= launch->dependence->has_last_stores;
    if (launch_order(launch))
        launch->outer.needs_rank =
            launch->dependence->has_last_stores || stmt_holds_kind(nest->body, STMT_CANDIDATE);
    check_replay(planner, &launch->outer);
    VEC_EACH (inner, nest->inner)
        VEC_PUSH(arena, launch->inner, plan_nest(arena, *inner, NULL));
    VEC_EACH (inner, launch->inner)
        map_put(arena, &launch->inner_plans, inner->nest->stmt, inner);

    plan_traits(launch);
    launch->needs_updates_apart =
        nest_keeps_rounding(calls, nest) &&
        repairs_round_by_order(launch->dependence, SHARING_ATOMIC_IF_NEEDED);
    launch->may_be_probed = may_be_probed(launch);
    constant_block(nest, launch->constant_block);
    plan_storage(arena, planner->compiler->diags, launch);
    launch->is_spelt_out =
        planner->compiler->is_plain && !launch_has_teams(launch) && !launch_order(launch);
    plan_variants(arena, calls, launch);
    plan_held(arena, calls, launch);
    plan_interface(arena, calls, launch, &planner->resident);
    plan_openmp(planner->compiler, launch);
    launch->check = launch->checker ? plan_check(planner, launch) : NULL;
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

UnitPlan *plan_unit(Compiler *compiler, const LaunchVec *launches) {
    Arena *arena = compiler->arena;
    UnitPlan *plan = ARENA_NEW(arena, UnitPlan);
    *plan =
        (UnitPlan){.unit = compiler->unit, .backend = compiler->backend, .calls = compiler->calls};
    Planner planner = {.arena = arena, .compiler = compiler, .plan = plan};
    VEC_EACH (function, compiler->unit->functions)
        walk_stmt(&(Walker){.stmt = note_directive, .context = &planner}, (*function)->body);
    VEC_EACH (launch, *launches)
        VEC_EACH (variable, launch->nest->variables)
            if (variable->role == ROLE_MEMORY)
                map_add(arena, &planner.resident, variable->symbol);
    VEC_EACH (launch, *launches)
        VEC_PUSH(arena, plan->launches, plan_launch(&planner, launch));
    return plan;
}
