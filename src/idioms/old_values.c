/* A read of what only later iterations write is made in a phase of its own, before any of them has.
 */
#include "idioms/splitter.h"

/* Its own unit, or one before it, writes there in a later iteration, and nothing does in an
 * earlier. */
static bool is_overtaken(Splitter *splitter, const Access *read) {
    const bool expects = splitter->rewriter.idioms->expects_old_values;
    bool is_found = false;
    VEC_EACH (item, splitter->trace->accesses) {
        const Access *write = *item;
        if (!write->is_write || write->is_merger || write->object != read->object || !write->time)
            continue;
        if (unit_of(write) <= unit_of(read) && reaches_forward(splitter, read, write, expects)) {
            if (reaches_forward(splitter, write, read, false))
                return false;
            is_found = true;
        }
    }
    return is_found;
}

typedef struct {
    const Expr *identity;
    Expr *found;
    size_t count;
    bool is_place; /* it is stored to, or its address is taken */
} Search;

static bool find_load(Expr *expr, void *context) {
    Search *search = context;
    const Expr *place = expr_is_address(expr) ? expr->unary.operand : expr_written_lvalue(expr);
    search->is_place |= place && expr_identity(place) == search->identity;
    if (expr_identity(expr) == search->identity) {
        search->found = expr;
        search->count++;
    }
    return true;
}

static Search search_in(Stmt *unit, const Expr *load) {
    Search search = {.identity = expr_identity(load)};
    walk_stmt(&(Walker){.expr = find_load, .context = &search}, unit);
    return search;
}

typedef struct {
    Expr *load;
    Symbol *old;
    Stmt *slice;
    const Stmt *first; /* the unit before which it goes */
} OldValue;

static OldValue cut_load(Splitter *splitter, const Access *read, size_t position) {
    const Rewriter *rewriter = &splitter->rewriter;
    Arena *arena = rewriter->arena;
    Stmt *unit = rewriter->body->block.items[position];
    const Search search = search_in(unit, read->expr);
    if (search.count != 1 || search.is_place || !expr_is_pure(rewriter->calls, search.found))
        return (OldValue){0};
    const size_t first = start_of_slice(splitter, position);
    StmtVec units = units_from(splitter, first, position + 1);
    Stmt *copy = units.items[units.count - 1] = stmt_clone(arena, unit);
    Expr *load = search_in(copy, read->expr).found;
    Symbol *old =
        new_variable(rewriter, "old", expr_as_name(arena, read->object->address), load->type);
    *load = *expr_assignment(arena, name_of(rewriter, old), expr_moved(arena, load));
    old->stands_for = expr_describe(arena, search.found);
    return (OldValue){search.found, old, cut_slice(splitter, &units, old, true).code,
                      rewriter->body->block.items[first]};
}

static size_t position_of(const Splitter *splitter, const Stmt *unit) {
    size_t position = 0;
    while (splitter->rewriter.body->block.items[position] != unit)
        position++;
    return position;
}

void load_old_values(Splitter *splitter) {
    enum { MOST_OLD_VALUES = 16 };
    const Rewriter *rewriter = &splitter->rewriter;
    Arena *arena = rewriter->arena;
    VEC(OldValue) all = {0};
    Map seen = {0};
    VEC_EACH (item, splitter->trace->accesses) {
        const Access *read = *item;
        if (read->is_write || read->is_merger || !read->time || !read->object->is_written ||
            read->object->kind != OBJECT_ROOT || !read->within->marked ||
            read->expr->kind == EXPR_CALL || !type_can_be_held(read->expr->type) ||
            all.count == MOST_OLD_VALUES ||
            map_get(&splitter->added, rewriter->body->block.items[unit_of(read) - 1]) ||
            map_get(&seen, expr_identity(read->expr)) || !is_overtaken(splitter, read))
            continue;
        map_add(arena, &seen, expr_identity(read->expr));
        const OldValue value = cut_load(splitter, read, unit_of(read) - 1);
        if (value.slice)
            VEC_PUSH(arena, all, value);
    }
    VEC_EACH (value, all) {
        const size_t position = position_of(splitter, value->first);
        insert_unit(splitter, position, stmt_declaring(arena, value->old, NULL));
        insert_unit(splitter, position + 1, value->slice);
        add_note(rewriter, "%s is read before later iterations overwrite it",
                 value->old->stands_for);
    }
    VEC_EACH (value, all)
        *value->load = *expr_symbol(arena, value->old, value->load->place);
}
