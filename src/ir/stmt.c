#include "ir/stmt.h"

#include "ir/build.h"
#include "ir/expr.h"
#include "ir/walk.h"

Stmt *stmt_new(Arena *arena, StmtKind kind, Place place) {
    Stmt *stmt = ARENA_NEW(arena, Stmt);
    stmt->kind = kind;
    stmt->place = place;
    return stmt;
}

Stmt *stmt_of_expr(Arena *arena, Expr *expr) {
    Stmt *stmt = stmt_new(arena, STMT_EXPRESSION, expr->place);
    stmt->expression = expr;
    return stmt;
}

Stmt *stmt_assigning(Arena *arena, Expr *target, Expr *value) {
    return stmt_of_expr(arena, expr_assignment(arena, target, value));
}

Stmt *stmt_declaring(Arena *arena, Symbol *symbol, Expr *initializer) {
    Stmt *stmt = stmt_new(arena, STMT_DECLARE, symbol->place);
    stmt->declare.symbol = symbol;
    stmt->declare.initializer = initializer;
    return stmt;
}

Stmt *stmt_if(Arena *arena, Expr *condition, Stmt *then, Stmt *otherwise) {
    Stmt *stmt = stmt_new(arena, STMT_IF, condition->place);
    stmt->branch.condition = condition;
    stmt->branch.then = then;
    stmt->branch.otherwise = otherwise;
    return stmt;
}

Stmt *stmt_block(Arena *arena, Stmt *first, Stmt *second) {
    Stmt *stmt = stmt_new(arena, STMT_BLOCK, first->place);
    VEC_PUSH(arena, stmt->block, first);
    if (second)
        VEC_PUSH(arena, stmt->block, second);
    return stmt;
}

Stmt *sole_statement(Stmt *stmt) {
    while (stmt->kind == STMT_BLOCK && stmt->block.count == 1)
        stmt = stmt->block.items[0];
    return stmt;
}

bool stmt_is_directive(const Stmt *stmt, DirectiveKind kind) {
    return stmt->kind == STMT_DIRECTIVE && stmt->directive.directive->kind == kind;
}

typedef struct {
    StmtKind kind;
    bool is_found;
} KindSearch;

static bool find_kind(Stmt *stmt, void *context) {
    KindSearch *search = context;
    search->is_found |= stmt->kind == search->kind;
    return !search->is_found;
}

bool stmt_holds_kind(Stmt *stmt, StmtKind kind) {
    KindSearch search = {kind, false};
    walk_stmt(&(Walker){.stmt = find_kind, .context = &search}, stmt);
    return search.is_found;
}

Expr **stmt_given_value(const Stmt *stmt, Symbol **variable) {
    if (stmt->kind == STMT_DECLARE) {
        *variable = stmt->declare.symbol;
        return stmt->declare.initializer ? (Expr **)&stmt->declare.initializer : NULL;
    }
    if (stmt->kind != STMT_EXPRESSION || !expr_is_plain_store(stmt->expression) ||
        stmt->expression->assign.target->kind != EXPR_SYMBOL)
        return NULL;
    *variable = stmt->expression->assign.target->symbol;
    return &stmt->expression->assign.value;
}
