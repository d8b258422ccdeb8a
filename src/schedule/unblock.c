/* Makes `for (ii = 0; ii < n; ii += B) ... for (i = ii; i < min(ii + B, n); i++) body` read
 * `for (i = 0; i < n; i++) ... body`. The inner loops may also count from 0, and the outer by
 * blocks. */
#include "algebra/as_expr.h"
#include "ir/build.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "schedule/untuner.h"

typedef struct {
    Untuner *untuner;
    const Range *blocks;
    Symbol *counter;            /* the new one */
    const Poly *origin, *width; /* of a block, among the values of that */
    PolyVec limits;             /* that cut the last block short */
    StmtVec bodies;             /* of the inner loops */
    bool may_be_serial;
} Merger;

static const Poly *origin_at(const Merger *merger, const Poly *block) {
    Algebra *algebra = merger->untuner->algebra;
    return split_at(algebra, poly_split(algebra, merger->origin, poly_atom(merger->blocks->value)),
                    block);
}

static bool includes(PolyVec all, PolyVec some) {
    VEC_EACH (one, some) {
        bool is_found = false;
        VEC_EACH (other, all)
            is_found |= *one == *other;
        if (!is_found)
            return false;
    }
    return true;
}

static bool are_same(PolyVec a, PolyVec b) { return includes(a, b) && includes(b, a); }

/* Whether it goes through one block. */
static bool is_inner(Merger *merger, const Range *inner) {
    const Untuner *untuner = merger->untuner;
    Algebra *algebra = untuner->algebra;
    const Range *blocks = merger->blocks;
    const bool is_absolute = poly_names(untuner, inner->start, blocks->counter);
    const Poly *origin = NULL, *width = NULL;
    VEC_EACH (end, inner->ends) {
        const Poly *length = poly_subtract(algebra, *end, inner->start);
        const Poly *own = is_absolute                ? inner->start
                          : poly_is(blocks->step, 1) ? poly_multiply(algebra, blocks->value, length)
                                                     : blocks->value;
        const Split split = poly_split(algebra, own, poly_atom(blocks->value));
        if (length && !poly_names(untuner, length, blocks->counter) &&
            !poly_names(untuner, split.rest, blocks->counter) &&
            poly_multiply(algebra, split.slope, blocks->step) == length) {
            origin = own;
            width = length;
        }
    }
    PolyVec limits = {0};
    VEC_EACH (end, inner->ends) {
        const Poly *length = poly_subtract(algebra, *end, inner->start),
                   *limit = poly_add(algebra, origin, length);
        if (length != width && poly_names(untuner, limit, blocks->counter))
            return false;
        if (length != width)
            VEC_PUSH(untuner->arena, limits, limit);
    }
    /* Rows and columns need no merging. */
    if ((!is_absolute && poly_is(blocks->step, 1) && limits.count == 0) || !origin ||
        (merger->origin && (origin != merger->origin || !are_same(limits, merger->limits))))
        return false;
    merger->origin = origin;
    merger->width = width;
    merger->limits = limits;
    return true;
}

/* Its body for the iteration `counter`, or NULL if that depends on where the block starts. */
static Stmt *one_iteration(const Merger *merger, const Range *inner, Symbol *counter) {
    const Untuner *untuner = merger->untuner;
    Arena *arena = untuner->arena;
    Algebra *algebra = untuner->algebra;
    Symbol *block = merger->blocks->counter;
    const Place place = inner->loop->place;
    Stmt *body = stmt_clone(arena, inner->loop->loop.body);
    const Poly *lead = poly_subtract(algebra, inner->start, merger->origin);
    const Poly *value =
        poly_add(algebra, lead, poly_of_expr(untuner, expr_symbol(arena, counter, place)));
    /* What holds a long in place of the counter also holds the block, and so is spelt anew. */
    Expr *own = poly_is(lead, 0)
                    ? expr_convert(arena, inner->counter->type, expr_symbol(arena, counter, place))
                    : poly_as_expr(arena, value, place);
    if (!own || (!poly_is(lead, 0) && !expr_mentions(own, block)))
        return NULL;
    replace_all(arena, body, NULL, expr_symbol(arena, inner->counter, place), own);
    spell_alike(untuner, body, block);
    return stmt_mentions(body, block) ? NULL : body;
}

