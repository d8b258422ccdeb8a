#include "residency/thread_numbers.h"

#include "base/text.h"
#include "ir/expr.h"
#include "ir/stmt.h"
#include "ir/walk.h"

/* Follows the result of one of OpenMP's queries. */
typedef struct {
    Arena *arena;
    const char *query;
    Map holders; /* the automatic variables that it is assigned to */
    bool is_used;
    Walker walker;
} Search;

static bool is_answer(const Search *search, const Expr *expr) {
    expr = expr_without_casts(expr);
    return expr->kind == EXPR_CALL
               ? expr->call.function && is_one_of(expr->call.function->name, search->query)
               : expr->kind == EXPR_SYMBOL && map_get(&search->holders, expr->symbol);
}

static bool is_kept(Search *search, const Symbol *holder, const Expr *value) {
    if (!holder || !value || symbol_is_static(holder) || !is_answer(search, value))
        return false;
    map_add(search->arena, &search->holders, holder);
    return true;
}

static bool is_zero(const Expr *expr) {
    int64_t value = 1;
    return expr_constant(expr, &value) && value == 0;
}

static bool singles_out_first(const Search *search, const Expr *expr) {
    if (expr->kind == EXPR_UNARY)
        return expr->unary.op == UNARY_NOT && is_answer(search, expr->unary.operand);
    if (expr->kind != EXPR_BINARY || expr->binary.op != BINARY_EQUAL)
        return false;
    return (is_answer(search, expr->binary.left) && is_zero(expr->binary.right)) ||
           (is_answer(search, expr->binary.right) && is_zero(expr->binary.left));
}

static bool follow_expr(Expr *expr, void *context) {
    Search *search = context;
    if (singles_out_first(search, expr) ||
        (expr_is_plain_store(expr) && expr->assign.target->kind == EXPR_SYMBOL &&
         is_kept(search, expr->assign.target->symbol, expr->assign.value)))
        return false;
    if (expr->kind == EXPR_CALL && expr->call.function &&
        is_one_of(expr->call.function->name, "printf fprintf")) {
        VEC_EACH (argument, expr->call.arguments)
            if (!is_answer(search, *argument))
                walk_expr(&search->walker, *argument);
        return false;
    }
    search->is_used |= is_answer(search, expr);
    return true;
}

static bool follow_stmt(Stmt *stmt, void *context) {
    return !stmt_is_directive(stmt, DIRECTIVE_LAUNCH) &&
           !(stmt->kind == STMT_DECLARE &&
             is_kept(context, stmt->declare.symbol, stmt->declare.initializer));
}

static bool uses_answer(Arena *arena, Stmt *code, const char *query) {
    Search search = {arena, .query = query};
    search.walker = (Walker){follow_stmt, follow_expr, &search};
    size_t known;
    do {
        known = search.holders.count;
        walk_stmt(&search.walker, code);
    } while (search.holders.count > known);
    return search.is_used;
}

bool shares_work_blindly(Arena *arena, Stmt *code) {
    return uses_answer(arena, code, "omp_get_thread_num") &&
           !uses_answer(arena, code, "omp_get_num_threads");
}
