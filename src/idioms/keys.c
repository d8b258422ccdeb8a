/* In `if (a[i] > a[best]) best = i;` the test looks the best value up again. With a variable for
 * that value it is a maximum like any other, and `best` is what goes along with it. */
#include "idioms/rewriter.h"
#include "idioms/splitter.h"
#include "ir/values.h"

typedef struct {
    const Rewriter *rewriter;
    SymbolVec indices; /* `best`, or its row and its column */
    Expr *key;
    const Expr *candidate;
    StmtVec stores; /* the first of each run that makes the candidate the best */
} Key;

static bool is_among_indices(const Key *key, const Symbol *symbol) {
    VEC_EACH (index, key->indices)
        if (*index == symbol)
            return true;
    return false;
}

static bool is_index(const Expr *expr, const void *key) {
    return expr->kind == EXPR_SYMBOL && is_among_indices(key, expr->symbol);
}

/* Nothing else may change what the key is looked up with, or in. */
static bool is_only_way_to_change(const Key *key) {
    const Rewriter *rewriter = key->rewriter;
    const Uses loop = uses_of(rewriter->arena, rewriter->calls, rewriter->outermost, NULL);
    const Uses own = uses_of(rewriter->arena, NULL, NULL, key->key);
    VEC_EACH (symbol, own.symbols)
        if (is_among_indices(key, *symbol) ? uses_has(&loop, *symbol, DECLARED | NAMED_BY_CALLEE)
                                           : !expr_is_stable(&loop, name_of(rewriter, *symbol)))
            return false;
    const Effects effects = expr_effects(rewriter->calls, key->key);
    VEC_EACH (call, effects.calls)
        if (function_effects(rewriter->calls, (*call)->call.function)->reads_memory &&
            stmt_effects(rewriter->calls, rewriter->outermost).writes_memory)
            return false;
    const Trace *trace = probe(rewriter, rewriter->outermost);
    VEC_EACH (access, trace->accesses)
        if ((*access)->object->is_written && !is_among_indices(key, (*access)->object->symbol) &&
            expr_holds_copy(key->key, (*access)->expr))
            return false;
    return expr_is_pure(rewriter->calls, key->key);
}

static bool stores_variable(const Stmt *stmt) {
    return stmt->kind == STMT_EXPRESSION && expr_is_plain_store(stmt->expression) &&
           stmt->expression->assign.target->kind == EXPR_SYMBOL;
}

/* `best = test ? i : best;` as an `if`; else the statement itself. */
static Stmt *as_choice(Arena *arena, Stmt *stmt) {
    const Expr *value =
        stores_variable(stmt) ? expr_without_conversions(stmt->expression->assign.value) : NULL;
    if (!value || value->kind != EXPR_CONDITIONAL || !value->conditional.then ||
        !expr_equal(value_core(value->conditional.otherwise), stmt->expression->assign.target))
        return stmt;
    return stmt_clone(arena, stmt_if(arena, value->conditional.condition,
                                     stmt_assigning(arena, stmt->expression->assign.target,
                                                    value->conditional.then),
                                     NULL));
}

/* Whether these statements begin by giving each index the candidate's. */
static bool takes_candidate(const Key *key, Stmt *const *stmts, size_t count) {
    const Rewriter *rewriter = key->rewriter;
    ExprVec stores = {0};
    for (size_t i = 0;
         i < count && stores.count < key->indices.count && stmts[i]->kind == STMT_EXPRESSION; i++)
        split_operands(rewriter->arena, stmts[i]->expression, BINARY_COMMA, &stores);
    if (stores.count < key->indices.count)
        return false;
    Expr *next = expr_clone(rewriter->arena, key->key);
    for (size_t i = 0; i < key->indices.count; i++) {
        const Expr *store = stores.items[i];
        if (!expr_is_plain_store(store) || !is_index(store->assign.target, key) ||
            !expr_is_pure(rewriter->calls, store->assign.value) ||
            expr_find(store->assign.value, is_index, key))
            return false;
        replace_symbol(rewriter, NULL, next, store->assign.target->symbol,
                       value_core(store->assign.value));
    }
    cancel_addresses(NULL, next);
    return expr_equal(next, key->candidate);
}

static void note_if_store(Key *key, Stmt *const *stmts, size_t count) {
    VEC_EACH (known, key->stores)
        if (*known == stmts[0])
            return;
    if (takes_candidate(key, stmts, count))
        VEC_PUSH(key->rewriter->arena, key->stores, stmts[0]);
}

static bool note_stores(Stmt *stmt, void *key) {
    note_if_store(key, &stmt, 1);
    for (size_t i = 0; stmt->kind == STMT_BLOCK && i < stmt->block.count; i++)
        note_if_store(key, stmt->block.items + i, stmt->block.count - i);
    return true;
}

static bool read_sides(Key *key, Expr *one, const Expr *other) {
    const Rewriter *rewriter = key->rewriter;
    const Uses body = uses_of(rewriter->arena, NULL, rewriter->body, NULL);
    const Uses own = uses_of(rewriter->arena, NULL, NULL, one);
    *key = (Key){rewriter, .key = expr_without_conversions(one),
                 .candidate = expr_without_conversions(other)};
    VEC_EACH (symbol, own.symbols)
        if (expr_is_set_in(name_of(rewriter, *symbol), &body))
            VEC_PUSH(rewriter->arena, key->indices, *symbol);
    if (key->indices.count == 0 || key->key->kind == EXPR_SYMBOL ||
        !type_is_arithmetic(key->key->type) || expr_find(key->candidate, is_index, key))
        return false;
    walk_block_items(rewriter->body, note_stores, key);
    VEC_EACH (index, key->indices)
        if (key->stores.count != count_stores(rewriter->outermost, *index) ||
            is_named_in_clause(rewriter, name_of(rewriter, *index)))
            return false;
    return key->stores.count > 0 && is_only_way_to_change(key);
}

