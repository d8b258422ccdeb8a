#include "respell/inductions.h"

typedef struct {
    const Speller *speller;
    const Uses *uses;
    Inductions found;
    bool may_be_skipped; /* by a `continue` */
} Search;

const Induction *induction_of(const Inductions *all, const Symbol *symbol) {
    VEC_EACH (induction, *all)
        if (induction->symbol == symbol)
            return induction;
    return NULL;
}

/* What `v++`, `v -= e` or `v = v + e` adds, or NULL. */
static Expr *amount_of(const Search *search, Expr *step, Symbol *symbol) {
    Arena *arena = search->speller->arena;
    LoopForm form;
    if (!step_counts(arena, step, &form) || !expr_is_stable(search->uses, form.step) ||
        form.step->type->size > type_long.size)
        return NULL;
    /* These sums wrap where one in long would not. */
    if (symbol->type->kind == TYPE_INTEGER &&
        ((symbol->type->is_signed &&
          !type_same(type_common(symbol->type, form.step->type), symbol->type)) ||
         (expr_is_plain_store(step) && step->assign.value->kind == EXPR_CONVERT &&
          step->assign.value->convert.is_written)))
        return NULL;
    int64_t value;
    if (expr_constant(form.step, &value) && value == (int32_t)value)
        return expr_integer(arena, &type_long, form.counts_down ? -value : value, step->place);
    Expr *amount = expr_convert(arena, &type_long, expr_clone(arena, form.step));
    return form.counts_down ? expr_unary(arena, UNARY_NEGATE, &type_long, amount) : amount;
}

static bool may_step(const Search *search, const Symbol *symbol) {
    const Type *type = symbol->type;
    return is_plain_variable(symbol) && !uses_has(search->uses, symbol, DECLARED | NAMED_ASIDE) &&
           (type->kind == TYPE_POINTER
                ? type->target->size > 0
                : type->kind == TYPE_INTEGER && type->size >= type_int.size &&
                      type->size <= type_long.size);
}

static Expr *sum_of(Arena *arena, Expr *a, Expr *b) {
    int64_t first, second;
    return expr_constant(a, &first) && expr_constant(b, &second) && first == (int32_t)first &&
                   second == (int32_t)second
               ? expr_integer(arena, &type_long, first + second, a->place)
               : expr_long(arena, BINARY_ADD, a, b);
}

static bool note_step(Expr *expr, void *context) {
    Search *search = context;
    Arena *arena = search->speller->arena;
    const Expr *target = expr_written_lvalue(expr);
    Expr *amount = target && target->kind == EXPR_SYMBOL && may_step(search, target->symbol)
                       ? amount_of(search, expr, target->symbol)
                       : NULL;
    if (amount) {
        if (!induction_of(&search->found, target->symbol))
            VEC_PUSH(arena, search->found, (Induction){.symbol = target->symbol});
        Induction *own = (Induction *)induction_of(&search->found, target->symbol);
        own->amount = own->amount ? sum_of(arena, own->amount, amount) : amount;
        VEC_PUSH(arena, own->steps, expr);
    }
    return expr->kind != EXPR_CONDITIONAL && expr->kind != EXPR_STATEMENTS &&
           expr->kind != EXPR_UNSUPPORTED &&
           !(expr->kind == EXPR_BINARY && binary_op_is_logical(expr->binary.op));
}

static bool note_certain_steps(Stmt *stmt, void *context) {
    Search *search = context;
    if (stmt->kind != STMT_BLOCK)
        search->may_be_skipped |= stmt_holds_kind(stmt, STMT_CONTINUE);
    if (!search->may_be_skipped && stmt->kind == STMT_IF)
        walk_expr(&(Walker){.expr = note_step, .context = search}, stmt->branch.condition);
    return !search->may_be_skipped && (stmt->kind == STMT_BLOCK || stmt->kind == STMT_DECLARE ||
                                       stmt->kind == STMT_EXPRESSION);
}

static bool is_other_change(const Expr *expr, const void *context) {
    const Induction *induction = context;
    const Expr *target = expr_written_lvalue(expr);
    VEC_EACH (step, induction->steps)
        if (*step == expr)
            return false;
    return target && expr_variable(target) == induction->symbol;
}

Inductions find_inductions(const Speller *speller, Stmt *loop, const Uses *uses) {
    Search search = {speller, uses, .may_be_skipped = false};
    const Walker walker = {note_certain_steps, note_step, &search};
    walk_expr(&walker, loop->loop.condition);
    walk_stmt(&walker, loop->loop.body);
    walk_expr(&walker, loop->loop.step);
    Inductions even = {0};
    VEC_EACH (induction, search.found)
        if (!expr_find(loop->loop.condition, is_other_change, induction) &&
            !expr_find(loop->loop.step, is_other_change, induction) &&
            !stmt_find(loop->loop.body, is_other_change, induction))
            VEC_PUSH(speller->arena, even, *induction);
    return even;
}

typedef struct {
    const Symbol *symbol;
    size_t count;
} Tally;

static bool count_mention(Expr *expr, void *context) {
    Tally *tally = context;
    tally->count += expr->kind == EXPR_SYMBOL && expr->symbol == tally->symbol;
    return true;
}

static bool is_step(const Expr *expr, const void *context) {
    const Induction *induction = context;
    const Expr *target = expr_written_lvalue(expr);
    return target && target->kind == EXPR_SYMBOL && target->symbol == induction->symbol;
}

void drop_last_steps(Stmt *block, const Induction *induction) {
    StmtVec *all = &block->block;
    for (size_t i = all->count; i-- > 0;) {
        Stmt *stmt = all->items[i];
        Tally mentions = {induction->symbol, 0};
        walk_stmt(&(Walker){.expr = count_mention, .context = &mentions}, stmt);
        Expr *step = stmt_find(stmt, is_step, induction);
        if (step && stmt->kind == STMT_EXPRESSION && stmt->expression == step) {
            stmt->kind = STMT_EMPTY;
        } else if (mentions.count > 0) {
            if (step && mentions.count == 1 && step->kind == EXPR_UNARY &&
                unary_op_is_postfix(step->unary.op))
                *step = *step->unary.operand;
            return;
        }
    }
}
