/* In `if (first < 0 && c) first = i;` and `inside = !inside;` one test of a variable decides what
 * becomes of it. What a statement does to that test can be worked out for both of its outcomes, so
 * a flag carries it, and the variable is left with values that are merely stored. */
#include "algebra/prove.h"
#include "idioms/splitter.h"
#include "ir/values.h"

typedef struct {
    Stmt *stmt;
    Expr *if_false, *if_true; /* the test after the statement, by its outcome before */
} Change;

typedef struct {
    const Rewriter *rewriter;
    Arena *arena;
    Symbol *symbol;
    Uses loop, body;
    const Expr *test;
    const Expr *always_run; /* of the statement at hand, whatever the test says; or NULL */
    VEC(Change) changes;
    size_t unseen_stores;
} States;

static bool is_variable(const Expr *expr, const void *symbol) {
    return expr->kind == EXPR_SYMBOL && expr->symbol == symbol;
}

static bool is_same(const Expr *expr, const void *other) { return expr_equal(expr, other); }

/* A null pointer counts as 0. */
static bool is_number(const Expr *expr, int64_t *value) {
    return expr_constant(expr->type->kind == TYPE_POINTER ? expr_without_casts(expr) : expr, value);
}

static bool is_test(const Expr *expr, const void *symbol) {
    int64_t bound;
    if (expr->kind != EXPR_BINARY || !binary_op_compares(expr->binary.op))
        return is_variable(expr, symbol);
    return is_variable(value_core(expr->binary.left), symbol) &&
           is_number(expr->binary.right, &bound) &&
           (expr->binary.right->type->kind != TYPE_POINTER || bound == 0);
}

static Expr *truth(const States *states, bool holds) {
    return expr_integer(states->arena, &type_int, holds, states->test->place);
}

static Expr *test_of(const States *states, const Expr *value) {
    Expr *test = expr_clone(states->arena, states->test);
    replace_symbol(states->rewriter, NULL, test, states->symbol, value);
    return test;
}

enum { BELOW = 1, AT = 2, ABOVE = 4, ANYWHERE = 7 };

static unsigned where_test_holds(const Expr *test) {
    switch (test->kind == EXPR_BINARY ? test->binary.op : BINARY_NOT_EQUAL) {
    case BINARY_LESS: return BELOW;
    case BINARY_LESS_EQUAL: return BELOW | AT;
    case BINARY_EQUAL: return AT;
    case BINARY_GREATER_EQUAL: return AT | ABOVE;
    case BINARY_GREATER: return ABOVE;
    default: return BELOW | ABOVE;
    }
}

static bool is_never_null(const Rewriter *rewriter, const Expr *pointer) {
    LoopForm form;
    pointer = expr_without_casts(pointer);
    return (pointer->kind == EXPR_BINARY && pointer->binary.op == BINARY_ADD &&
            pointer->type->kind == TYPE_POINTER) ||
           (expr_is_address(pointer) && !expr_is_dereference(pointer->unary.operand)) ||
           (pointer->type->kind == TYPE_POINTER &&
            loop_counts(rewriter->arena, rewriter->loop, &form) &&
            is_variable(pointer, form.counter));
}

/* Where the value that `store` is about to use may lie, as seen from the test's bound. */
static unsigned where_value_lies(const States *states, Stmt *store, const Expr *value) {
    const Rewriter *rewriter = states->rewriter;
    int64_t number = 0;
    if (value->type->kind == TYPE_POINTER)
        return is_number(value, &number) && number == 0 ? AT
               : is_never_null(rewriter, value)         ? ABOVE
                                                        : ANYWHERE;
    const Expr *bound = states->test->kind == EXPR_BINARY ? states->test->binary.right : NULL;
    if (bound && is_number(bound, &number) && number < 0 && !bound->type->is_signed)
        return ANYWHERE;
    Stmt written = *store;
    *store =
        *stmt_block(states->arena, observing(rewriter, expr_clone(states->arena, value)), &written);
    const Trace *trace = probe(rewriter, stmt_clone(states->arena, rewriter->outermost));
    *store = written;
    Algebra *algebra = trace->algebra;
    unsigned places = trace->is_incomplete || trace->observations.count == 0 ? ANYWHERE : 0;
    VEC_EACH (seen, trace->observations) {
        const Poly *above = poly_plus(algebra, seen->number, -(Wide)number),
                   *below = poly_times(algebra, above, -1);
        if (!below || seen->scope->has_assumptions)
            return ANYWHERE;
        places |= proves(algebra, seen->scope, above) ? 0 : BELOW;
        places |= proves(algebra, seen->scope, below) ? 0 : ABOVE;
        places |= proves_positive(algebra, seen->scope, above) ||
                          proves_positive(algebra, seen->scope, below)
                      ? 0
                      : AT;
    }
    return places;
}

