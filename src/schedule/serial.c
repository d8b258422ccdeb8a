/* A marked loop that is serial may hold parallel ones. It then becomes the body of a launch with
 * one iteration, whose team is as much of the device as those can use. */
#include "facts/flow/liveness.h"
#include "ir/expr.h"
#include "ir/stmt.h"
#include "ir/walk.h"
#include "schedule/arrangement.h"
#include "schedule/arranger.h"

static bool is_reduced(const Directive *directive, const Symbol *symbol) {
    VEC_EACH (item, directive->reductions)
        if (expr_mentions(item->target.base.expr, symbol) ||
            expr_mentions(item->index.expr, symbol))
            return true;
    return false;
}

static bool needs_value_before(Compiler *compiler, const Nest *nest, Graph *graph, Symbol *symbol) {
    const Usage *usage = usage_of(compiler->flow, graph, variable_subject(symbol));
    bool is_assigned = true;
    VEC_EACH (piece, usage->pieces)
        is_assigned &= piece->is_assigned;
    return usage_exposed(usage) ||
           (!is_assigned &&
            use_after_launch(compiler->liveness, nest, symbol).kind > LATER_UNLIKELY);
}

/* With `x = x_before;` in front, a variable that the loop carries is a temporary of the launch. */
static void start_carried_variables(Compiler *compiler, Nest *nest, Stmt *loop, Stmt *block) {
    Arena *arena = compiler->arena;
    const Uses uses = uses_of(arena, NULL, loop, NULL);
    Graph *graph = graph_of_stmt(arena, loop);
    VEC_EACH (item, uses.symbols) {
        Symbol *symbol = *item;
        if (!uses_has(&uses, symbol, ASSIGNED) || uses_has(&uses, symbol, DECLARED) ||
            !type_is_scalar(symbol->type) || symbol_is_static(symbol) || symbol->is_address_taken ||
            symbol->is_register || is_reduced(nest->directive, symbol) ||
            !needs_value_before(compiler, nest, graph, symbol))
            continue;
        Symbol *before =
            nest_add_snapshot(arena, nest, arena_printf(arena, "%s_before", symbol->name),
                              expr_symbol(arena, symbol, symbol->place), true);
        VEC_PUSH(arena, block->block,
                 stmt_assigning(arena, expr_symbol(arena, symbol, loop->place),
                                expr_symbol(arena, before, loop->place)));
    }
}

const Nest *as_serial_nest(Compiler *compiler, const Nest *parsed) {
    Arena *arena = compiler->arena;
    Nest *nest = nest_clone(arena, parsed);
    Stmt *loop = nest->stmt->directive.body;
    const Place place = loop->place;
    Stmt *once = stmt_new(arena, STMT_FOR, place);
    Symbol *counter = symbol_new(arena, "once", &type_int, place);
    counter->owner = nest->function;
    VEC_PUSH(arena, once->loop.init,
             stmt_declaring(arena, counter, expr_integer(arena, &type_int, 0, place)));
    once->loop.condition =
        expr_binary(arena, BINARY_LESS, &type_int, expr_symbol(arena, counter, place),
                    expr_integer(arena, &type_int, 1, place));
    once->loop.step =
        expr_unary(arena, UNARY_POST_INCREMENT, &type_int, expr_symbol(arena, counter, place));
    once->loop.body = stmt_new(arena, STMT_BLOCK, place);
    start_carried_variables(compiler, nest, loop, once->loop.body);
    VEC_PUSH(arena, once->loop.body->block, loop);
    loop->foreign_pragma = NULL;
    nest->stmt->directive.body = once;
    nest->is_serial = true;
    return nest;
}

typedef struct {
    Arena *arena;
    int depth, deepest, deepest_slow, deepest_lone;
    bool has_spread_loop, has_shared_loop;
} Survey;

static bool survey_stmt(Stmt *stmt, void *context) {
    Survey *survey = context;
    LoopForm form;
    const SharedLoop *shared = stmt->kind == STMT_DIRECTIVE ? stmt->directive.shared : NULL;
    if (!shared && (stmt->kind < STMT_FOR || stmt->kind > STMT_DO ||
                    (loop_counts(survey->arena, stmt, &form) && is_short(&form, 1))))
        return true;
    Survey inner = {survey->arena, survey->depth + !shared, .deepest = survey->depth + 1,
                    .has_spread_loop = shared && !shared->only_sums};
    walk_stmt_children(&(Walker){.stmt = survey_stmt, .context = &inner}, stmt);
    const int slow = !inner.has_spread_loop ? inner.deepest : shared ? 0 : inner.deepest_slow;
    survey->deepest = inner.deepest > survey->deepest ? inner.deepest : survey->deepest;
    survey->deepest_slow = slow > survey->deepest_slow ? slow : survey->deepest_slow;
    survey->has_spread_loop |= inner.has_spread_loop;
    const int lone = shared ? 0 : inner.has_shared_loop ? inner.deepest_lone : inner.deepest;
    survey->deepest_lone = lone > survey->deepest_lone ? lone : survey->deepest_lone;
    survey->has_shared_loop |= shared || inner.has_shared_loop;
    return false;
}

bool serial_nest_is_slow(Arena *arena, const Nest *launch) {
    Survey survey = {.arena = arena};
    walk_stmt(&(Walker){.stmt = survey_stmt, .context = &survey}, launch->body);
    return !launch->arrangement->tiling && survey.deepest_slow == survey.deepest;
}

static bool calls_for_team(const Expr *expr, const void *calls) {
    return expr->kind == EXPR_CALL && expr->call.function->body &&
           function_effects((Calls *)calls, expr->call.function)->uses_team;
}

bool serial_nest_has_lone_loop(Compiler *compiler, const Nest *launch) {
    Survey survey = {.arena = compiler->arena};
    walk_stmt(&(Walker){.stmt = survey_stmt, .context = &survey}, launch->body);
    return !launch->arrangement->tiling && survey.deepest_lone == survey.deepest &&
           !stmt_find(launch->body, calls_for_team, compiler->calls);
}
