#include "outline/calls.h"

#include "ir/build.h"
#include "ir/stmt.h"
#include "ir/walk.h"

typedef struct {
    FunctionTest *test;
    void *context;
    Expr *found;
} Search;

/* C leaves open the order of all that is evaluated here. */
static bool search_expr(Expr *expr, void *context) {
    Search *search = context;
    const bool is_sequenced = expr->kind == EXPR_CONDITIONAL || expr->kind == EXPR_STATEMENTS ||
                              expr_is_comma(expr) ||
                              (expr->kind == EXPR_BINARY && binary_op_is_logical(expr->binary.op));
    if (!search->found && !is_sequenced)
        walk_expr_children(&(Walker){.expr = search_expr, .context = search}, expr);
    if (!search->found && expr->kind == EXPR_CALL && expr->call.function &&
        expr->call.function->body && search->test(expr->call.function, search->context))
        search->found = expr;
    return false;
}

static Expr *value_of(const Stmt *stmt) {
    if (stmt->kind == STMT_DECLARE)
        return symbol_is_static(stmt->declare.symbol) ? NULL : stmt->declare.initializer;
    if (stmt->kind == STMT_IF)
        return stmt->branch.condition;
    return stmt->kind == STMT_EXPRESSION || stmt->kind == STMT_RETURN ? stmt->expression : NULL;
}

Expr *certain_call(Stmt *stmt, FunctionTest *test, void *context) {
    Search search = {test, context, NULL};
    walk_expr(&(Walker){.expr = search_expr, .context = &search}, value_of(stmt));
    return search.found;
}

Stmt *hoist_call(Arena *arena, Stmt *stmt, Expr *call) {
    if (value_of(stmt) == call && stmt->kind != STMT_RETURN && stmt->kind != STMT_IF)
        return NULL;
    Expr *moved = expr_moved(arena, call);
    if (call->type->kind == TYPE_VOID) {
        *call = *expr_convert(arena, &type_void, expr_integer(arena, &type_int, 0, call->place));
        return stmt_of_expr(arena, moved);
    }
    Symbol *result = symbol_new(arena, arena_printf(arena, "%s_result", call->call.function->name),
                                call->type, call->place);
    *call = *expr_symbol(arena, result, call->place);
    return stmt_declaring(arena, result, moved);
}
