/* A team can share a loop that adds to a variable. So `force.x += e`, `sum[c] += e` in a short loop
 * over `c`, and `found = 1` each get one. */
#include "facts/exits.h"
#include "facts/update.h"
#include "respell/speller.h"

enum { MOST_UNROLLED_TRIPS = 4, MOST_ACCUMULATORS = 16 };

typedef struct {
    Speller *speller;
    Position *at;
    Uses uses;             /* of the loop */
    const Symbol *counter; /* of a short loop inside it */
    ExprVec targets;
} Namer;

static bool is_set_besides_counter(const Expr *expr, const void *context) {
    const Namer *namer = context;
    return expr->kind == EXPR_SYMBOL && expr->symbol != namer->counter &&
           (expr_is_set_in(expr, &namer->uses) || uses_has(&namer->uses, expr->symbol, DECLARED));
}

static bool note_target(Stmt *stmt, void *context) {
    Namer *namer = context;
    Update update;
    if (update_read(namer->speller->arena, namer->speller->compiler->calls, stmt, &update))
        VEC_PUSH(namer->speller->arena, namer->targets, update.target);
    return true;
}

static ExprVec updated_in(Namer namer, Stmt *code) {
    namer.targets = (ExprVec){0};
    walk_stmt(&(Walker){.stmt = note_target, .context = &namer}, code);
    return namer.targets;
}

static bool adds_to_components(Namer namer, const LoopForm *form) {
    namer.counter = form->counter;
    const ExprVec targets = updated_in(namer, form->stmt->loop.body);
    VEC_EACH (target, targets)
        if (expr_mentions(*target, form->counter) &&
            !expr_find(*target, is_set_besides_counter, &namer))
            return true;
    return false;
}

static bool unroll_components(Stmt *stmt, void *context) {
    Namer *namer = context;
    Arena *arena = namer->speller->arena;
    LoopForm form;
    int64_t value, step;
    if (!loop_counts(arena, stmt, &form) || !expr_constant(form.start, &value) ||
        !expr_constant(form.step, &step) || !is_plain_variable(form.counter))
        return true;
    const uint64_t trips = loop_constant_trips(&form);
    const Uses body = uses_of(arena, NULL, stmt->loop.body, NULL);
    if (trips == 0 || trips > MOST_UNROLLED_TRIPS ||
        uses_has(&body, form.counter, ASSIGNED | NAMED_ASIDE) || exits_of(arena, stmt).count > 0 ||
        stmt_holds_kind(stmt, STMT_CONTINUE) || stmt_holds_kind(stmt, STMT_CASE) ||
        !adds_to_components(*namer, &form))
        return true;
    Expr *counter = expr_symbol(arena, form.counter, stmt->place);
    Stmt *copies = stmt_new(arena, STMT_BLOCK, stmt->place);
    for (uint64_t trip = 0; trip < trips; trip++, value += form.counts_down ? -step : step) {
        Stmt *copy = separate_copy(arena, stmt->loop.body, namer->speller->owner);
        replace_all(arena, copy, NULL, counter,
                    expr_integer(arena, counter->type, value, stmt->place));
        VEC_PUSH(arena, copies->block, copy);
    }
    if (stmt->loop.init.items[0]->kind != STMT_DECLARE)
        VEC_PUSH(
            arena, copies->block,
            stmt_assigning(arena, counter, expr_integer(arena, counter->type, value, stmt->place)));
    stmt->foreign_pragma = NULL;
    stmt_replace(arena, stmt, copies);
    namer->speller->has_changed = true;
    return false;
}

typedef struct {
    const Symbol *whole;
    bool needs_fixed_parts, has_other_use;
} Parts;

/* A number in the variable that has only this one spelling, if `is_fixed`. */
static bool is_part(const Expr *expr, const Symbol *whole, bool is_fixed) {
    if (!type_is_arithmetic(expr->type) || expr->kind == EXPR_SYMBOL ||
        expr_variable(expr) != whole)
        return false;
    for (; is_fixed && expr->kind != EXPR_SYMBOL; expr = expr_enclosing_lvalue(expr))
        if (expr->kind == EXPR_INDEX
                ? expr->index.offset->kind != EXPR_INTEGER ||
                      !type_same(expr->index.offset->type, &type_int)
                : expr->kind != EXPR_MEMBER || expr->member.object->type->record->is_union ||
                      expr_is_bit_field(expr) || expr->type->is_volatile)
            return false;
    return true;
}

static bool note_other_use(Expr *expr, void *context) {
    Parts *parts = context;
    parts->has_other_use |=
        (expr->kind == EXPR_SYMBOL && expr->symbol == parts->whole) ||
        (expr_is_address(expr) && expr_variable(expr->unary.operand) == parts->whole);
    if (!is_part(expr, parts->whole, parts->needs_fixed_parts))
        return true;
    for (; expr; expr = expr_enclosing_lvalue(expr))
        if (expr->kind == EXPR_INDEX)
            walk_expr(&(Walker){.expr = note_other_use, .context = parts}, expr->index.offset);
    return false;
}

