#include "outline/implied.h"

#include "facts/flow/usage.h"
#include "facts/update.h"
#include "ir/clone.h"
#include "ir/expr.h"
#include "ir/stmt.h"
#include "outline/unfold.h"

typedef struct {
    Compiler *compiler;
    const Nest *nest;
    size_t number;
    Uses uses;
    ExprVec named;
    ImpliedVec found;
} Search;

static void note_named(Search *search, Expr *target) {
    if (target)
        VEC_PUSH(search->compiler->arena, search->named, expr_without_conversions(target));
}

static bool has_no_home(const Search *search, const Symbol *variable) {
    const Nest *nest = search->nest;
    return nest->idioms && nest_declares_as_written(search->compiler->arena, nest, variable);
}

/* What a pointer leads to may not be there, so it needs the care of src/idioms/places.c. */
static bool is_free_target(const Search *search, const Expr *target) {
    const Location location = location_of(target);
    const Symbol *variable = expr_variable(target);
    if (!variable || !location.is_exact || location.is_in_array ||
        uses_has(&search->uses, variable, DECLARED) || has_no_home(search, variable))
        return false;
    VEC_EACH (named, search->named)
        if (expr_contains(target, *named))
            return false;
    return true;
}

static Operand operand_of(Arena *arena, const Expr *target) {
    if (target && target->kind == EXPR_SYMBOL && target->symbol->is_lasting)
        return (Operand){target->symbol->host_text, target->place, expr_clone(arena, target)};
    return target
               ? (Operand){expr_describe(arena, target), target->place, expr_clone(arena, target)}
               : (Operand){0};
}

static void note_update(Search *search, const Update *update) {
    Arena *arena = search->compiler->arena;
    const Idioms *idioms = search->nest->idioms;
    if (idioms && idioms->has_repeatable_sums && !type_is_integer(update->target->type) &&
        !atomic_op_selects(update->op))
        return;
    if (!is_free_target(search, update->target) ||
        (update->index && !is_free_target(search, update->index_target)))
        return;
    const ReduceItem item = {update_reduce_op(update),
                             {.base = operand_of(arena, update->target)},
                             operand_of(arena, update->index_target)};
    VEC_PUSH(arena, search->found, (Implied){search->number, item});
    note_named(search, update->target);
    note_named(search, update->index_target);
}

/* `at = e < m ? i : at;` and the update of `m` after it are one. */
static void note_joined(Search *search, const StmtVec *block) {
    Compiler *compiler = search->compiler;
    for (size_t i = 1; i < block->count; i++) {
        Update update;
        if (block->items[i - 1]->kind != STMT_EXPRESSION ||
            !selection_read(compiler->arena, compiler->calls, block->items[i], &update))
            continue;
        Stmt *first = stmt_clone(compiler->arena, block->items[i - 1]);
        if (join_index_update(compiler->arena, compiler->calls, first,
                              stmt_clone(compiler->arena, block->items[i])) &&
            update_read(compiler->arena, compiler->calls, first, &update))
            note_update(search, &update);
    }
}

static bool search_stmt(Stmt *stmt, void *context) {
    Search *search = context;
    Compiler *compiler = search->compiler;
    const Walker walker = {.stmt = search_stmt, .context = search};
    Update update;
    if (stmt->kind == STMT_BLOCK)
        note_joined(search, &stmt->block);
    if (stmt->kind == STMT_FOR && stmt->loop.step)
        walk_stmt(&walker, stmt_of_expr(compiler->arena, stmt->loop.step));
    if (update_read(compiler->arena, compiler->calls, stmt, &update)) {
        note_update(search, &update);
        return false;
    }
    const Expr *tested = stmt->kind == STMT_IF ? stmt->branch.condition : NULL;
    if (stmt->kind == STMT_EXPRESSION || (tested && expr_find_kind(tested, EXPR_ASSIGN))) {
        Stmt *copy = stmt_clone(compiler->arena, stmt);
        if ((tested ? unfold_condition : unfold_statement)(compiler->arena, compiler->calls,
                                                           copy)) {
            walk_stmt(&walker, copy);
            return false;
        }
    }
    return !stmt_is_directive(stmt, DIRECTIVE_ATOMIC);
}

static void note_clauses(Search *search, const Directive *directive) {
    VEC_EACH (item, directive->reductions) {
        note_named(search, item->target.base.expr);
        note_named(search, item->index.expr);
    }
    VEC_EACH (item, directive->privates)
        note_named(search, item->base.expr);
}

static void search_nest(Compiler *compiler, const Nest *nest, size_t number, ImpliedVec *found) {
    Search search = {compiler, nest, number,
                     .uses = uses_of(compiler->arena, NULL, nest->stmt, NULL)};
    note_clauses(&search, nest->directive);
    if (nest->launch)
        VEC_EACH (item, nest->launch->directive->reductions)
            note_named(&search, item->target.base.expr);
    /* What is assigned before it is used is a temporary. */
    Graph *graph = graph_of_stmt(compiler->arena, nest->body);

    walk_stmt(&(Walker){.stmt = search_stmt, .context = &search}, nest->body);
    VEC_EACH (implied, search.found)
        if (usage_exposed(
                usage_of(compiler->flow, graph,
                         variable_subject(expr_variable(implied->item.target.base.expr)))))
            VEC_PUSH(compiler->arena, *found, *implied);
}

ImpliedVec implied_reductions(Compiler *compiler, const Nest *launch) {
    ImpliedVec found = {0};
    for (size_t i = 0; i < launch->inner.count; i++)
        search_nest(compiler, launch->inner.items[i], i + 1, &found);
    search_nest(compiler, launch, 0, &found);
    return found;
}

const Nest *with_reductions(Arena *arena, const Nest *launch, const ImpliedVec *added) {
    if (added->count == 0)
        return launch;
    Nest *copy = nest_clone(arena, launch);
    VEC_EACH (implied, *added) {
        Nest *nest = implied->nest ? copy->inner.items[implied->nest - 1] : copy;
        Directive *own = ARENA_NEW(arena, Directive);
        *own = *nest->directive;
        own->reductions.capacity = own->reductions.count;
        VEC_PUSH(arena, own->reductions, implied->item);
        nest->directive = nest->stmt->directive.directive = own;
    }
    return copy;
}
