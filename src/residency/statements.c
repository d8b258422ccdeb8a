/* Goes through a function's statements. A loop without a launch gets its guards in front, if all
 * its accesses can be described there; a flush is never hoisted. A statement that cannot be edited
 * inside is guarded as a whole. */
#include "facts/exits.h"
#include "ir/expr.h"
#include "ir/stmt.h"
#include "ir/walk.h"
#include "residency/lvalues.h"
#include "residency/placer.h"

#include <string.h>

/* Counts what has been passed, so that each node can tell what it holds. */
typedef struct {
    Placer *placer;
    Walker walker;
    size_t launches, unseen_calls, labels, open_cases;
} Marker;

static void mark_launching(const Marker *marker, const Marker *before, const void *node) {
    Placer *placer = marker->placer;
    const bool launches = marker->launches > before->launches;
    if (launches)
        map_add(placer->arena, &placer->launching, node);
    if (launches ||
        (placer->functions.meets_listed_data && marker->unseen_calls > before->unseen_calls))
        map_add(placer->arena, &placer->unsettling, node);
}

static bool mark_expr(Expr *expr, void *context) {
    Marker *marker = context;
    const Marker before = *marker;
    walk_expr_children(&marker->walker, expr);
    if (expr->kind == EXPR_CALL) {
        const Call call = call_read(&marker->placer->functions, expr);
        marker->launches += call.kind == CALL_LAUNCHING || call.may_launch;
        marker->unseen_calls +=
            call.kind == CALL_UNSEEN || (call.callee && call.callee->traits & CALLS_UNSEEN);
    }
    mark_launching(marker, &before, expr);
    return false;
}

static bool mark_stmt(Stmt *stmt, void *context) {
    Marker *marker = context;
    Placer *placer = marker->placer;
    const Marker before = *marker;
    if (stmt_is_launch(&placer->functions, stmt))
        marker->launches++;
    else
        walk_stmt_children(&marker->walker, stmt);
    marker->launches += stmt_moves_listed_data(stmt);
    marker->labels += stmt->kind == STMT_LABEL;
    marker->open_cases += stmt->kind == STMT_CASE;
    if (stmt->kind == STMT_SWITCH)
        marker->open_cases = before.open_cases;
    mark_launching(marker, &before, stmt);
    if (marker->labels > before.labels || marker->open_cases > before.open_cases)
        map_put(placer->arena, &placer->entered, stmt, stmt);
    return false;
}

bool placer_can_go_before(const Placer *placer, const Stmt *stmt) {
    /* A directive's span starts inside an OpenMP construct around it, where another thread may be.
     */
    if (stmt->kind == STMT_DIRECTIVE && construct_of(&placer->functions, stmt) != CONSTRUCT_NONE)
        return false;
    return !span_is_empty(stmt->span) && !map_get(&placer->entered, stmt);
}

static bool add_before(Placer *placer, const Stmt *stmt, Demands demands) {
    if (demands.count == 0)
        return true;
    if (!placer_can_go_before(placer, stmt))
        return false;
    const Place place =
        stmt->kind == STMT_DIRECTIVE ? stmt->directive.directive->place : stmt->place;
    placer_add(placer, (Guard){stmt->kind == STMT_DECLARE ? GUARD_DECLARATION : GUARD_STATEMENT,
                               stmt->span, place, .demands = demands});
    return true;
}

static bool place_in_stmt(Placer *placer, Stmt *stmt);

static bool place_in_all(Placer *placer, const StmtVec *stmts) {
    VEC_EACH (stmt, *stmts)
        if (!place_in_stmt(placer, *stmt))
            return false;
    return true;
}

/* `may_hold` is as it can be whenever control comes round to the header. */
static bool place_in_loop_parts(Placer *placer, Stmt *loop) {
    placer->may_hold |= placer_leaves(placer, loop);
    const unsigned may_hold = placer->may_hold;
    if (!place_in_all(placer, &loop->loop.init))
        return false;
    placer->may_hold = may_hold;
    return place_in_full_expr(placer, loop->loop.condition) &&
           place_in_full_expr(placer, loop->loop.step) && place_in_stmt(placer, loop->loop.body);
}

static bool find_loop(Stmt *stmt, void *is_found) {
    *(bool *)is_found |=
        stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE || stmt->kind == STMT_DO;
    return true;
}

/* As in `for (k = 0; k < 3; k++) show(u[probe[k]])`, which had better not fetch all of `u`. */
static bool picks_few_elements(Stmt *loop, const Demands *demands) {
    enum { FEW = 16 };
    const Expr *test = loop->loop.condition;
    int64_t bound;
    bool is_wide = false, is_nest = false;
    VEC_EACH (demand, *demands)
        is_wide |= demand->is_wide && !demand->condition;
    walk_stmt(&(Walker){.stmt = find_loop, .context = &is_nest}, loop->loop.body);
    return is_wide && !is_nest && test && test->kind == EXPR_BINARY &&
           (test->binary.op == BINARY_LESS || test->binary.op == BINARY_LESS_EQUAL) &&
           expr_constant(test->binary.right, &bound) && bound <= FEW;
}

