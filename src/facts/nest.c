#include "facts/nest.h"

#include "ir/clone.h"
#include "ir/expr.h"
#include "ir/stmt.h"

#include <assert.h>
#include <string.h>

typedef struct {
    Arena *arena;
    StmtVec found;
} Finder;

static bool find_gpu_loop(Stmt *stmt, void *context) {
    Finder *finder = context;
    if (stmt_is_directive(stmt, DIRECTIVE_LOOP) && !stmt->directive.shared)
        VEC_PUSH(finder->arena, finder->found, stmt);
    return !stmt_is_directive(stmt, DIRECTIVE_LAUNCH);
}

static StmtVec gpu_loops_in(Arena *arena, Stmt *launch) {
    Finder finder = {.arena = arena};
    walk_stmt_children(&(Walker){.stmt = find_gpu_loop, .context = &finder}, launch);
    return finder.found;
}

static Nest *nest_at(Arena *arena, const Nest *model, Stmt *stmt, Nest *launch) {
    Nest *nest = ARENA_NEW(arena, Nest);
    *nest = *model;
    nest->stmt = stmt;
    nest->directive = stmt->directive.directive;
    nest->launch = launch;
    memset(&nest->inner, 0, sizeof nest->inner);
    memset(&nest->reductions, 0, sizeof nest->reductions);
    VEC_EACH (reduction, model->reductions)
        VEC_PUSH(arena, nest->reductions, *reduction);
    if (model->loops.count > 0)
        nest_read_loops(arena, nest);
    if (launch)
        VEC_PUSH(arena, launch->inner, nest);
    return nest;
}

Nest *nest_with_tree(Arena *arena, const Nest *launch, Stmt *tree) {
    Nest *made = nest_at(arena, launch, tree, NULL);
    const StmtVec inner = gpu_loops_in(arena, tree);
    VEC_EACH (stmt, inner)
        nest_at(arena, launch, *stmt, made);
    return made;
}

Nest *nest_of_launch(Arena *arena, Function *function, const Stmt *origin) {
    return nest_with_tree(arena, &(Nest){.origin = origin, .function = function},
                          stmt_clone(arena, origin));
}

Nest *nest_clone(Arena *arena, const Nest *launch) {
    Nest *copy = nest_at(arena, launch, stmt_clone(arena, launch->stmt), NULL);
    copy->hoisted.capacity = copy->hoisted.count; /* so that adding one moves them */
    copy->hoisted_values = (Map){0};
    VEC_EACH (hoisted, copy->hoisted)
        map_put(arena, &copy->hoisted_values, hoisted->symbol, hoisted->value);
    const StmtVec inner = gpu_loops_in(arena, copy->stmt);
    assert(inner.count == launch->inner.count);
    for (size_t i = 0; i < inner.count; i++)
        nest_at(arena, launch->inner.items[i], inner.items[i], copy);
    return copy;
}

Symbol *nest_add_snapshot(Arena *arena, Nest *launch, const char *name, Expr *value,
                          bool is_certain) {
    Symbol *symbol =
        symbol_new(arena, name, type_with_const(arena, value->type, false), value->place);
    symbol->owner = launch->function;
    symbol->is_snapshot = true;
    symbol->stands_for = expr_describe(arena, value);
    VEC_PUSH(arena, launch->hoisted, (Hoisted){symbol, value, is_certain});
    map_put(arena, &launch->hoisted_values, symbol, value);
    return symbol;
}

static void read_between(Arena *arena, Between *between, Stmt *stmt) {
    if (stmt->kind == STMT_EMPTY || between->obstacle)
        return;
    const bool is_simple = stmt->kind == STMT_DECLARE || stmt->kind == STMT_EXPRESSION;
    if (between->loop || !(is_simple || stmt->kind == STMT_FOR || stmt->kind == STMT_BLOCK))
        between->obstacle = stmt;
    else if (is_simple)
        VEC_PUSH(arena, between->prelude, stmt);
    else if (stmt->kind == STMT_FOR)
        between->loop = stmt;
    else
        VEC_EACH (item, stmt->block)
            read_between(arena, between, *item);
}

