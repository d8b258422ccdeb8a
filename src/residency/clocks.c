/* A launch may return before its kernel ends, so a program that times itself must wait first. This
 * holds for listed data too, and so for every function of the file. */
#include "ir/walk.h"
#include "residency/placer.h"

typedef struct {
    Placer *placer;
    Walker walker;
    bool is_unplaced; /* a call in a macro, for the nearest statement with text of its own */
} Timer;

static void add_wait(Placer *placer, GuardKind kind, Span span, Place place) {
    Guard guard = {kind, span, .place = place};
    VEC_PUSH(placer->arena, guard.demands, (Demand){.kind = DEMAND_WAIT});
    placer_add(placer, guard);
}

bool call_reads_clock(const Placer *placer, const Function *function) {
    const FunctionFacts *facts = function_facts(&placer->functions, function);
    if (facts)
        return !facts->is_editable && facts->traits & READS_CLOCK;
    return host_function(function) && host_function(function)->kind == HOST_CLOCK;
}

static bool visit_expr(Expr *expr, void *context) {
    Timer *timer = context;
    if (expr->kind != EXPR_CALL || !call_reads_clock(timer->placer, expr->call.function))
        return true;
    if (span_is_empty(expr->span))
        timer->is_unplaced = true;
    else
        add_wait(timer->placer, GUARD_EXPRESSION, expr->span, expr->place);
    return true;
}

static bool visit_stmt(Stmt *stmt, void *context) {
    Timer *timer = context;
    if (stmt_is_launch(&timer->placer->functions, stmt))
        return false;
    const bool was_unplaced = timer->is_unplaced;
    timer->is_unplaced = false;
    walk_stmt_children(&timer->walker, stmt);
    if (timer->is_unplaced && !span_is_empty(stmt->span) && stmt->kind != STMT_CASE &&
        stmt->kind != STMT_LABEL &&
        construct_of(&timer->placer->functions, stmt) == CONSTRUCT_NONE) {
        add_wait(timer->placer, stmt->kind == STMT_DECLARE ? GUARD_DECLARATION : GUARD_STATEMENT,
                 stmt->span, stmt->place);
        timer->is_unplaced = false;
    }
    timer->is_unplaced |= was_unplaced;
    return false;
}

void place_clock_waits(Placer *placer, const Function *function) {
    Timer timer = {.placer = placer};
    timer.walker = (Walker){visit_stmt, visit_expr, &timer};
    placer_turn_to(placer, function);
    walk_stmt(&timer.walker, function->body);
}
