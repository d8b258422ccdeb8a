/* A term is a largest part of the step that depends on the loops of only one side. */
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "schedule/contractor.h"

enum { MOST_TERMS = 4 };

/* Sets of loops have a bit for each. */
typedef struct {
    const Arranger *arranger;
    Contraction *contraction;
    const Loops *parallel;
    size_t column;
    Uses step;
    unsigned of_rows, of_columns;
    bool has_failed;
} Sorter;

static unsigned loops_in(const Sorter *sorter, const Expr *expr) {
    unsigned loops = 0;
    for (size_t i = 0; i < sorter->parallel->count; i++)
        loops |= (unsigned)expr_mentions(expr, sorter->parallel->items[i].counter) << i;
    return loops;
}

static bool sort_load(Expr *expr, void *context) {
    Sorter *sorter = context;
    if (!expr_is_indirect(expr))
        return true;
    const unsigned loops = loops_in(sorter, expr);
    *(loops >> sorter->column & 1 ? &sorter->of_columns : &sorter->of_rows) |= loops;
    return false;
}

static bool varies(const Sorter *sorter, const Expr *expr) {
    VEC_EACH (loop, sorter->contraction->depth)
        if (expr_mentions(expr, loop->counter))
            return true;
    return loops_in(sorter, expr) != 0;
}

static bool is_set_by_step(const Expr *expr, const void *context) {
    const Sorter *sorter = context;
    return expr->kind == EXPR_SYMBOL && expr->symbol->type->kind != TYPE_ARRAY &&
           uses_has(&sorter->step, expr->symbol, ASSIGNED | DECLARED);
}

static void add_term(Sorter *sorter, Side *side, const Expr *expr) {
    Arena *arena = sorter->arranger->arena;
    VEC_EACH (known, side->terms)
        if (expr_equal(*known, expr))
            return;
    const Expr *load = expr_find_kind(expr, EXPR_INDEX),
               *array = expr_find_kind(load ? load : expr, EXPR_SYMBOL);
    sorter->has_failed |=
        side->terms.count == MOST_TERMS || expr->type->size > type_long.size ||
        !type_is_arithmetic(expr->type) || expr->type->kind == TYPE_COMPLEX ||
        (side->terms.count > 0 && !type_same(side->terms.items[0]->type, expr->type));
    VEC_PUSH(arena, side->terms, expr_clone(arena, expr));
    VEC_PUSH(arena, side->names,
             symbol_new(arena,
                        arena_printf(arena, "%s_%s", array->symbol->name,
                                     side->loops.items[side->loops.count - 1].counter->name),
                        type_with_const(arena, expr->type, false), expr->place));
}

/* Only what every step evaluates may be loaded ahead. */
static bool find_terms(Expr *expr, void *context) {
    Sorter *sorter = context;
    if (!varies(sorter, expr))
        return false;
    const unsigned loops = loops_in(sorter, expr);
    const bool is_of_rows = !(loops & ~sorter->of_rows);
    if ((is_of_rows || !(loops & ~sorter->of_columns)) &&
        !expr_find(expr, is_set_by_step, sorter) &&
        expr_is_pure(sorter->arranger->compiler->calls, expr)) {
        add_term(sorter, is_of_rows ? &sorter->contraction->rows : &sorter->contraction->columns,
                 expr);
        return false;
    }
    Expr *certain = expr->kind == EXPR_CONDITIONAL ? expr->conditional.condition
                    : expr->kind == EXPR_BINARY && binary_op_is_logical(expr->binary.op)
                        ? expr->binary.left
                        : NULL;
    sorter->has_failed |= expr_is_address(expr);
    walk_expr(&(Walker){.expr = find_terms, .context = sorter}, certain);
    return !certain;
}

static bool find_certain_terms(Stmt *stmt, void *sorter) {
    if (stmt->kind == STMT_IF)
        walk_expr(&(Walker){.expr = find_terms, .context = sorter}, stmt->branch.condition);
    return stmt->kind != STMT_IF;
}

static bool find_leftover(Expr *expr, void *context) {
    Sorter *sorter = context;
    sorter->has_failed |= varies(sorter, expr) || touches_written(sorter->arranger, expr);
    return false;
}

static void name_terms(Sorter *sorter, Side *side) {
    const Arranger *arranger = sorter->arranger;
    const Loops *depth = &sorter->contraction->depth;
    sorter->has_failed |= side->terms.count == 0;
    for (size_t i = 0; i < side->terms.count; i++) {
        const Expr *term = side->terms.items[i];
        sorter->has_failed |= touches_written(arranger, term);
        replace_all(arranger->arena, sorter->contraction->step, NULL, term,
                    expr_symbol(arranger->arena, side->names.items[i], term->place));
        side->runs_along_depth |=
            is_contiguous(arranger->trace, term, depth->items[depth->count - 1].stmt) &&
            !is_contiguous(arranger->trace, term, side->loops.items[side->loops.count - 1].stmt);
    }
}

bool take_operands(const Arranger *arranger, Contraction *contraction, const Loops *parallel,
                   size_t column) {
    Arena *arena = arranger->arena;
    Sorter sorter = {arranger, contraction, parallel, column,
                     .step = uses_of(arena, NULL, contraction->step, NULL)};
    walk_stmt(&(Walker){.expr = sort_load, .context = &sorter}, contraction->step);
    for (size_t i = 0; i < parallel->count; i++) {
        Loops *group = !(sorter.of_rows >> i & 1)   ? &contraction->columns.loops
                       : sorter.of_columns >> i & 1 ? &contraction->batch
                                                    : &contraction->rows.loops;
        VEC_PUSH(arena, *group, parallel->items[i]);
    }
    if (!(sorter.of_columns >> column & 1) || contraction->rows.loops.count == 0)
        return false;
    walk_stmt(&(Walker){find_certain_terms, find_terms, &sorter}, contraction->step);
    name_terms(&sorter, &contraction->rows);
    name_terms(&sorter, &contraction->columns);
    walk_stmt(&(Walker){.expr = find_leftover, .context = &sorter}, contraction->step);
    return !sorter.has_failed;
}