static bool take_inner_loop(Merger *merger, Stmt *loop) {
    Untuner *untuner = merger->untuner;
    Merger trial = *merger;
    Range inner;
    if (!read_range(untuner, loop, &inner) || !inner.start || !poly_is(inner.step, 1) ||
        inner.counter->type->is_signed != merger->blocks->counter->type->is_signed ||
        !is_inner(&trial, &inner))
        return false;
    if (!trial.counter) {
        const bool is_scaled = trial.origin != merger->blocks->value && trial.origin != inner.start;
        const Type *type = type_common(inner.counter->type,
                                       is_scaled ? &type_long : merger->blocks->counter->type);
        trial.counter = symbol_new(untuner->arena, inner.counter->name, type, inner.counter->place);
        trial.counter->owner = untuner->arranger.nest->function;
    }
    Stmt *body = one_iteration(&trial, &inner, trial.counter);
    if (!body)
        return false;
    VEC_EACH (merged, untuner->made->merged)
        trial.may_be_serial &= !is_same_loop(merged->loop, loop) || merged->may_be_serial;
    VEC_PUSH(untuner->arena, trial.bodies, loop);
    *merger = trial;
    *loop = *body;
    return true;
}

typedef struct {
    const Symbol *symbol;
    size_t mentions, additions;
} Tally;

static bool is_zero(const Expr *expr) {
    return expr->kind == EXPR_FLOATING ? expr->number.floating == 0
                                       : expr->kind == EXPR_INTEGER && !expr->number.integer;
}

static bool tally(Expr *expr, void *context) {
    Tally *found = context;
    found->mentions += expr->kind == EXPR_SYMBOL && expr->symbol == found->symbol;
    return true;
}

static bool tally_addition(Stmt *stmt, void *context) {
    Tally *found = context;
    const Expr *update = stmt->kind == STMT_EXPRESSION ? stmt->expression : NULL;
    found->additions +=
        update && update->kind == EXPR_ASSIGN && update->assign.op == BINARY_ADD &&
        expr_variable(update->assign.target) == found->symbol &&
        type_is_integer(update->assign.computed_as) == type_is_integer(update->type);
    return true;
}

static Tally tally_of(Stmt *code, const Symbol *symbol) {
    Tally found = {.symbol = symbol};
    walk_stmt(&(Walker){tally_addition, tally, &found}, code);
    return found;
}

/* In `s = c; loop; c = s;`, a block hands its sum on to the next. So it does in
 * `s = 0; loop; c += s;`, if the order of additions is free. */
static bool hands_sum_on(const Untuner *untuner, Stmt *block) {
    Arena *arena = untuner->arena;
    Calls *calls = untuner->arranger.compiler->calls;
    const Stmt *last = block->block.count == 3 ? block->block.items[2] : NULL;
    const Expr *store = last && last->kind == STMT_EXPRESSION ? last->expression : NULL;
    if (!store || store->kind != EXPR_ASSIGN || store->assign.value->kind != EXPR_SYMBOL ||
        !type_same(store->type, store->assign.value->type))
        return false;
    Stmt *load = block->block.items[0], *loop = block->block.items[1];
    Expr *element = store->assign.target, *sum = store->assign.value;
    const Tally in_loop = tally_of(loop, sum->symbol);
    const bool adds = store->assign.op == BINARY_ADD && in_loop.additions == in_loop.mentions &&
                      (sum->type->kind == TYPE_INTEGER || calls_dialect(calls).reassociates);
    Symbol *loaded = NULL;
    Expr **first = stmt_given_value(load, &loaded);
    const Uses between = uses_of(arena, NULL, loop, NULL);
    return first && loaded == sum->symbol && !expr_is_bit_field(element) &&
           !(expr_variable(element) && stmt_mentions(loop, expr_variable(element))) &&
           (adds ? is_zero(expr_without_conversions(*first))
                 : expr_is_plain_store(store) &&
                       have_same_effect(untuner, load, stmt_assigning(arena, sum, element))) &&
           (load->kind == STMT_DECLARE || tally_of(block, sum->symbol).mentions ==
                                              tally_of(untuner->root, sum->symbol).mentions) &&
           expr_is_pure(calls, element) && !expr_find(element, expr_is_set_in, &between) &&
           !stmt_touches_written(&untuner->arranger, loop);
}

