/* Finds launches that work through an array piece by piece, as one row after another. The runtime
 * sends such an array ahead of them, if the allocation tracker can tell it where the array ends. */
#include "ir/expr.h"
#include "ir/walk.h"
#include "residency/placer.h"

typedef struct {
    const Functions *functions;
    Uses host, own; /* of the host's part of the loop, and of the launch in hand */
    StmtVec launches;
    bool walks;
} Search;

static bool note_host_expr(Expr *expr, void *context) {
    Search *search = context;
    uses_add(&search->host, NULL, expr);
    return false;
}

static bool note_host_stmt(Stmt *stmt, void *context) {
    Search *search = context;
    if (stmt->kind == STMT_DECLARE)
        uses_add_symbol(&search->host, stmt->declare.symbol, DECLARED);
    if (stmt_is_launch(search->functions, stmt))
        VEC_PUSH(search->functions->arena, search->launches, stmt);
    return !stmt_is_launch(search->functions, stmt);
}

static bool find_moving(Expr *expr, void *context) {
    Search *search = context;
    search->walks |= expr->kind == EXPR_SYMBOL && type_is_integer(expr->symbol->type) &&
                     uses_has(&search->host, expr->symbol, ASSIGNED | DECLARED) &&
                     !uses_has(&search->own, expr->symbol, ASSIGNED);
    return true;
}

static bool look_in_subscript(Expr *expr, void *context) {
    if (expr->kind == EXPR_INDEX)
        walk_expr(&(Walker){.expr = find_moving, .context = context}, expr->index.offset);
    return true;
}

static bool look_in_header(Stmt *stmt, void *context) {
    const Walker finder = {.expr = find_moving, .context = context};
    if (stmt->kind != STMT_FOR)
        return true;
    VEC_EACH (init, stmt->loop.init)
        walk_stmt(&finder, *init);
    walk_expr(&finder, stmt->loop.condition);
    return true;
}

bool launches_walk_in(const Functions *functions, Stmt *loop) {
    Search search = {functions, .host = uses_of(functions->arena, NULL, NULL, NULL)};
    walk_stmt(&(Walker){note_host_stmt, note_host_expr, &search}, loop);
    VEC_EACH (launch, search.launches) {
        search.own = uses_of(functions->arena, NULL, *launch, NULL);
        walk_stmt(&(Walker){look_in_header, look_in_subscript, &search}, *launch);
    }
    return search.walks;
}