static bool compares_key(const Expr *test, const void *key) {
    return test->kind == EXPR_BINARY && binary_op_compares(test->binary.op) &&
           (read_sides((Key *)key, test->binary.left, test->binary.right) ||
            read_sides((Key *)key, test->binary.right, test->binary.left));
}

/* What is left of an `if` once part of its condition is known; NULL for nothing. */
static Stmt *branch_for(const Rewriter *rewriter, Stmt *choice, const Expr *part, bool holds) {
    Arena *arena = rewriter->arena;
    Stmt *copy = separate_copy(arena, choice, rewriter->nest->function);
    copy->branch.condition = assuming(arena, copy->branch.condition, part, holds);
    return !is_decided(copy->branch.condition, &holds) ? copy
           : holds                                     ? copy->branch.then
                                                       : copy->branch.otherwise;
}

/* Each iteration looks the key up, if only a jump that leaves the loop could keep it from that. */
static bool is_always_reached(const Rewriter *rewriter, const Stmt *stmt) {
    VEC_EACH (item, rewriter->body->block)
        if (*item == stmt || holds_jump(*item, is_exit))
            return *item == stmt;
    return false;
}

static bool is_same_stmt(Stmt *stmt, void *sought) {
    Stmt **wanted = sought;
    *wanted = *wanted == stmt ? NULL : *wanted;
    return *wanted != NULL;
}

static bool is_inside(Stmt *whole, Stmt *part) {
    walk_stmt(&(Walker){.stmt = is_same_stmt, .context = (void *)&part}, whole);
    return !part;
}

/* The first key is looked up only where the serial loop would, since `best` may start as -1. */
static void name_key(const Key *key, Stmt *choice) {
    const Rewriter *rewriter = key->rewriter;
    Arena *arena = rewriter->arena;
    const char *name = key->indices.items[0]->name;
    Symbol *named = new_variable(rewriter, name, "key", key->key->type);
    Expr *zero = expr_integer(arena, &type_int, 0, key->key->place);
    Expr *is_first = key->stores.count == 1 && is_always_reached(rewriter, choice)
                         ? is_first_iteration(rewriter)
                         : NULL;
    Symbol *known = is_first ? NULL : new_variable(rewriter, name, "has_key", &type_bool);
    Stmt *knowing =
        known ? assigning(rewriter, known, expr_integer(arena, &type_int, 1, zero->place)) : NULL;
    Expr *first = expr_moved(arena, key->key);
    named->stands_for = expr_describe(arena, first);
    rewriter->idioms->needs_arrays_apart |= expr_effects(rewriter->calls, first).reads_memory;
    VEC_EACH (index, key->indices)
        replace_symbol(rewriter, NULL, first, *index, start_of(rewriter, *index));
    map_put(arena, &rewriter->idioms->starts, named, expr_convert(arena, named->type, zero));
    *key->key = *name_of(rewriter, named);
    VEC_EACH (store, key->stores) {
        Stmt *block =
            stmt_block(arena, assigning(rewriter, named, expr_clone(arena, key->candidate)),
                       stmt_clone(arena, *store));
        if (known && !is_inside(choice, *store))
            VEC_PUSH(arena, block->block, stmt_clone(arena, knowing));
        **store = *block;
    }
    if (known) {
        map_put(arena, &rewriter->idioms->starts, known,
                expr_convert(arena, &type_bool, expr_clone(arena, zero)));
        is_first = expr_not(arena, name_of(rewriter, known));
    }
    Stmt *block = stmt_block(
        arena, stmt_if(arena, is_first, assigning(rewriter, named, first), NULL), knowing);
    VEC_PUSH(arena, block->block, stmt_clone(arena, choice));
    *choice = *block;
}

static bool look_for_key(Stmt *stmt, void *context) {
    const Rewriter *rewriter = context;
    Arena *arena = rewriter->arena;
    const Stmt written = *stmt;
    *stmt = *as_choice(arena, stmt);
    Key key = {.rewriter = rewriter};
    Expr *condition = stmt->kind == STMT_IF ? stmt->branch.condition : NULL;
    const Expr *test = condition && expr_is_pure(rewriter->calls, condition)
                           ? find_leaf(condition, compares_key, &key)
                           : NULL;
    Expr *guard = test ? part_before(condition, test) : NULL;
    if (!test || (guard && holds_jump(stmt, NULL))) {
        *stmt = written;
    } else if (!guard) {
        name_key(&key, stmt);
    } else {
        Stmt *then = branch_for(rewriter, stmt, guard, true);
        *stmt = *stmt_if(arena, guard, then ? then : stmt_new(arena, STMT_EMPTY, stmt->place),
                         branch_for(rewriter, stmt, guard, false));
    }
    return true;
}

void name_keys(const Rewriter *rewriter) {
    walk_block_items(rewriter->body, look_for_key, (void *)rewriter);
}
