/* In `if (a[i] > a[best]) best = i;` the test looks the best value up again. With a variable for
 * that value it is a maximum like any other, and `best` is what goes along with it. */
#include "idioms/rewriter.h"
#include "idioms/splitter.h"
#include "ir/values.h"

typedef struct {
    const Rewriter *rewriter;
    Symbol *best;
    size_t stores;
} Stores;

static bool count_store(Expr *expr, void *context) {
    Stores *stores = context;
    stores->stores += expr_variable(expr_written_lvalue(expr)) == stores->best ||
                      (expr_is_address(expr) && expr_variable(expr->unary.operand) == stores->best);
    return true;
}

/* Nothing else may change what the key is looked up with, or in. */
static bool is_only_way_to_change(const Rewriter *rewriter, Symbol *best, Expr *key) {
    Stores stores = {rewriter, .best = best};
    walk_stmt(&(Walker){.expr = count_store, .context = &stores}, rewriter->outermost);
    const Uses loop = uses_of(rewriter->arena, rewriter->calls, rewriter->outermost, NULL);
    const Uses own = uses_of(rewriter->arena, NULL, NULL, key);
    VEC_EACH (symbol, own.symbols)
        if (*symbol != best && !is_stable(&loop, name_of(rewriter, *symbol)))
            return false;
    const Effects effects = expr_effects(rewriter->calls, key);
    VEC_EACH (call, effects.calls)
        if (function_effects(rewriter->calls, (*call)->call.function)->reads_memory &&
            stmt_effects(rewriter->calls, rewriter->outermost).writes_memory)
            return false;
    const Trace *trace = probe(rewriter, rewriter->outermost);
    VEC_EACH (access, trace->accesses)
        if ((*access)->object->is_written && (*access)->object->symbol != best &&
            expr_holds_copy(key, (*access)->expr))
            return false;
    return stores.stores == 1 && !uses_has(&loop, best, DECLARED | NAMED_BY_CALLEE) &&
           expr_is_pure(rewriter->calls, key);
}

static bool name_key(const Rewriter *rewriter, Stmt *choice, const Expr *store, Expr *key,
                     const Expr *candidate) {
    Arena *arena = rewriter->arena;
    Symbol *best = store->assign.target->symbol;
    if (!expr_mentions(key, best) || key->kind == EXPR_SYMBOL || !type_is_arithmetic(key->type) ||
        expr_mentions(candidate, best) || is_named_in_clause(rewriter, store->assign.target) ||
        !expr_is_pure(rewriter->calls, store->assign.value))
        return false;
    Expr *next = expr_clone(arena, key), *is_first = is_first_iteration(rewriter);
    replace_symbol(rewriter, NULL, next, best, value_core(store->assign.value));
    cancel_addresses(NULL, next);
    if (!expr_equal(next, candidate) || !is_first || !is_only_way_to_change(rewriter, best, key))
        return false;
    Symbol *named = new_variable(rewriter, best->name, "key", key->type);
    Expr *first = expr_moved(arena, key);
    named->stands_for = expr_describe(arena, first);
    rewriter->idioms->needs_arrays_apart |= expr_effects(rewriter->calls, first).reads_memory;
    replace_symbol(rewriter, NULL, first, best, start_of(rewriter, best));
    map_put(arena, &rewriter->idioms->starts, named,
            expr_convert(arena, named->type, expr_integer(arena, &type_int, 0, key->place)));
    *key = *name_of(rewriter, named);
    choice->branch.then = stmt_block(arena, assigning(rewriter, named, next), choice->branch.then);
    *choice = *stmt_block(arena, stmt_if(arena, is_first, assigning(rewriter, named, first), NULL),
                          stmt_clone(arena, choice));
    return true;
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

/* Only a statement that each iteration reaches, unless it leaves, looks up the first key for
 * certain. */
void name_keys(const Rewriter *rewriter) {
    const StmtVec stmts = rewriter->body->block;
    for (size_t i = 0; i < stmts.count && !holds_jump(stmts.items[i], is_exit); i++) {
        Stmt *choice = as_choice(rewriter->arena, stmts.items[i]);
        const Expr *test =
            choice->kind == STMT_IF ? expr_without_conversions(choice->branch.condition) : NULL;
        if (!test || test->kind != EXPR_BINARY || !binary_op_compares(test->binary.op))
            continue;
        const Stmt *then = choice->branch.then;
        const Stmt *store =
            then->kind == STMT_BLOCK && then->block.count > 0 ? then->block.items[0] : then;
        Expr *left = expr_without_conversions(test->binary.left),
             *right = expr_without_conversions(test->binary.right);
        if (stores_variable(store) && (name_key(rewriter, choice, store->expression, left, right) ||
                                       name_key(rewriter, choice, store->expression, right, left)))
            *stmts.items[i] = *choice;
    }
}
