/* Finds launches that work through an array piece by piece, as one row after another. The runtime
 * sends such an array ahead of them, if the allocation tracker can tell it where the array ends. */
#include "ir/expr.h"
#include "ir/walk.h"
#include "residency/placer.h"

typedef struct {
    Arena *arena;
    Map moving; /* the integers that the host's part of the loop sets */
    Map own;    /* and those that the launch in hand sets */
    StmtVec launches;
    bool walks;
} Search;

static void note_integer(Search *search, Map *set, const Symbol *symbol) {
    if (symbol && type_is_integer(symbol->type))
        map_put(search->arena, set, symbol, search);
}

static const Symbol *assigned_by(const Expr *expr) {
    return expr_written_lvalue(expr) ? expr_variable(expr_written_lvalue(expr)) : NULL;
}

static bool note_moving(Expr *expr, void *context) {
    Search *search = context;
    note_integer(search, &search->moving, assigned_by(expr));
    return true;
}

static bool note_own(Expr *expr, void *context) {
    Search *search = context;
    note_integer(search, &search->own, assigned_by(expr));
    return true;
}

static bool note_host_stmt(Stmt *stmt, void *context) {
    Search *search = context;
    if (stmt->kind == STMT_DECLARE)
        note_integer(search, &search->moving, stmt->declare.symbol);
    if (stmt_is_launch(stmt))
        VEC_PUSH(search->arena, search->launches, stmt);
    return !stmt_is_launch(stmt);
}

static bool find_moving(Expr *expr, void *context) {
    Search *search = context;
    search->walks |= expr->kind == EXPR_SYMBOL && map_get(&search->moving, expr->symbol) &&
                     !map_get(&search->own, expr->symbol);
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

bool launches_walk_in(Arena *arena, Stmt *loop) {
    Search search = {.arena = arena};
    walk_stmt(&(Walker){note_host_stmt, note_moving, &search}, loop);
    VEC_EACH (launch, search.launches) {
        search.own = (Map){0};
        walk_stmt(&(Walker){.expr = note_own, .context = &search}, *launch);
        walk_stmt(&(Walker){look_in_header, look_in_subscript, &search}, *launch);
    }
    return search.walks;
}