Between nest_between(Arena *arena, Stmt *body) {
    Between between = {0};
    read_between(arena, &between, body);
    return between;
}

void nest_read_loops(Arena *arena, Nest *nest) {
    const LoopForm *known = nest->loops.items;
    const size_t known_count = nest->loops.count;
    memset(&nest->loops, 0, sizeof nest->loops);
    nest->body = nest->stmt->directive.body;
    for (size_t depth = 0; depth < (size_t)nest->directive->depth; depth++) {
        const Between between = nest_between(arena, nest->body);
        LoopForm form;
        const bool is_read =
            loop_form_read(arena, between.loop, &form, &(const char *){NULL}, &(Place){0});
        assert(is_read && between.loop && !between.obstacle);
        (void)is_read;
        form.prelude = between.prelude;
        form.is_ragged = depth < known_count && known[depth].is_ragged;
        VEC_PUSH(arena, nest->loops, form);
        nest->body = between.loop->loop.body;
    }
}

void nest_walk(const Walker *walker, const Nest *launch, bool with_host_bounds) {
    VEC_EACH (loop, launch->loops) {
        VEC_EACH (stmt, loop->prelude)
            walk_stmt(walker, *stmt);
        walk_expr(walker, loop->start);
        walk_expr(walker, with_host_bounds || loop->is_ragged ? loop->bound : NULL);
        walk_expr(walker, loop->step);
    }
    walk_stmt(walker, launch->body);
}

static bool add_stmt_uses(Stmt *stmt, void *uses) {
    uses_add(uses, stmt, NULL);
    return false;
}

static bool add_expr_uses(Expr *expr, void *uses) {
    uses_add(uses, NULL, expr);
    return false;
}

Uses nest_kernel_uses(Arena *arena, Calls *calls, const Nest *launch) {
    Uses uses = uses_of(arena, calls, NULL, NULL);
    nest_walk(&(Walker){add_stmt_uses, add_expr_uses, &uses}, launch, false);
    return uses;
}

const Variable *nest_variable(const Nest *nest, const Symbol *symbol) {
    return map_get(&nest->variable_by_symbol, symbol);
}

Reduction *nest_reduction(const Nest *nest, const Symbol *symbol) {
    if (!nest || !symbol)
        return NULL;
    VEC_EACH (reduction, nest->reductions)
        if (reduction->value == symbol || reduction->index == symbol)
            return reduction;
    return NULL;
}

const Nest *nest_inner(const Nest *launch, const Stmt *stmt) {
    if (stmt_is_directive(stmt, DIRECTIVE_LOOP))
        VEC_EACH (inner, launch->inner)
            if ((*inner)->stmt == stmt)
                return *inner;
    return NULL;
}

bool nest_declares_as_written(Arena *arena, const Nest *launch, const Symbol *symbol) {
    const Uses uses = uses_of(arena, NULL, (Stmt *)launch->origin, NULL);
    return uses_has(&uses, symbol, DECLARED);
}

bool nest_counts_with(const Nest *nest, const Symbol *symbol) {
    VEC_EACH (loop, nest->loops)
        if (loop->counter == symbol)
            return true;
    return false;
}

bool is_large_array(const Symbol *symbol) {
    const Type *type = symbol->type;
    return type->kind == TYPE_ARRAY && !symbol_is_static(symbol) &&
           (type->extent || type->size > LARGEST_THREAD_VARIABLE);
}

bool nest_is_bare(const Nest *launch) {
    const Directive *directive = launch->directive;
    return !directive->collapse.text && !directive->mapping.axes[0] &&
           directive->schedule == SCHEDULE_UNSET && !directive->grid_size.count &&
           !directive->iters_per_thread.text && !directive->config.text &&
           !directive->privates.count && !launch->inner.count && !launch->effects.uses_thread_id;
}