/* Either outcome may be NULL, for one that is not known. */
static Expr *either(const States *states, Expr *condition, Expr *then, Expr *otherwise) {
    Arena *arena = states->arena;
    bool holds, other;
    if (is_decided(condition, &holds))
        return holds ? then : otherwise;
    if (!then || !otherwise)
        return NULL;
    if (is_decided(then, &holds) && is_decided(otherwise, &other))
        return holds == other ? then : holds ? condition : expr_not(arena, condition);
    return expr_choice(arena, condition, expr_convert(arena, &type_bool, then),
                       expr_convert(arena, &type_bool, otherwise));
}

static Expr *after_value(const States *states, Stmt *store, const Expr *value, bool before) {
    Arena *arena = states->arena;
    const Expr *core = expr_without_conversions(value);
    bool holds;
    if (is_variable(value_core(value), states->symbol))
        return truth(states, before);
    if (core->kind == EXPR_CONDITIONAL && core->conditional.then && value_core(value) == core) {
        const Type *type = states->symbol->type;
        return either(
            states, assuming(arena, core->conditional.condition, states->test, before),
            after_value(states, store, expr_convert(arena, type, core->conditional.then), before),
            after_value(states, store, expr_convert(arena, type, core->conditional.otherwise),
                        before));
    }
    if (find_leaf(core, is_test, states->symbol)) {
        if (is_variable(condition_core(core), states->symbol) ||
            !is_decided(assuming(arena, core, states->test, before), &holds))
            return NULL;
        value = expr_convert(arena, value->type, truth(states, holds));
    }
    const unsigned places = where_value_lies(states, store, value),
                   wanted = where_test_holds(states->test);
    return !(places & wanted) || !(places & ~wanted) ? truth(states, places & wanted)
                                                     : test_of(states, value);
}

/* The test after `stmt`, in terms of what is there before it; NULL if that is not known. */
static Expr *after(const States *states, Stmt *stmt, bool before) {
    Calls *calls = states->rewriter->calls;
    if (!stmt || count_stores(stmt, states->symbol) == 0)
        return truth(states, before);
    stmt = sole_statement(stmt);
    if (stmt->kind == STMT_IF && expr_is_pure(calls, stmt->branch.condition))
        return either(states, assuming(states->arena, stmt->branch.condition, states->test, before),
                      after(states, stmt->branch.then, before),
                      after(states, stmt->branch.otherwise, before));
    if (stmt->kind == STMT_EXPRESSION)
        return expr_is_plain_store(stmt->expression) &&
                       is_variable(stmt->expression->assign.target, states->symbol) &&
                       expr_is_pure(calls, stmt->expression->assign.value)
                   ? after_value(states, stmt, stmt->expression->assign.value, before)
                   : NULL;
    if (stmt->kind != STMT_BLOCK)
        return NULL;
    /* Other statements may change what an outcome would depend on. */
    bool has_jumped = false;
    VEC_EACH (item, stmt->block) {
        const Expr *outcome =
            has_jumped && count_stores(*item, states->symbol) ? NULL : after(states, *item, before);
        if (!outcome || !is_decided(outcome, &before))
            return NULL;
        has_jumped |= holds_jump(*item, NULL);
    }
    return truth(states, before);
}

