#include "ir/edit.h"

#include "ir/clone.h"
#include "ir/expr.h"
#include "ir/walk.h"

void stmt_replace(Arena *arena, Stmt *stmt, const Stmt *with) {
    Stmt old = *stmt;
    VEC_EACH (comment, with->comments)
        VEC_PUSH(arena, old.comments, *comment);
    *stmt = *with;
    stmt->place = old.kind == STMT_DIRECTIVE ? with->place : old.place;
    stmt->span = old.span;
    stmt->comments = old.comments;
    stmt->follows_blank_line = old.follows_blank_line;
    if (old.trailing_comment)
        stmt->trailing_comment = old.trailing_comment;
    if (old.foreign_pragma)
        stmt->foreign_pragma = old.foreign_pragma;
}

typedef struct {
    Arena *arena;
    const Expr *part, *with;
} Replacement;

static bool replace_part(Expr *expr, void *context) {
    const Replacement *replacement = context;
    if (!expr_equal(expr, replacement->part))
        return true;
    Place place = expr->place;
    *expr = *expr_clone(replacement->arena, replacement->with);
    expr->place = place;
    return false;
}

void replace_all(Arena *arena, Stmt *stmt, Expr *expr, const Expr *part, const Expr *with) {
    Replacement replacement = {arena, expr_clone(arena, part), with};
    const Walker walker = {.expr = replace_part, .context = &replacement};
    walk_stmt(&walker, stmt);
    walk_expr(&walker, expr);
}

static bool fold_symbol(Expr *expr, void *unused) {
    (void)unused;
    if (expr->kind == EXPR_SYMBOL)
        expr_fold_symbol(expr);
    return true;
}

void fold_const_variables(Expr *expr) { walk_expr(&(Walker){.expr = fold_symbol}, expr); }

typedef struct {
    Arena *arena;
    DirectiveKind kind;
} Dropping;

static bool drop_directive(Stmt *stmt, void *context) {
    const Dropping *dropping = context;
    if (stmt_is_directive(stmt, dropping->kind))
        *stmt = *stmt_block(dropping->arena, stmt->directive.body, NULL);
    return true;
}

void drop_directives(Arena *arena, Stmt *code, DirectiveKind kind) {
    walk_stmt(&(Walker){.stmt = drop_directive, .context = &(Dropping){arena, kind}}, code);
}
