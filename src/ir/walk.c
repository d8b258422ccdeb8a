#include "ir/walk.h"

void walk_stmt(const Walker *walker, Stmt *stmt) {
    if (stmt && (!walker->stmt || walker->stmt(stmt, walker->context)))
        walk_stmt_children(walker, stmt);
}

void walk_expr(const Walker *walker, Expr *expr) {
    if (expr && (!walker->expr || walker->expr(expr, walker->context)))
        walk_expr_children(walker, expr);
}

static void walk_stmts(const Walker *walker, const StmtVec *stmts) {
    for (size_t i = 0; i < stmts->count; i++)
        walk_stmt(walker, stmts->items[i]);
}

static void walk_exprs(const Walker *walker, const ExprVec *exprs) {
    for (size_t i = 0; i < exprs->count; i++)
        walk_expr(walker, exprs->items[i]);
}

void walk_stmt_children(const Walker *walker, Stmt *stmt) {
    if (!stmt)
        return;
    switch (stmt->kind) {
    case STMT_EMPTY:
    case STMT_GOTO:
    case STMT_BREAK:
    case STMT_CONTINUE: break;
    case STMT_BLOCK: walk_stmts(walker, &stmt->block); break;
    case STMT_DECLARE: walk_expr(walker, stmt->declare.initializer); break;
    case STMT_EXPRESSION:
    case STMT_RETURN: walk_expr(walker, stmt->expression); break;
    case STMT_IF:
        walk_expr(walker, stmt->branch.condition);
        walk_stmt(walker, stmt->branch.then);
        walk_stmt(walker, stmt->branch.otherwise);
        break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_SWITCH:
        walk_stmts(walker, &stmt->loop.init);
        walk_expr(walker, stmt->loop.condition);
        walk_expr(walker, stmt->loop.step);
        walk_stmt(walker, stmt->loop.body);
        break;
    case STMT_DO:
        walk_stmt(walker, stmt->loop.body);
        walk_expr(walker, stmt->loop.condition);
        break;
    case STMT_CASE:
        walk_expr(walker, stmt->case_label.low);
        walk_expr(walker, stmt->case_label.high);
        walk_stmt(walker, stmt->case_label.body);
        break;
    case STMT_LABEL: walk_stmt(walker, stmt->label.body); break;
    case STMT_DIRECTIVE: walk_stmt(walker, stmt->directive.body); break;
    case STMT_ATOMIC:
        walk_expr(walker, stmt->atomic.capture);
        walk_expr(walker, stmt->atomic.target);
        walk_expr(walker, stmt->atomic.value);
        break;
    case STMT_CANDIDATE:
        walk_expr(walker, stmt->candidate.value);
        walk_expr(walker, stmt->candidate.index);
        break;
    case STMT_BARRIER: walk_stmt(walker, stmt->barrier.for_leader); break;
    case STMT_UNSUPPORTED: walk_exprs(walker, &stmt->unsupported.operands); break;
    }
}

void walk_expr_children(const Walker *walker, Expr *expr) {
    if (!expr)
        return;
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOATING:
    case EXPR_STRING:
    case EXPR_SYMBOL:
    case EXPR_FUNCTION: break;
    case EXPR_UNARY: walk_expr(walker, expr->unary.operand); break;
    case EXPR_BINARY:
        walk_expr(walker, expr->binary.left);
        walk_expr(walker, expr->binary.right);
        break;
    case EXPR_ASSIGN:
        walk_expr(walker, expr->assign.target);
        walk_expr(walker, expr->assign.value);
        break;
    case EXPR_CONDITIONAL:
        walk_expr(walker, expr->conditional.condition);
        walk_expr(walker, expr->conditional.then);
        walk_expr(walker, expr->conditional.otherwise);
        break;
    case EXPR_CONVERT: walk_expr(walker, expr->convert.operand); break;
    case EXPR_CALL:
        walk_expr(walker, expr->call.pointer);
        walk_exprs(walker, &expr->call.arguments);
        break;
    case EXPR_MEMBER: walk_expr(walker, expr->member.object); break;
    case EXPR_INDEX:
        walk_expr(walker, expr->index.pointer);
        walk_expr(walker, expr->index.offset);
        break;
    case EXPR_INITIALIZER:
        for (size_t i = 0; i < expr->initializer.count; i++)
            walk_expr(walker, expr->initializer.items[i].value);
        break;
    case EXPR_COMPOUND_LITERAL: walk_expr(walker, expr->compound_literal); break;
    case EXPR_STATEMENTS: walk_stmt(walker, expr->statements); break;
    case EXPR_UNSUPPORTED: walk_exprs(walker, &expr->unsupported.operands); break;
    }
}
