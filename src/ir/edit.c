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

typedef struct {
    const Stmt *from;
    Stmt *to;
    bool is_found;
} Retargeting;

static bool retarget(Stmt *stmt, void *context) {
    Retargeting *retargeting = context;
    if ((stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE) &&
        stmt->target == retargeting->from) {
        stmt->target = retargeting->to;
        retargeting->is_found = true;
    }
    return true;
}

bool retarget_jumps(Stmt *code, const Stmt *from, Stmt *to) {
    Retargeting retargeting = {from, to, false};
    walk_stmt(&(Walker){.stmt = retarget, .context = &retargeting}, code);
    return retargeting.is_found;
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

static bool declares(const Stmt *block) {
    VEC_EACH (item, block->block)
        if ((*item)->kind == STMT_DECLARE)
            return true;
    return false;
}

static bool tidy_block(Stmt *stmt, void *arena) {
    walk_stmt_children(&(Walker){.stmt = tidy_block, .context = arena}, stmt);
    if (stmt->kind != STMT_BLOCK)
        return false;
    StmtVec kept = {0};
    VEC_EACH (item, stmt->block) {
        Stmt *own = *item;
        const bool is_unused = own->kind == STMT_DECLARE && !own->declare.initializer &&
                               !stmt_mentions(stmt, own->declare.symbol);
        if (own->kind == STMT_BLOCK && !own->comments.count &&
            (!declares(own) || stmt->block.count == 1))
            VEC_EACH (inner, own->block)
                VEC_PUSH(arena, kept, *inner);
        else if (!is_unused && (own->kind != STMT_EMPTY || own->comments.count))
            VEC_PUSH(arena, kept, own);
    }
    stmt->block = kept;
    return false;
}

void tidy_blocks(Arena *arena, Stmt *code) { tidy_block(code, arena); }

bool is_constant_test(Arena *arena, const Expr *test, bool *holds) {
    Expr *folded = expr_clone(arena, test);
    fold_const_variables(folded);
    int64_t value = 0;
    const bool is_constant = folded && expr_constant(folded, &value);
    *holds = value != 0;
    return is_constant;
}

void split_operands(Arena *arena, Expr *expr, BinaryOp op, ExprVec *parts) {
    if (expr && expr->kind == EXPR_BINARY && expr->binary.op == op) {
        split_operands(arena, expr->binary.left, op, parts);
        split_operands(arena, expr->binary.right, op, parts);
    } else if (expr) {
        VEC_PUSH(arena, *parts, expr_clone(arena, expr));
    }
}