/* The condition of an `if`, or the value of a store, that may change the variable. */
static Expr *choosing_part(const States *states, Stmt *stmt) {
    if ((stmt->kind != STMT_IF && stmt->kind != STMT_EXPRESSION) ||
        count_stores(stmt, states->symbol) == 0)
        return NULL;
    if (stmt->kind == STMT_IF)
        return stmt->branch.condition;
    if (!expr_is_plain_store(stmt->expression))
        return NULL;
    Expr *value = expr_without_conversions(stmt->expression->assign.value);
    return value->kind == EXPR_CONDITIONAL              ? value->conditional.condition
           : condition_core(value)->kind == EXPR_SYMBOL ? NULL
                                                        : value;
}

static bool find_test(Stmt *stmt, void *context) {
    States *states = context;
    const Expr *part = states->test ? NULL : choosing_part(states, stmt);
    const Expr *test = part ? find_leaf(part, is_test, states->symbol) : NULL;
    states->test = test ? expr_clone(states->arena, test) : states->test;
    return true;
}

static bool is_data(const Expr *expr, const void *context) {
    const States *states = context;
    return expr_is_set_in(expr, &states->body) ||
           ((expr->kind == EXPR_CALL ||
             (expr_is_indirect(expr) && expr->type->kind != TYPE_ARRAY)) &&
            expr_find(expr, expr_is_set_in, &states->loop));
}

/* Both outcomes are worked out in every iteration, on data that the serial loop may skip. */
static bool is_out_of_reach(const Expr *expr, const void *context) {
    const States *states = context;
    if (states->always_run && expr_contains(states->always_run, expr))
        return false;
    if (expr->kind == EXPR_CALL && !expr->call.function->is_library) {
        const Effects *effects = function_effects(states->rewriter->calls, expr->call.function);
        return effects->reads_memory || effects->has_loop || effects->recurses;
    }
    if (expr->kind == EXPR_BINARY &&
        (expr->binary.op == BINARY_DIVIDE || expr->binary.op == BINARY_REMAINDER))
        return type_is_integer(expr->type) && !expr_constant(expr->binary.right, &(int64_t){0});
    if (expr->kind == EXPR_INDEX)
        return expr_find(expr->index.pointer, is_data, states) ||
               expr_find(expr->index.offset, is_data, states);
    return expr_is_dereference(expr) && expr_find(expr->unary.operand, is_data, states);
}

static bool is_usable(const States *states, const Expr *outcome) {
    return outcome && !expr_mentions(outcome, states->symbol) &&
           !expr_find(outcome, is_out_of_reach, states);
}

static bool note_change(Stmt *stmt, void *context) {
    States *states = context;
    const size_t stores = count_stores(stmt, states->symbol);
    const Expr *condition = stmt->kind == STMT_IF ? stmt->branch.condition : NULL;
    if (stores == 0 || (stmt->kind != STMT_EXPRESSION && !expr_mentions(condition, states->symbol)))
        return stores > 0;
    const Expr *test = condition ? find_leaf(condition, is_same, states->test) : NULL;
    states->always_run = test ? part_before(condition, test) : NULL;
    const Change change = {stmt, after(states, stmt, false), after(states, stmt, true)};
    if (is_usable(states, change.if_false) && is_usable(states, change.if_true) &&
        !stmt_holds_kind(stmt, STMT_LABEL) && !stmt_holds_kind(stmt, STMT_CASE)) {
        VEC_PUSH(states->arena, states->changes, change);
        states->unseen_stores -= stores;
    }
    return false;
}

