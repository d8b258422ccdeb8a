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
    bool is_used, is_computed_with;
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

static bool singles_out_first(const Search *search, const Expr *test) {
    test = expr_without_conversions(test);
    if (test->kind == EXPR_UNARY)
        return test->unary.op == UNARY_NOT && is_answer(search, test->unary.operand);
    if (test->kind != EXPR_BINARY)
        return false;
    const Expr *left = test->binary.left, *right = test->binary.right;
    if (test->binary.op == BINARY_AND)
        return singles_out_first(search, left) || singles_out_first(search, right);
    return test->binary.op == BINARY_EQUAL && ((is_answer(search, left) && is_zero(right)) ||
                                               (is_answer(search, right) && is_zero(left)));
}

/* It gives the other threads nothing that the first does not do too. */
static bool is_for_first_alone(const Search *search, Stmt *stmt) {
    if (stmt->kind != STMT_IF || stmt->branch.otherwise ||
        !singles_out_first(search, stmt->branch.condition))
        return false;
    for (StmtKind jump = STMT_GOTO; jump <= STMT_RETURN; jump++)
        if (stmt_holds_kind(stmt, jump))
            return false;
    return true;
}

/* As a team's size does, if it divides the work; not one that is only tested or kept. */
static bool computes_with_answer(const Search *search, const Expr *expr) {
    if (expr->kind == EXPR_CALL && expr->call.function && !expr->call.function->is_library)
        VEC_EACH (argument, expr->call.arguments)
            if (is_answer(search, *argument))
                return true;
    return expr->kind == EXPR_ASSIGN
               ? expr->assign.op != BINARY_NONE && is_answer(search, expr->assign.value)
               : expr->kind == EXPR_BINARY && expr->binary.op <= BINARY_ADD &&
                     (is_answer(search, expr->binary.left) ||
                      is_answer(search, expr->binary.right));
}

static bool follow_expr(Expr *expr, void *context) {
    Search *search = context;
    if (expr_is_plain_store(expr) && expr->assign.target->kind == EXPR_SYMBOL &&
        is_kept(search, expr->assign.target->symbol, expr->assign.value))
        return false;
    if (expr->kind == EXPR_CALL && expr->call.function &&
        is_one_of(expr->call.function->name, "printf fprintf")) {
        VEC_EACH (argument, expr->call.arguments)
            if (!is_answer(search, *argument))
                walk_expr(&search->walker, *argument);
        return false;
    }
    search->is_used |= is_answer(search, expr);
    search->is_computed_with |= computes_with_answer(search, expr);
    return true;
}

static bool follow_stmt(Stmt *stmt, void *context) {
    return !stmt_is_directive(stmt, DIRECTIVE_LAUNCH) && !is_for_first_alone(context, stmt) &&
           !(stmt->kind == STMT_DECLARE &&
             is_kept(context, stmt->declare.symbol, stmt->declare.initializer));
}

static Search follow(Arena *arena, Stmt *code, const char *query) {
    Search search = {arena, .query = query};
    search.walker = (Walker){follow_stmt, follow_expr, &search};
    size_t known;
    do {
        known = search.holders.count;
        walk_stmt(&search.walker, code);
    } while (search.holders.count > known);
    return search;
}

bool shares_work_blindly(Arena *arena, Stmt *code) {
    return follow(arena, code, "omp_get_thread_num").is_used &&
           !follow(arena, code, "omp_get_num_threads").is_computed_with;
}
