/* Finds the variables that an iteration takes over from the one before, or that only some set. */
#include "idioms/idioms.h"
#include "idioms/rewriter.h"

#include <string.h>

enum { LARGEST_CARRIED = 64 };

const char *object_name(Arena *arena, Idioms *idioms, const Symbol *symbol, const char *kind) {
    const char *name = arena_printf(
        arena, "gpupp_%s_%s",
        expr_as_name(arena,
                     expr_symbol(arena, &(Symbol){symbol->name, .type = symbol->type}, NO_PLACE)),
        kind);
    if (map_get_string(&idioms->object_names, name))
        name = arena_printf(arena, "%s_%zu", name, idioms->object_names.count);
    map_put_string(arena, &idioms->object_names, name, idioms);
    return name;
}

typedef struct {
    const Symbol *symbol;
    bool is_found;
} Search;

static bool find_partial_use(Expr *expr, void *context) {
    Search *search = context;
    const Expr *written = expr_written_lvalue(expr), *array = expr_decayed_array(expr);
    search->is_found |=
        (expr_variable(written) == search->symbol && written->kind != EXPR_SYMBOL) ||
        expr_variable(expr_is_address(expr) ? expr->unary.operand : array) == search->symbol;
    return true;
}

static bool is_carried(const Rewriter *rewriter, Symbol *symbol) {
    const Type *type = symbol->type;
    Search search = {symbol, false};
    walk_stmt(&(Walker){.expr = find_partial_use, .context = &search}, rewriter->body);
    const Expr *name = name_of(rewriter, symbol);
    if (search.is_found || type->kind == TYPE_ARRAY || type_holds_pointer(type) ||
        type->is_volatile || type->size > LARGEST_CARRIED ||
        nest_counts_with(rewriter->nest, symbol) || nest_reduction(rewriter->nest, symbol) ||
        is_named_in_clause(rewriter, name))
        return false;
    const Usage *usage = usage_in_code(rewriter, rewriter->body, symbol);
    bool is_assigned = true;
    VEC_EACH (piece, usage->pieces) {
        is_assigned &= piece->is_assigned;
        if (piece->atomic)
            return false;
    }
    const bool is_shared = is_flag(rewriter, name) && !map_get(&rewriter->idioms->starts, symbol) &&
                           !rewriter->idioms->may_leave;
    return usage_exposed(usage) || (!is_assigned && !is_shared && is_read_later(rewriter, symbol));
}

const Nest *start_carried_values(Compiler *compiler, const Nest *given) {
    if (!given->idioms || given->idioms->skew)
        return given;
    Arena *arena = compiler->arena;
    Nest *nest = nest_clone(arena, given);
    const Rewriter rewriter = rewriter_of(compiler, nest);
    Idioms *idioms = nest->idioms;
    const Uses uses = uses_of(arena, compiler->calls, nest->body, NULL),
               whole = uses_of(arena, NULL, nest->stmt, NULL);
    StmtVec starts = {0};
    VEC_EACH (item, uses.symbols) {
        Symbol *symbol = *item;
        if (nest_reduction(nest, symbol) && map_get(&idioms->starts, symbol))
            snapshot_of(&rewriter, symbol);
        if (!uses_has(&uses, symbol, ASSIGNED) || uses_has(&whole, symbol, DECLARED) ||
            uses_has(&uses, symbol, NAMED_BY_CALLEE) || !is_carried(&rewriter, symbol))
            continue;
        Expr *value = closed_form(&rewriter, symbol);
        if (!value) {
            const char *name = object_name(arena, idioms, symbol, "scan");
            value = order_call(arena, name, "so_far", symbol->type, NULL, rewriter.loop->place);
            VEC_PUSH(arena, idioms->carried,
                     (Carried){symbol, snapshot_of(&rewriter, symbol), name,
                               .marker = value->call.function});
        }
        VEC_PUSH(arena, starts, assigning(&rewriter, symbol, value));
    }
    for (size_t i = starts.count; i-- > 0;)
        add_at_start(&rewriter, starts.items[i]);
    return nest;
}
