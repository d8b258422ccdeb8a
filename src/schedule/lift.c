/* Fuses the loops over a row, and interchanges them with the serial loops around them:
 *
 *     for j: c[j] = 0;  for k: for j: c[j] += ...
 *
 * becomes
 *
 *     for j: { c[j] = 0;  for k: c[j] += ... } */
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "schedule/contractor.h"

typedef struct {
    const Arranger *arranger;
    const Expr *element; /* the one that an iteration uses, of all that the launch writes */
    bool has_other;
} Owner;

static bool check_element(Expr *expr, void *context) {
    Owner *owner = context;
    if (!touches_written(owner->arranger, expr))
        return false;
    if (expr_is_indirect(expr) || expr->kind == EXPR_MEMBER) {
        owner->element = owner->element ? owner->element : expr;
        owner->has_other |= !expr_equal(owner->element, expr);
        return false;
    }
    owner->has_other |= expr->kind == EXPR_STATEMENTS || expr->kind == EXPR_SYMBOL ||
                        (expr->kind == EXPR_CALL && expr->call.function->body);
    return true;
}

static bool is_sum_of(const Expr *expr, const void *context) {
    const Verdict *verdict = context;
    return map_get(&verdict->summed, expr_identity(expr)) ||
           (expr->kind == EXPR_SYMBOL && map_get(&verdict->carried, symbol_identity(expr->symbol)));
}

const Verdict *verdict_without_sums(const Arranger *arranger, Stmt *loop, LoopForm *form) {
    Calls *calls = arranger->compiler->calls;
    const Verdict *verdict = parallel_verdict(arranger, loop, form);
    if (!verdict || verdict->sums.count == 0)
        return verdict;
    const Effects effects = stmt_effects(calls, loop);
    VEC_EACH (call, effects.calls)
        if (function_effects(calls, (*call)->call.function)->writes_memory)
            return NULL;
    return stmt_find(loop, is_sum_of, verdict) ? NULL : verdict;
}

static Stmt *innermost_of(Stmt *loop) {
    Stmt *inner = sole_statement(loop->loop.body);
    return inner->kind == STMT_FOR ? innermost_of(inner) : loop;
}

static bool have_same_values(const LoopForm *a, const LoopForm *b) {
    return a->test == b->test && a->counts_down == b->counts_down &&
           type_same(a->counter->type, b->counter->type) && expr_equal(a->start, b->start) &&
           expr_equal(a->bound, b->bound) && expr_equal(a->step, b->step);
}

static bool mark_bare_names(Expr *expr, void *uses) {
    if (expr->kind == EXPR_SYMBOL)
        uses_add_symbol(uses, expr->symbol, NAMED);
    return !expr_is_indirect(expr);
}

static bool note_test(Stmt *stmt, void *uses) {
    if (stmt->kind == STMT_IF)
        walk_expr(&(Walker){.expr = mark_bare_names, .context = uses}, stmt->branch.condition);
    return true;
}

static bool note_choice(Expr *expr, void *uses) {
    walk_expr(&(Walker){.expr = mark_bare_names, .context = uses},
              expr->kind == EXPR_CONDITIONAL ? expr->conditional.condition
              : expr->kind == EXPR_BINARY && binary_op_is_logical(expr->binary.op)
                  ? expr->binary.left
                  : NULL);
    return true;
}

/* A loop may be parallel only because, for each k, few of its iterations pass a test. */
static bool is_steered_by_outer_loop(Arena *arena, Stmt *block) {
    Uses tested = uses_of(arena, NULL, NULL, NULL);
    walk_stmt(&(Walker){note_test, note_choice, &tested}, block);
    VEC_EACH (item, block->block)
        for (Stmt *loop = *item; loop != innermost_of(loop);
             loop = sole_statement(loop->loop.body)) {
            LoopForm form;
            if (!loop_counts(arena, loop, &form) || uses_has(&tested, form.counter, NAMED))
                return true;
        }
    return false;
}

/* It may also follow other parallel loops of a perfect nest, which are lifted next. */
static bool stays_in_place(const Arranger *arranger, const Expr *element, Stmt *block,
                           const Uses *set) {
    Arena *arena = arranger->arena;
    Expr *rest = expr_clone(arena, element);
    for (Stmt *loop = sole_statement(block); loop->kind == STMT_FOR;
         loop = sole_statement(loop->loop.body)) {
        LoopForm form;
        if (verdict_without_sums(arranger, loop, &form) && has_fixed_header(arranger, &form))
            replace_all(arena, NULL, rest, expr_symbol(arena, form.counter, loop->place),
                        expr_integer(arena, form.counter->type, 0, loop->place));
    }
    return !expr_find(rest, expr_is_set_in, set);
}

void lift_common_loop(const Arranger *arranger, Stmt *block, Loops *lifted) {
    Arena *arena = arranger->arena;
    Stmt *fused = stmt_clone(arena, block);
    const Uses before = uses_of(arena, NULL, fused, NULL);
    Loops loops = {0};
    bool is_interchanged = false;
    VEC_EACH (item, fused->block) {
        LoopForm form;
        Stmt *loop = (*item)->kind == STMT_FOR ? innermost_of(*item) : NULL;
        if (!loop || !verdict_without_sums(arranger, loop, &form) ||
            (loops.count > 0 && !have_same_values(&form, loops.items)))
            return;
        form.stmt = stmt_clone(arena, loop);
        VEC_PUSH(arena, loops, form);
        is_interchanged |= !verdict_without_sums(arranger, *item, &(LoopForm){0});
        replace_all(arena, loop->loop.body, NULL, expr_symbol(arena, form.counter, loop->place),
                    expr_symbol(arena, loops.items[0].counter, loop->place));
        *loop = *loop->loop.body;
    }
    if (!is_interchanged || is_steered_by_outer_loop(arena, block))
        return;
    const Uses after = uses_of(arena, NULL, fused, NULL);
    Owner owner = {.arranger = arranger};
    walk_stmt(&(Walker){.expr = check_element, .context = &owner}, fused);
    if (!owner.element || owner.has_other ||
        !stays_in_place(arranger, owner.element, block, &after) ||
        uses_has(&after, loops.items[0].counter, ASSIGNED | DECLARED) ||
        expr_find(loops.items[0].start, expr_is_set_in, &before) ||
        expr_find(loops.items[0].bound, expr_is_set_in, &before) ||
        !drop_abbreviations(arranger, &fused))
        return;
    loops.items[0].stmt->loop.body = fused;
    block->block = stmt_block(arena, loops.items[0].stmt, NULL)->block;
    VEC_EACH (loop, loops)
        VEC_PUSH(arena, *lifted, *loop);
}