static bool is_used_by_parts(Stmt *code, const Symbol *whole, bool needs_fixed_parts) {
    Parts parts = {whole, needs_fixed_parts, false};
    walk_stmt(&(Walker){.expr = note_other_use, .context = &parts}, code);
    return !parts.has_other_use;
}

static void name_part(const Namer *namer, const Expr *target) {
    Speller *speller = namer->speller;
    Arena *arena = speller->arena;
    Stmt *loop = stmt_at(namer->at);
    const Symbol *whole = expr_variable(target);
    if (!whole || !is_part(target, whole, true) || symbol_is_static(whole) ||
        type_innermost(whole->type)->is_volatile || whole->has_cleanup ||
        uses_has(&namer->uses, whole, DECLARED) || !is_used_by_parts(loop, whole, true) ||
        (whole->is_address_taken && !is_used_by_parts(speller->owner->body, whole, false)))
        return;
    Expr *part = expr_clone(arena, target);
    Symbol *own = new_local(speller, expr_as_name(arena, part), part->type, part->place);
    own->stands_for = expr_describe(arena, part);
    replace_all(arena, loop, NULL, part, expr_symbol(arena, own, part->place));
    insert_before(speller, namer->at, stmt_declaring(arena, own, expr_clone(arena, part)));
    insert_after(speller, namer->at,
                 stmt_assigning(arena, part, expr_symbol(arena, own, part->place)));
}

typedef struct {
    Arena *arena;
    const Symbol *symbol;
    StmtVec stores;
    bool has_other_use;
} Flag;

static bool note_store(Stmt *stmt, void *context) {
    Flag *flag = context;
    Symbol *given = NULL;
    Expr **value = stmt_given_value(stmt, &given);
    if (given != flag->symbol || !value || !expr_constant(*value, &(int64_t){0}) ||
        (flag->stores.count &&
         !expr_equal(*value, flag->stores.items[0]->expression->assign.value)))
        return true;
    VEC_PUSH(flag->arena, flag->stores, stmt);
    return false;
}

static bool note_flag_use(Expr *expr, void *context) {
    Flag *flag = context;
    flag->has_other_use |= expr->kind == EXPR_SYMBOL && expr->symbol == flag->symbol;
    return expr->kind != EXPR_STATEMENTS ||
           !(flag->has_other_use |= expr_mentions(expr, flag->symbol));
}

static void name_flag(const Namer *namer, Symbol *symbol) {
    Speller *speller = namer->speller;
    Arena *arena = speller->arena;
    Stmt *loop = stmt_at(namer->at);
    Flag flag = {arena, .symbol = symbol};
    if (!type_is_integer(symbol->type) || !is_plain_variable(symbol) ||
        !uses_has(&namer->uses, symbol, ASSIGNED) ||
        uses_has(&namer->uses, symbol, DECLARED | NAMED_ASIDE))
        return;
    walk_stmt(&(Walker){note_store, note_flag_use, &flag}, loop);
    if (flag.has_other_use || flag.stores.count == 0 || !is_read_after(speller, namer->at, symbol))
        return;
    const Place place = loop->place;
    Symbol *is_set =
        new_local(speller, arena_printf(arena, "%s_is_set", symbol->name), &type_int, place);
    is_set->stands_for = symbol->name;
    insert_before(speller, namer->at,
                  stmt_declaring(arena, is_set, expr_integer(arena, &type_int, 0, place)));
    insert_after(speller, namer->at,
                 stmt_if(arena, expr_symbol(arena, is_set, place),
                         stmt_of_expr(arena, flag.stores.items[0]->expression), NULL));
    VEC_EACH (store, flag.stores) {
        Expr *update = (*store)->expression =
            expr_assignment(arena, expr_symbol(arena, is_set, (*store)->place),
                            expr_integer(arena, &type_int, 1, (*store)->place));
        update->assign.op = BINARY_BIT_OR;
        update->assign.computed_as = &type_int;
    }
}

void name_accumulators(Speller *speller, Position *at) {
    Stmt *loop = stmt_at(at);
    LoopForm form;
    if (!loop_counts(speller->arena, loop, &form) ||
        (loop_header_is_constant(&form) && loop_constant_trips(&form) <= MOST_UNROLLED_TRIPS))
        return;
    Namer namer = {speller, at, .uses = uses_of(speller->arena, NULL, loop, NULL)};
    walk_stmt(&(Walker){.stmt = unroll_components, .context = &namer}, loop->loop.body);
    namer.uses = uses_of(speller->arena, NULL, loop, NULL);
    const ExprVec targets = updated_in(namer, loop->loop.body);
    for (size_t i = 0; targets.count <= MOST_ACCUMULATORS && i < targets.count; i++)
        name_part(&namer, targets.items[i]);
    VEC_EACH (symbol, namer.uses.symbols)
        name_flag(&namer, *symbol);
}