/* Such a sum is the element itself. */
static void accumulate_in_place(const Untuner *untuner, Stmt *block) {
    const Expr *store = block->block.items[2]->expression;
    Stmt *loop = block->block.items[1];
    replace_all(untuner->arena, loop, NULL, store->assign.value, store->assign.target);
    block->block = stmt_block(untuner->arena, loop, NULL)->block;
}

/* False unless every statement is in a loop through the block. */
static bool take_inner_loops(Merger *merger, Stmt *stmt) {
    if (stmt->kind == STMT_FOR)
        return take_inner_loop(merger, stmt) || take_inner_loops(merger, stmt->loop.body);
    if (stmt->kind != STMT_BLOCK)
        return stmt->kind == STMT_EMPTY;
    if (hands_sum_on(merger->untuner, stmt))
        accumulate_in_place(merger->untuner, stmt);
    VEC_EACH (item, stmt->block)
        if (!take_inner_loops(merger, *item))
            return false;
    return true;
}

/* One inner loop would leave the next the value of a block's last iteration. */
static bool pass_on_variables(const Merger *merger, Stmt *whole) {
    const Untuner *untuner = merger->untuner;
    if (merger->bodies.count == 1)
        return false;
    Stmt inside = {STMT_BLOCK, .block = merger->bodies};
    const Uses set = uses_of(untuner->arena, NULL, &inside, NULL);
    VEC_EACH (body, merger->bodies)
        if (reads_earlier_value(&untuner->arranger, (StmtVec){body, 1, 0}, &set))
            return true;
    VEC_EACH (symbol, set.symbols)
        if (uses_has(&set, *symbol, ASSIGNED) &&
            tally_of(whole, *symbol).mentions != tally_of(&inside, *symbol).mentions)
            return true;
    return false;
}

static bool find_ends(const Merger *merger, PolyVec *ends) {
    Untuner *untuner = merger->untuner;
    Algebra *algebra = untuner->algebra;
    const Range *blocks = merger->blocks;
    *ends = merger->limits;
    if (merger->origin == blocks->value && are_same(merger->limits, blocks->ends))
        return true;
    if (blocks->ends.count > 1 || merger->limits.count > 1)
        return false;
    const Poly *end = origin_at(merger, blocks->ends.items[0]);
    if (merger->limits.count == 1)
        return assume_not_positive(untuner, poly_subtract(algebra, merger->limits.items[0], end));
    VEC_PUSH(untuner->arena, *ends, end);
    return assume_multiple(untuner, poly_subtract(algebra, blocks->ends.items[0], blocks->start),
                           blocks->step);
}

bool unblock(Untuner *untuner, const Range *blocks) {
    Algebra *algebra = untuner->algebra;
    Merger merger = {untuner, blocks, .may_be_serial = true};
    Stmt *body = stmt_clone(untuner->arena, blocks->loop->loop.body);
    const Uses uses = uses_of(untuner->arena, NULL, body, NULL);
    const Variable *variable = nest_variable(untuner->arranger.nest, blocks->counter);
    if ((variable && variable->is_read_later) || !take_inner_loops(&merger, body) ||
        !merger.counter || stmt_mentions(body, blocks->counter) ||
        pass_on_variables(&merger, body) || poly_is_set_in(untuner, merger.origin, &uses))
        return false;
    VEC_EACH (limit, merger.limits)
        if (poly_is_set_in(untuner, *limit, &uses))
            return false;
    Range whole = {blocks->loop, merger.counter, .start = origin_at(&merger, blocks->start),
                   .step = poly_constant(algebra, 1)};
    if (!assume_not_positive(untuner, poly_subtract(algebra, whole.step, merger.width)) ||
        !find_ends(&merger, &whole.ends) || !write_range(untuner, &whole))
        return false;
    blocks->loop->loop.body = body;
    VEC_PUSH(untuner->arena, untuner->made->merged,
             (Merged){blocks->loop, merger.may_be_serial && merger.bodies.count == 1});
    return true;
}
