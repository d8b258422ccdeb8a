/* An element that an inner loop updates again and again, and reaches in no other way, is kept in a
 * variable meanwhile. The compiler cannot do that for an array that other threads write. */
#include "dependence/pairs.h"
#include "dependence/separate.h"
#include "idioms/splitter.h"

typedef struct {
    const Rewriter *rewriter;
    const Trace *trace;
    int budget;
} Keeper;

static const TracedLoop *run_of(const Access *access, const Stmt *loop) {
    for (const TracedLoop *around = access->within; around; around = around->outer)
        if (around->stmt->loop.condition &&
            expr_identity(around->stmt->loop.condition) == expr_identity(loop->loop.condition))
            return around;
    return NULL;
}

/* Unless rows run into each other. The wavefront itself declines most such calls. */
static bool is_reached_only_so(Keeper *keeper, const Stmt *loop, const Expr *element,
                               Hazards *overruns) {
    const Access *own = NULL;
    VEC_EACH (access, keeper->trace->accesses)
        if ((*access)->expr && expr_identity((*access)->expr) == expr_identity(element))
            own = *access;
    const TracedLoop *run = own ? run_of(own, loop) : NULL;
    if (!run || own->object->kind != OBJECT_ROOT || poly_mentions(own->offset, run->counter) ||
        poly_has(own->offset, ATOM_UNKNOWN))
        return false;
    VEC_EACH (item, keeper->trace->accesses) {
        const Access *other = *item;
        const bool is_same = other->expr && !other->within->function &&
                             expr_equal(other->expr, element) && other->offset == own->offset;
        if (other->object != own->object || other->is_merger || is_same ||
            !(other->is_detached || run_of(other, loop)))
            continue;
        const Separation found = separate_within(keeper->trace->algebra, run->outer->counter, own,
                                                 other, &keeper->budget);
        if (!found.is_proved || found.needs_rows_apart)
            return false;
        hazards_add(keeper->trace->algebra, overruns, &found.hazards);
    }
    return true;
}

static bool keep_sum(Stmt *loop, void *context) {
    Keeper *keeper = context;
    const Rewriter *rewriter = keeper->rewriter;
    Arena *arena = rewriter->arena;
    LoopForm form;
    const Stmt *update = loop_counts(arena, loop, &form) ? sole_statement(loop->loop.body) : NULL;
    const Expr *target =
        update && update->kind == STMT_EXPRESSION ? expr_written_lvalue(update->expression) : NULL;
    if (!target || target->kind != EXPR_INDEX || !type_is_arithmetic(target->type) ||
        target->type->is_volatile || loop->loop.init.count != 1 ||
        !expr_is_pure(rewriter->calls, (Expr *)target) ||
        stmt_effects(rewriter->calls, loop).calls.count > 0)
        return true;
    const Uses uses = uses_of(arena, NULL, loop, NULL);
    Hazards overruns = {0};
    if (expr_find(target, expr_is_set_in, &uses) || !expr_is_stable(&uses, form.start) ||
        !expr_is_stable(&uses, form.bound) ||
        !is_reached_only_so(keeper, loop, target, &overruns) || !add_hazards(rewriter, &overruns))
        return true;
    Expr *element = expr_clone(arena, target);
    Symbol *sum = new_variable(rewriter, "sum", "", element->type);
    replace_all(arena, loop->loop.body, NULL, element, name_of(rewriter, sum));
    Expr *runs = expr_arithmetic(
        arena, form.test, expr_convert(arena, form.bound->type, expr_clone(arena, form.start)),
        expr_clone(arena, form.bound));
    Expr *zero = expr_convert(arena, sum->type, expr_integer(arena, &type_int, 0, loop->place));
    Expr *first = expr_choice(arena, expr_clone(arena, runs), expr_clone(arena, element), zero);
    first->conditional.then->original = NULL;
    Stmt *all = stmt_block(arena, stmt_declaring(arena, sum, first), stmt_clone(arena, loop));
    VEC_PUSH(arena, all->block,
             stmt_if(arena, runs, stmt_assigning(arena, element, name_of(rewriter, sum)), NULL));
    *loop = *all;
    return false;
}

void keep_sums_in_variables(const Rewriter *rewriter, const Trace *trace, Stmt *code) {
    walk_stmt(&(Walker){.stmt = keep_sum, .context = &(Keeper){rewriter, trace, PROOF_BUDGET}},
              code);
}
