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

static Stmt *innermost_of(Stmt *loop) {
    Stmt *inner = sole_statement(loop->loop.body);
    return inner->kind == STMT_FOR ? innermost_of(inner) : loop;
}

static bool have_same_values(const LoopForm *a, const LoopForm *b) {
    return a->test == b->test && a->counts_down == b->counts_down &&
           type_same(a->counter->type, b->counter->type) && expr_equal(a->start, b->start) &&
           expr_equal(a->bound, b->bound) && expr_equal(a->step, b->step);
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
        const Verdict *verdict = loop ? parallel_verdict(arranger, loop, &form) : NULL;
        if (!verdict || verdict->sums.count > 0 ||
            (loops.count > 0 && !have_same_values(&form, loops.items)))
            return;
        form.stmt = stmt_clone(arena, loop);
        VEC_PUSH(arena, loops, form);
        const Verdict *outer = parallel_verdict(arranger, *item, &(LoopForm){0});
        is_interchanged |= !outer || outer->sums.count > 0;
        replace_all(arena, loop->loop.body, NULL, expr_symbol(arena, form.counter, loop->place),
                    expr_symbol(arena, loops.items[0].counter, loop->place));
        *loop = *loop->loop.body;
    }
    if (!is_interchanged)
        return;
    const Uses after = uses_of(arena, NULL, fused, NULL);
    Owner owner = {.arranger = arranger};
    walk_stmt(&(Walker){.expr = check_element, .context = &owner}, fused);
    if (!owner.element || owner.has_other || expr_find(owner.element, expr_is_set_in, &after) ||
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

static bool is_store_apart(const Arranger *arranger, const Stmt *stmt, const Stmt *loop,
                           const Uses *set) {
    const Trace *trace = arranger->trace;
    const Expr *store = stmt->kind == STMT_EXPRESSION ? stmt->expression : NULL;
    if (!store || !expr_is_plain_store(store) || !expr_is_indirect(store->assign.target) ||
        expr_find(store, expr_is_set_in, set) ||
        !expr_is_pure(arranger->compiler->calls, store->assign.value) ||
        touches_written(arranger, store->assign.value))
        return false;
    bool is_traced = false;
    VEC_EACH (own, trace->accesses) {
        if (!(*own)->expr || !expr_holds_copy(store, (*own)->expr))
            continue;
        is_traced |= (*own)->is_write;
        VEC_EACH (other, trace->accesses)
            if ((*other)->object == (*own)->object && (*own)->object->is_written &&
                (loop_around(*other, loop) || (*other)->is_detached) &&
                ((*other)->is_detached || (*other)->within == (*own)->within ||
                 !accesses_are_apart(trace->algebra, *other, *own)))
                return false;
    }
    return is_traced;
}

Stmt *set_stores_aside(const Arranger *arranger, Stmt *block) {
    Arena *arena = arranger->arena;
    Stmt *loop = block->block.count > 1 ? block->block.items[block->block.count - 1] : NULL;
    const Verdict *verdict = loop ? parallel_verdict(arranger, loop, &(LoopForm){0}) : NULL;
    if (!verdict || verdict->sums.count > 0)
        return NULL;
    const Uses set = uses_of(arena, NULL, loop, NULL);
    Stmt *aside = stmt_new(arena, STMT_BLOCK, block->place);
    for (size_t i = 0; i + 1 < block->block.count; i++) {
        if (!is_store_apart(arranger, block->block.items[i], loop, &set))
            return NULL;
        VEC_PUSH(arena, aside->block, block->block.items[i]);
    }
    block->block = stmt_block(arena, loop, NULL)->block;
    return aside;
}
