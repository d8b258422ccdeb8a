#include "ir/verify.h"

#include "ir/expr.h"
#include "ir/walk.h"

typedef struct {
    Arena *arena;
    Map *owned;
    Walker walker;
    Map declared, labels; /* anywhere in the tree */
    Map open;             /* the variables in scope, and the loops and switches around the walk */
    SymbolVec in_scope;
    const char *breach;
    bool may_be_left; /* it is a launch, and not a whole function */
} Verifier;

static void require(Verifier *verifier, bool holds, Place place, const char *rule) {
    if (!holds && !verifier->breach)
        verifier->breach = arena_printf(verifier->arena, "line %u: %s", place.line, rule);
}

static bool note_definition(Stmt *stmt, void *context) {
    Verifier *verifier = context;
    if (stmt->kind == STMT_DECLARE && !symbol_is_static(stmt->declare.symbol))
        map_add(verifier->arena, &verifier->declared, stmt->declare.symbol);
    if (stmt->kind == STMT_LABEL)
        map_add(verifier->arena, &verifier->labels, stmt->label.label);
    return true;
}

static bool is_lvalue(const Expr *expr) {
    return expr->kind == EXPR_SYMBOL || expr->kind == EXPR_COMPOUND_LITERAL ||
           expr->kind == EXPR_UNSUPPORTED || expr_is_indirect(expr) || expr_enclosing_lvalue(expr);
}

static bool is_well_typed(const Expr *expr) {
    switch (expr->kind) {
    case EXPR_SYMBOL:
        return expr->type->kind == TYPE_ARRAY || type_same(expr->type, expr->symbol->type);
    case EXPR_ASSIGN:
        return expr->assign.op == BINARY_NONE
                   ? expr->assign.value->type->kind == expr->assign.target->type->kind
                   : expr->assign.computed_as != NULL;
    case EXPR_INDEX:
        return expr->index.pointer->type->kind == TYPE_POINTER &&
               type_is_integer(expr->index.offset->type);
    case EXPR_MEMBER: return expr->member.object->type->kind == TYPE_RECORD;
    case EXPR_STATEMENTS: return expr->statements->kind == STMT_BLOCK;
    default: return true;
    }
}

static bool verify_expr(Expr *expr, void *context) {
    Verifier *verifier = context;
    const Place place = expr->place;
    require(verifier, map_add(verifier->arena, verifier->owned, expr), place,
            "an expression has two parents");
    require(verifier, expr->type && is_well_typed(expr), place, "an expression is badly typed");
    if (expr_written_lvalue(expr))
        require(verifier, is_lvalue(expr_written_lvalue(expr)), place, "a value is assigned to");
    if (expr->kind == EXPR_SYMBOL && map_get(&verifier->declared, expr->symbol))
        require(verifier, map_get(&verifier->open, expr->symbol), place,
                "a variable is used outside its scope");
    return !verifier->breach;
}

static void verify_scope(Verifier *verifier, Stmt *stmt) {
    const size_t mark = verifier->in_scope.count;
    map_put(verifier->arena, &verifier->open, stmt, stmt);
    walk_stmt_children(&verifier->walker, stmt);
    map_put(verifier->arena, &verifier->open, stmt, NULL);
    while (verifier->in_scope.count > mark)
        map_put(verifier->arena, &verifier->open,
                verifier->in_scope.items[--verifier->in_scope.count], NULL);
}

static bool verify_stmt(Stmt *stmt, void *context) {
    Verifier *verifier = context;
    const Place place = stmt->place;
    require(verifier, map_add(verifier->arena, verifier->owned, stmt), place,
            "a statement has two parents");
    switch (stmt->kind) {
    case STMT_BLOCK:
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO:
    case STMT_SWITCH: verify_scope(verifier, stmt); return false;
    case STMT_BARRIER:
        /* What the leader initialises is shared, and stays in scope. */
        walk_stmt_children(&verifier->walker, stmt->barrier.for_leader);
        return false;
    case STMT_DECLARE:
        map_put(verifier->arena, &verifier->open, stmt->declare.symbol, stmt);
        VEC_PUSH(verifier->arena, verifier->in_scope, stmt->declare.symbol);
        break;
    case STMT_BREAK:
    case STMT_CONTINUE:
        require(verifier, map_get(&verifier->open, stmt->target), place,
                "a jump is not inside its loop");
        break;
    case STMT_GOTO:
        require(verifier, verifier->may_be_left || map_get(&verifier->labels, stmt->label.label),
                place, "a goto has no label");
        break;
    case STMT_ATOMIC:
        require(verifier, is_lvalue(stmt->atomic.target), place, "a value is updated");
        break;
    default: break;
    }
    return !verifier->breach;
}

const char *stmt_verify(Arena *arena, const Stmt *stmt, Map *owned) {
    Verifier verifier = {
        .arena = arena, .owned = owned, .may_be_left = stmt->kind == STMT_DIRECTIVE};
    verifier.walker = (Walker){verify_stmt, verify_expr, &verifier};
    walk_stmt(&(Walker){.stmt = note_definition, .context = &verifier}, (Stmt *)stmt);
    walk_stmt(&verifier.walker, (Stmt *)stmt);
    return verifier.breach;
}