/* It may end long before the end of its range. */
static bool is_search(const Placer *placer, Stmt *loop) {
    bool is_nest = false;
    walk_stmt(&(Walker){.stmt = find_loop, .context = &is_nest}, loop->loop.body);
    const Expr *test = loop->loop.condition;
    return !is_nest && !stmt_effects(placer->calls, loop).writes_memory &&
           (exits_of(placer->arena, loop).count > 0 ||
            (test && test->kind == EXPR_BINARY && test->binary.op == BINARY_AND));
}

static bool place_in_loop(Placer *placer, Stmt *loop) {
    if (placer_launches(placer, loop) && !placer->own->residency.needs_allocation_sizes)
        placer->own->residency.needs_allocation_sizes = launches_walk_in(&placer->functions, loop);
    const bool has_access = placer->may_hold && !placer->is_covered &&
                            !placer_unsettles(placer, loop) &&
                            may_access_resident(&placer->functions.guarded_variables, loop, NULL);
    if (!has_access || !placer_can_go_before(placer, loop))
        return place_in_loop_parts(placer, loop);
    Demands demands;
    /* Nothing may stand between the loops that another compiler's pragma collapses. */
    const bool is_collapsed = loop->foreign_pragma && strstr(loop->foreign_pragma, "collapse");
    const bool is_summarized = summarize_loop(placer, loop, &demands);
    if ((!is_summarized || picks_few_elements(loop, &demands) || is_search(placer, loop)) &&
        !is_collapsed)
        return place_in_loop_parts(placer, loop);
    add_before(placer, loop, demands);
    placer->is_covered = true;
    const bool is_placed = place_in_loop_parts(placer, loop);
    placer->is_covered = false;
    return is_placed;
}

static bool place_in_if(Placer *placer, Stmt *stmt) {
    if (!place_in_full_expr(placer, stmt->branch.condition))
        return false;
    const unsigned may_hold = placer->may_hold;
    if (!place_in_stmt(placer, stmt->branch.then))
        return false;
    placer->may_hold = may_hold;
    return place_in_stmt(placer, stmt->branch.otherwise);
}

/* A launch's own loop is the runtime's to guard, if it runs on the host. */
static bool place_in_directive(Placer *placer, Stmt *stmt) {
    const Directive *directive = stmt->directive.directive;
    if (placer->may_hold &&
        !add_before(placer, stmt,
                    summarize_all(placer, clause_statements(placer->arena, directive))))
        return false;
    placer->may_hold |= stmt_moves_listed_data(stmt) ? LISTED_DATA : 0;
    return stmt_is_launch(&placer->functions, stmt) || place_in_stmt(placer, stmt->directive.body);
}

static bool place_inside(Placer *placer, Stmt *stmt) {
    if (construct_of(&placer->functions, stmt) != CONSTRUCT_NONE)
        return false;
    switch (stmt->kind) {
    case STMT_EMPTY:
    case STMT_GOTO:
    case STMT_BREAK:
    case STMT_CONTINUE: return true;
    case STMT_BLOCK: return place_in_all(placer, &stmt->block);
    case STMT_DECLARE: return place_in_full_expr(placer, stmt->declare.initializer);
    case STMT_EXPRESSION:
    case STMT_RETURN: return place_in_full_expr(placer, stmt->expression);
    case STMT_IF: return place_in_if(placer, stmt);
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO: return place_in_loop(placer, stmt);
    case STMT_SWITCH: return place_in_loop_parts(placer, stmt);
    case STMT_CASE: return place_in_stmt(placer, stmt->case_label.body);
    case STMT_LABEL: return place_in_stmt(placer, stmt->label.body);
    case STMT_DIRECTIVE: return place_in_directive(placer, stmt);
    case STMT_ATOMIC:
    case STMT_CANDIDATE:
    case STMT_BARRIER:
    case STMT_UNSUPPORTED: break;
    }
    return false;
}

typedef struct {
    const Placer *placer;
    bool is_found;
} Search;

/* Another file's function may lack guards, and a clock must be read after the kernel has ended. */
static bool find_call_that_needs_edit(Expr *expr, void *context) {
    Search *search = context;
    if (expr->kind != EXPR_CALL)
        return true;
    const Call call = call_read(&search->placer->functions, expr);
    search->is_found |= call_reads_clock(search->placer, expr->call.function) ||
                        (call.kind == CALL_LAUNCHING && call.callee && !call.callee->is_editable);
    return true;
}

