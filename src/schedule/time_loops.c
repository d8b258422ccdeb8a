#include "schedule/time_loops.h"

#include "directive/openmp.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "ir/stmt.h"
#include "outline/callees.h"
#include "schedule/arranger.h"
#include "schedule/swaps.h"

enum { HEAVIEST_TIME_LOOP = 2500 }; /* in IR nodes, with its callees */

typedef struct {
    Compiler *compiler;
    Function *function;
    Map light_launches; /* a set of directives */
    TimeLoopVec found;
} Finder;

/* Of the code that the host would run. */
typedef struct {
    const Finder *finder;
    Map callees;
    size_t launches;
    bool is_in_callee, has_obstacle;
} Review;

static bool is_light(Compiler *compiler, const Launch *launch) {
    const Nest *nest = launch->nest;
    const Effects body = stmt_effects(compiler->calls, nest->body);
    const Directive *directive = nest->origin->directive.directive;
    return nest_is_bare(nest) && !directive->block_size.count && !directive->condition.text &&
           !directive->data.count && !directive->independent && !nest->is_serial && !nest->idioms &&
           !launch->offer && !nest->reductions.count && !body.has_loop;
}

/* In a team of one, most of OpenMP's mean nothing. */
static bool has_binding_pragma(const Compiler *compiler, const Stmt *stmt) {
    const unsigned traits = openmp_read(stmt->foreign_pragma);
    return stmt->foreign_pragma &&
           (!traits || !compiler->unit->launches_openmp_loops ||
            traits & (OPENMP_BINDS_LOOP | OPENMP_REORDERS | OPENMP_SIGNALS));
}

static bool review_stmt(Stmt *stmt, void *context) {
    Review *review = context;
    LoopForm form;
    switch (stmt->kind) {
    case STMT_DIRECTIVE:
        review->has_obstacle |=
            !map_get(&review->finder->light_launches, stmt->directive.directive);
        review->launches++;
        return false;
    case STMT_FOR:
        review->has_obstacle |=
            !loop_counts(review->finder->compiler->arena, stmt, &form) || !is_short(&form, 1);
        break;
    case STMT_RETURN: review->has_obstacle |= !review->is_in_callee; break;
    case STMT_WHILE:
    case STMT_DO:
    case STMT_CASE:
    case STMT_GOTO:
    case STMT_LABEL: review->has_obstacle = true; break;
    default: break;
    }
    review->has_obstacle |= has_binding_pragma(review->finder->compiler, stmt);
    return !review->has_obstacle;
}

static void review_code(Review *review, Stmt *code);

/* The device's library would give other bits than the host's does. */
static bool review_expr(Expr *expr, void *context) {
    Review *review = context;
    const Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    review->has_obstacle |=
        expr->type->is_volatile || (expr->kind == EXPR_CALL && (!callee || !callee->body));
    if (callee && !review->has_obstacle &&
        map_add(review->finder->compiler->arena, &review->callees, callee)) {
        const bool was_in_callee = review->is_in_callee;
        review->is_in_callee = true;
        review_code(review, callee->body);
        review->is_in_callee = was_in_callee;
    }
    return !review->has_obstacle;
}

static void review_code(Review *review, Stmt *code) {
    walk_stmt(&(Walker){review_stmt, review_expr, review}, code);
}

static void drop_launches(Function *copy, void *compiler) {
    drop_directives(((Compiler *)compiler)->arena, copy->body, DIRECTIVE_LAUNCH);
}

static bool launches(const Function *function, void *compiler) {
    return function_effects(((Compiler *)compiler)->calls, function)->launches;
}

static const Nest *rest_of(const Finder *finder, const Stmt *loop) {
    Compiler *compiler = finder->compiler;
    Arena *arena = compiler->arena;
    Stmt *origin = stmt_new(arena, STMT_DIRECTIVE, loop->place), *rest = stmt_clone(arena, loop);
    rest->loop.init = (StmtVec){0};
    rest->comments = (StringVec){0};
    drop_directives(arena, rest, DIRECTIVE_LAUNCH);
    rewrite_callees(compiler, rest, &(CalleeRewrite){launches, drop_launches, compiler, &(Map){0}});
    const Period period = unroll_swaps(compiler, finder->function, loop, rest);
    origin->span = loop->span;
    origin->directive.body = rest;
    origin->directive.directive = ARENA_NEW(arena, Directive);
    *origin->directive.directive = (Directive){
        DIRECTIVE_LAUNCH, loop->place, "the rest of a host loop around short launches", .depth = 1};
    Nest *nest = nest_of_launch(arena, finder->function, origin);
    nest->host_loop = loop;
    nest->period = period;
    return nest;
}

static bool is_editable(const Stmt *stmt) { return stmt->span.end > stmt->span.begin; }

static bool find_in(Stmt *stmt, void *context) {
    Finder *finder = context;
    Compiler *compiler = finder->compiler;
    if (has_binding_pragma(compiler, stmt) || stmt_is_directive(stmt, DIRECTIVE_LAUNCH))
        return false;
    LoopForm form;
    if (!loop_counts(compiler->arena, stmt, &form) || is_short(&form, 1))
        return true;
    const Effects effects = stmt_effects(compiler->calls, stmt);
    if (!effects.launches || effects.weight > HEAVIEST_TIME_LOOP || effects.prints ||
        effects.stops || effects.recurses || !is_editable(stmt) || !is_editable(stmt->loop.body) ||
        !expr_is_pure(compiler->calls, stmt->loop.condition))
        return effects.launches;
    Review review = {.finder = finder};
    walk_expr(&(Walker){review_stmt, review_expr, &review}, stmt->loop.condition);
    walk_expr(&(Walker){review_stmt, review_expr, &review}, stmt->loop.step);
    review_code(&review, stmt->loop.body);
    if (!review.has_obstacle)
        VEC_PUSH(compiler->arena, finder->found,
                 (TimeLoop){rest_of(finder, stmt), review.launches});
    return review.has_obstacle;
}

TimeLoopVec find_time_loops(Compiler *compiler, const LaunchVec *launches) {
    Finder finder = {.compiler = compiler};
    VEC_EACH (launch, *launches)
        if (is_light(compiler, launch))
            map_add(compiler->arena, &finder.light_launches,
                    launch->nest->origin->directive.directive);
    VEC_EACH (function, compiler->unit->functions) {
        finder.function = *function;
        if (finder.light_launches.count > 0 && !(*function)->differs_on_host)
            walk_stmt(&(Walker){.stmt = find_in, .context = &finder}, (*function)->body);
    }
    return finder.found;
}

static bool is_not_passed(const Expr *expr, const void *nest) {
    const Variable *variable = expr->kind == EXPR_SYMBOL ? nest_variable(nest, expr->symbol) : NULL;
    return expr_is_indirect(expr) || expr->kind == EXPR_CALL ||
           (expr->kind == EXPR_SYMBOL && !symbol_is_embedded(expr->symbol) &&
            (!variable || variable->role != ROLE_VALUE));
}

bool time_loop_is_spread(const TimeLoop *loop, const Launch *translated) {
    const Nest *nest = translated->nest;
    VEC_EACH (variable, nest->variables)
        if (variable->symbol->is_register)
            return false;
    if (nest->period.length > 1 && expr_find(nest->period.loop.bound, is_not_passed, nest))
        return false;
    return nest->arrangement && nest->arrangement->shared.count >= loop->launches &&
           !nest->reductions.count && !(nest->arrangement->team_traits & GPUPP_TEAM_KEEPS_ORDER);
}
