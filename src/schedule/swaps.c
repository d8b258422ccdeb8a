/* A time loop that exchanges pointers is written out until they are back in place, with the names
 * exchanged instead. Then each has one target, and the host's need not change. */
#include "schedule/swaps.h"

#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"

enum { LONGEST_PERIOD = 3 };

static bool is_plain_pointer(const Symbol *symbol) {
    return symbol->type->kind == TYPE_POINTER && !symbol->is_address_taken &&
           !symbol_is_static(symbol);
}

static bool rename_symbol(Expr *expr, void *holds) {
    if (expr->kind == EXPR_SYMBOL && map_get(holds, expr->symbol))
        expr->symbol = map_get(holds, expr->symbol);
    return true;
}

/* If it is `p = q`, notes that `p` holds what `q` did. */
static bool follow_copy(Arena *arena, const Stmt *stmt, Map *holds) {
    const Expr *store = stmt->kind == STMT_EXPRESSION && expr_is_plain_store(stmt->expression)
                            ? stmt->expression
                            : NULL;
    Symbol *target = stmt->kind == STMT_DECLARE ? stmt->declare.symbol
                     : store && store->assign.target->kind == EXPR_SYMBOL
                         ? store->assign.target->symbol
                         : NULL;
    const Expr *value = !target ? NULL : store ? store->assign.value : stmt->declare.initializer;
    if (!value || value->kind != EXPR_SYMBOL || !is_plain_pointer(target) ||
        !is_plain_pointer(value->symbol) || !type_same(target->type, value->type))
        return false;
    Symbol *held = map_get(holds, value->symbol);
    map_put(arena, holds, target, held ? held : value->symbol);
    return true;
}

/* Adds the iteration that is `ahead` of the counter. False if a pointer also changes in another
 * way. */
static bool add_iteration(Arena *arena, Function *owner, const LoopForm *loop, int64_t ahead,
                          Map *holds, Stmt *block) {
    const Uses uses = uses_of(arena, NULL, loop->stmt->loop.body, NULL);
    Map names = {0};
    VEC_EACH (symbol, uses.symbols)
        if (!uses_has(&uses, *symbol, DECLARED))
            map_put(arena, &names, *symbol, *symbol);
    Stmt *body = stmt_instance(arena, loop->stmt->loop.body, owner, names, false),
         *kept = stmt_new(arena, STMT_BLOCK, body->place);
    const Type *type = loop->counter->type;
    Expr *counter = expr_symbol(arena, loop->counter, body->place);
    if (ahead != 0)
        replace_all(arena, body, NULL, counter,
                    expr_binary(arena, BINARY_ADD, type, counter,
                                expr_integer(arena, type, ahead, body->place)));
    VEC_EACH (stmt, body->block) {
        if (follow_copy(arena, *stmt, holds))
            continue;
        const Uses own = uses_of(arena, NULL, *stmt, NULL);
        VEC_EACH (symbol, own.symbols)
            if ((*symbol)->type->kind == TYPE_POINTER && uses_has(&own, *symbol, ASSIGNED) &&
                !uses_has(&own, *symbol, DECLARED))
                return false;
        walk_stmt(&(Walker){.expr = rename_symbol, .context = holds}, *stmt);
        VEC_PUSH(arena, kept->block, *stmt);
    }
    VEC_PUSH(arena, block->block, kept);
    return true;
}

/* A pointer that is not, must be of no use afterwards. */
static bool are_back(Compiler *compiler, Function *owner, const Stmt *host_loop, const Uses *uses,
                     const Map *holds) {
    Graph *graph = graph_of_stmt(compiler->arena, host_loop->loop.body);
    VEC_EACH (symbol, uses->symbols) {
        const Symbol *held = map_get(holds, *symbol);
        if (held && held != *symbol &&
            (usage_exposed(usage_of(compiler->flow, graph, variable_subject(*symbol))) ||
             later_use(compiler->liveness, owner, host_loop, *symbol).kind != LATER_NEVER))
            return false;
    }
    return true;
}

Period unroll_swaps(Compiler *compiler, Function *owner, const Stmt *host_loop, Stmt *rest) {
    Arena *arena = compiler->arena;
    const Period none = {.length = 1};
    LoopForm loop;
    int64_t step = 0;
    const bool has_jump = stmt_holds_kind(rest, STMT_BREAK) || stmt_holds_kind(rest, STMT_CONTINUE);
    if (has_jump || rest->loop.body->kind != STMT_BLOCK || !loop_counts(arena, rest, &loop) ||
        loop_may_not_end(&loop) || !expr_constant(loop.step, &step) || step != 1 ||
        !type_is_integer(loop.counter->type) || loop.counter->is_address_taken ||
        loop.counter->type->size < type_int.size ||
        !type_same(loop.bound->type, loop.counter->type))
        return none;
    const Uses uses = uses_of(arena, NULL, rest->loop.body, NULL);
    Stmt *block = stmt_new(arena, STMT_BLOCK, rest->place);
    Map holds = {0};
    for (int length = 1; length <= LONGEST_PERIOD; length++) {
        if (!add_iteration(arena, owner, &loop, loop.counts_down ? 1 - length : length - 1, &holds,
                           block))
            return none;
        if (!are_back(compiler, owner, host_loop, &uses, &holds))
            continue;
        if (length == 1)
            return none;
        Expr *stride = rest->loop.step =
            expr_new(arena, EXPR_ASSIGN, loop.counter->type, rest->place);
        stride->assign.op = loop.counts_down ? BINARY_SUBTRACT : BINARY_ADD;
        stride->assign.target = expr_symbol(arena, loop.counter, rest->place);
        stride->assign.value = expr_integer(arena, loop.counter->type, length, rest->place);
        stride->assign.computed_as = loop.counter->type;
        rest->loop.body = block;
        loop.bound = expr_clone(arena, loop.bound);
        fold_const_variables(loop.bound);
        return (Period){length, loop};
    }
    return none;
}