/* As for `CHECK(step(u))`, which touches nothing itself. Any second call flushes on return. */
static Demands demands_of_launching(Placer *placer, Stmt *stmt) {
    Search search = {.placer = placer};
    walk_stmt(&(Walker){.expr = find_call_that_needs_edit, .context = &search}, stmt);
    if (search.is_found || summarize_all(placer, stmt).count > 0)
        return demand_flush(placer, stmt,
                            "a launch or a launching call in code that gpupp cannot edit",
                            "write the statement without the macro");
    Demands demands = {0};
    VEC_PUSH(placer->arena, demands, (Demand){.kind = DEMAND_CALL});
    return demands;
}

static Demands demands_of_whole(Placer *placer, Stmt *stmt) {
    if (construct_of(&placer->functions, stmt) == CONSTRUCT_OPAQUE)
        return summarize_team(placer, stmt);
    return placer_launches(placer, stmt) ? demands_of_launching(placer, stmt)
                                         : summarize_all(placer, stmt);
}

/* What is handed over before an OpenMP construct cannot include what is listed inside it. */
static bool hand_over_in_region(Stmt *stmt, void *context) {
    Placer *placer = context;
    if (stmt_is_directive(stmt, DIRECTIVE_DATA)) {
        Stmt *body = stmt->directive.body;
        Demands demands = demand_flush(placer, body, "an OpenMP construct", NULL);
        demands.items[0].is_for_listed = true;
        if (demands.count > 1)
            add_before(placer, body, demands);
    }
    return !stmt_is_launch(&placer->functions, stmt);
}

static bool is_unseen_call(const Placer *placer, const Stmt *stmt) {
    return stmt->kind == STMT_EXPRESSION && stmt->expression->kind == EXPR_CALL &&
           stmt->expression->call.function &&
           call_read(&placer->functions, stmt->expression).kind == CALL_UNSEEN;
}

static unsigned any_data(const Placer *placer) {
    return AUTOMATIC_DATA | (placer->functions.meets_listed_data ? LISTED_DATA : 0);
}

/* False if it must be guarded as part of something larger. */
static bool place_in_stmt(Placer *placer, Stmt *stmt) {
    if (!stmt)
        return true;
    if (placer->has_labels || map_get(&placer->entered, stmt))
        placer->may_hold = any_data(placer);
    const unsigned may_hold_after = placer->may_hold | placer_leaves(placer, stmt);
    if (!may_hold_after)
        return true;
    const size_t placed = placer->own->residency.guards.count;
    if ((stmt->kind == STMT_DIRECTIVE || stmt->kind == STMT_FOR) && placer_launches(placer, stmt))
        placer_add(placer, (Guard){GUARD_STAY, .place = stmt->place, .launch = stmt});
    bool is_placed = place_inside(placer, stmt);
    if (!is_placed) {
        placer->own->residency.guards.count = placed;
        is_placed = add_before(placer, stmt, demands_of_whole(placer, stmt));
        if (construct_of(&placer->functions, stmt) == CONSTRUCT_OPAQUE)
            walk_stmt(&(Walker){.stmt = hand_over_in_region, .context = placer}, stmt);
    }
    placer->may_hold = may_hold_after & ~(is_unseen_call(placer, stmt) ? AUTOMATIC_DATA : 0U);
    return is_placed;
}

void place_in_function(Placer *placer, const FunctionFacts *facts) {
    const Function *function = facts->function;
    placer_turn_to(placer, function);
    Stmt *body = function->body;
    placer->launching = placer->unsettling = placer->entered = placer->slots = (Map){0};
    Marker marker = {.placer = placer};
    marker.walker = (Walker){mark_stmt, mark_expr, &marker};
    walk_stmt(&marker.walker, body);
    placer->has_labels = marker.labels > 0;

    const bool is_entry = function_is_offered(facts) ||
                          (function->is_address_taken && placer->functions.meets_listed_data);
    if (function_is_offered(facts))
        VEC_PUSH(placer->arena, placer->own->residency.offered, facts->function);
    if (is_entry)
        placer_declare_entry(placer, facts);
    placer->may_hold = is_entry || facts->callers.count > 0 ? any_data(placer) : 0;

    if (facts->traits & LAUNCHES) {
        placer_add(placer, (Guard){GUARD_FRAME, body->span,
                                   .place = source_place(function->unit, body->span.end - 1)});
        place_local_arrays(placer);
    }
    const size_t placed = placer->own->residency.guards.count;
    if (!place_inside(placer, body)) {
        placer->own->residency.guards.count = placed;
        const Demands demands = demands_of_whole(placer, body);
        placer_add(placer,
                   (Guard){GUARD_STATEMENT, body->span, function->place, .demands = demands});
    }
}
