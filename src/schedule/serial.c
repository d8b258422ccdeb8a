/* A marked loop that is serial may hold parallel ones. It then becomes the body of a launch with
 * one iteration, whose team is as much of the device as those can use. */
#include "facts/flow/liveness.h"
#include "ir/expr.h"
#include "ir/stmt.h"
#include "schedule/arrangement.h"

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
            later_use(compiler->liveness, nest->function, nest_as_written(nest), symbol).kind >
                LATER_UNLIKELY);
}

/* With `x = x_before;` in front, a variable that the loop carries is a temporary of the launch. */
static void start_carried_variables(Compiler *compiler, const Nest *nest, Stmt *loop, Stmt *block) {
    Arena *arena = compiler->arena;
    const Uses uses = uses_of(arena, NULL, loop, NULL);
    Graph *graph = graph_build(arena, &(StmtVec){.items = &loop, .count = 1}, &(ExprVec){0});
    VEC_EACH (item, uses.symbols) {
        Symbol *symbol = *item;
        if (!uses_has(&uses, symbol, ASSIGNED) || uses_has(&uses, symbol, DECLARED) ||
            !type_is_scalar(symbol->type) || symbol_is_static(symbol) || symbol->is_address_taken ||
            symbol->is_register || is_reduced(nest->directive, symbol) ||
            !needs_value_before(compiler, nest, graph, symbol))
            continue;
        Symbol *before = symbol_new(arena, arena_printf(arena, "%s_before", symbol->name),
                                    symbol->type, symbol->place);
        before->owner = nest->function;
        before->host_text = symbol->name;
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
