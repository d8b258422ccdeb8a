/* What stands before and after a statement. The code holds no label. */
#include "facts/flow/liveness.h"
#include "respell/speller.h"

static void insert(Speller *speller, Stmt *block, size_t index, Stmt *stmt) {
    StmtVec *all = &block->block;
    VEC_PUSH(speller->arena, *all, stmt);
    for (size_t i = all->count - 1; i > index; i--)
        all->items[i] = all->items[i - 1];
    all->items[index] = stmt;
    speller->has_changed = true;
}

void insert_before(Speller *speller, Position *at, Stmt *stmt) {
    insert(speller, at->block, at->index++, stmt);
}

void insert_after(Speller *speller, const Position *at, Stmt *stmt) {
    insert(speller, at->block, at->index + 1, stmt);
}

static bool reads_from(const Speller *speller, const Stmt *block, size_t first, Symbol *variable) {
    const StmtVec rest = {block->block.items + first, block->block.count - first, 0};
    Graph *graph = graph_build(speller->arena, &rest, &(ExprVec){0});
    return usage_exposed(usage_of(speller->compiler->flow, graph, variable_subject(variable)));
}

bool is_read_after(const Speller *speller, const Position *at, Symbol *variable) {
    for (; at; at = at->outer) {
        if (reads_from(speller, at->block, at->index + 1, variable))
            return true;
        for (size_t i = 0; i < at->index; i++) {
            const Stmt *earlier = at->block->block.items[i];
            if (earlier->kind == STMT_DECLARE && earlier->declare.symbol == variable)
                return false;
        }
        if (at->loop && (expr_mentions(at->loop->loop.condition, variable) ||
                         expr_mentions(at->loop->loop.step, variable) ||
                         reads_from(speller, at->block, 0, variable)))
            return true;
    }
    return speller->launch &&
           use_after_launch(speller->compiler->liveness, speller->launch, variable).kind >
               LATER_UNLIKELY;
}

Expr *value_before(const Speller *speller, const Position *at, Symbol *variable) {
    Uses since = uses_of(speller->arena, speller->compiler->calls, stmt_at(at), NULL);
    for (size_t i = at->index; i-- > 0;) {
        Stmt *stmt = at->block->block.items[i];
        Symbol *given = NULL;
        Expr **value = stmt_given_value(stmt, &given);
        uses_add(&since, stmt, NULL);
        if (value && given == variable && expr_is_stable(&since, *value))
            return expr_clone(speller->arena, *value);
        const Uses own = uses_of(speller->arena, NULL, stmt, NULL);
        if (uses_has(&own, variable, ASSIGNED | DECLARED))
            break;
    }
    return expr_symbol(speller->arena, variable, stmt_at(at)->place);
}

bool is_plain_variable(const Symbol *symbol) {
    return !symbol_is_static(symbol) && !symbol->is_address_taken && !symbol->has_cleanup &&
           !symbol->type->is_volatile && !symbol->type->is_atomic;
}

Symbol *new_local(const Speller *speller, const char *name, const Type *type, Place place) {
    Symbol *symbol =
        symbol_new(speller->arena, name, type_with_const(speller->arena, type, false), place);
    symbol->owner = speller->owner;
    return symbol;
}