/* In a form that a scan knows: with equal outcomes it starts again, else it is kept or flipped. */
static Expr *next_flag(const Rewriter *rewriter, Symbol *flag, const Change *change) {
    Arena *arena = rewriter->arena;
    bool from_false, from_true;
    const bool knows_false = is_decided(change->if_false, &from_false),
               knows_true = is_decided(change->if_true, &from_true);
    Expr *old = name_of(rewriter, flag);
    if (knows_false && !from_false && !knows_true)
        return expr_both(arena, old, change->if_true);
    if (from_true && !knows_false)
        return expr_binary(arena, BINARY_OR, &type_int, old, change->if_false);
    Expr *if_false = expr_cast(arena, &type_bool, change->if_false),
         *if_true = expr_cast(arena, &type_bool, change->if_true);
    Expr *flipped =
        expr_convert(arena, &type_bool,
                     expr_arithmetic(arena, BINARY_BIT_XOR, old, expr_clone(arena, if_false)));
    if (knows_false && knows_true)
        return from_false == from_true ? change->if_true : flipped;
    return expr_choice(arena,
                       expr_arithmetic(arena, BINARY_EQUAL, expr_clone(arena, if_false), if_true),
                       if_false, flipped);
}

/* Up to the first store on each path; from there on, the variable itself is the one to ask. */
static void use_outcome(const States *states, Stmt *stmt, Symbol *was) {
    Expr *part = stmt ? choosing_part(states, stmt) : NULL;
    for (Expr *leaf; part && (leaf = find_leaf(part, is_same, states->test));)
        *leaf =
            *expr_convert(states->arena, leaf->type->kind == TYPE_POINTER ? &type_int : leaf->type,
                          name_of(states->rewriter, was));
    if (part && stmt->kind == STMT_IF) {
        use_outcome(states, stmt->branch.then, was);
        use_outcome(states, stmt->branch.otherwise, was);
    }
    for (size_t i = 0; stmt && stmt->kind == STMT_BLOCK && i < stmt->block.count; i++)
        if (count_stores(stmt->block.items[i], states->symbol) > 0) {
            use_outcome(states, stmt->block.items[i], was);
            break;
        }
}

static void name_state(const Rewriter *rewriter, const Uses *loop, Symbol *symbol) {
    Arena *arena = rewriter->arena;
    States states = {rewriter, arena, symbol, *loop,
                     .unseen_stores = count_stores(rewriter->outermost, symbol)};
    walk_block_items(rewriter->body, find_test, &states);
    if (!states.test || !usage_exposed(usage_in_code(rewriter, rewriter->body, symbol)))
        return;
    states.body = uses_of(arena, rewriter->calls, rewriter->body, NULL);
    walk_block_items(rewriter->body, note_change, &states);
    if (states.unseen_stores > 0)
        return;
    Symbol *flag = new_variable(rewriter, symbol->name, "state", &type_bool);
    flag->stands_for = expr_describe(arena, states.test);
    map_put(arena, &rewriter->idioms->starts, flag,
            expr_convert(arena, &type_bool, test_of(&states, start_of(rewriter, symbol))));
    VEC_EACH (change, states.changes) {
        Symbol *was = new_variable(rewriter, symbol->name, "was", &type_bool);
        use_outcome(&states, change->stmt, was);
        Stmt *block = stmt_new(arena, STMT_BLOCK, change->stmt->place);
        if (stmt_mentions(change->stmt, was))
            VEC_PUSH(arena, block->block, stmt_declaring(arena, was, name_of(rewriter, flag)));
        VEC_PUSH(arena, block->block, assigning(rewriter, flag, next_flag(rewriter, flag, change)));
        VEC_PUSH(arena, block->block, stmt_clone(arena, change->stmt));
        *change->stmt = *block;
    }
}

void name_states(const Rewriter *rewriter) {
    const Uses uses = uses_of(rewriter->arena, rewriter->calls, rewriter->outermost, NULL);
    VEC_EACH (item, uses.symbols) {
        Symbol *symbol = *item;
        const Type *type = symbol->type;
        if (uses_has(&uses, symbol, ASSIGNED) &&
            !uses_has(&uses, symbol, DECLARED | NAMED_BY_CALLEE) && !symbol->is_address_taken &&
            !type->is_volatile && type->size <= type_long.size &&
            (type_is_integer(type) || type->kind == TYPE_POINTER) &&
            !is_named_in_clause(rewriter, name_of(rewriter, symbol)))
            name_state(rewriter, &uses, symbol);
    }
}
