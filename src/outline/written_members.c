#include "outline/written_members.h"

#include "ir/expr.h"
#include "ir/walk.h"

typedef struct {
    Arena *arena;
    const Nest *launch;
    WrittenMembers written;

} Search;

static void note_record(Search *search, const Type *type) {
    type = type_innermost(type);
    if (type->kind != TYPE_RECORD ||
        !map_add(search->arena, &search->written.records, type->record))
        return;
    VEC_EACH (field, type->record->fields)
        note_record(search, field->type);
}

static bool is_own_variable(const Search *search, const Expr *lvalue) {
    const Symbol *symbol = expr_variable(lvalue);
    const Variable *variable = symbol ? nest_variable(search->launch, symbol) : NULL;
    return symbol && (!variable || variable->role != ROLE_MEMORY);
}

static void note_write(Search *search, const Expr *lvalue) {
    if (!lvalue || is_own_variable(search, lvalue))
        return;
    note_record(search, lvalue->type);
    while (lvalue && lvalue->kind != EXPR_MEMBER)
        lvalue = expr_enclosing_lvalue(lvalue);
    if (lvalue)
        map_put(search->arena, &search->written.fields, lvalue->member.field, search);
}

/* Through a pointer of another type, as with memset, any part of a struct can be written. */
static void note_conversion(Search *search, const Expr *expr) {
    const Expr *operand = expr->convert.operand;
    const bool is_own = expr_is_address(operand) && is_own_variable(search, operand->unary.operand);
    if (expr->type->kind == TYPE_POINTER && operand->type->kind == TYPE_POINTER && !is_own &&
        !expr->type->target->is_const && !type_same(expr->type->target, operand->type->target))
        note_record(search, operand->type->target);
}

static bool search_expr(Expr *expr, void *context) {
    Search *search = context;
    note_write(search, expr_written_lvalue(expr));
    if (expr_is_address(expr) && type_is_scalar(expr->unary.operand->type))
        note_write(search, expr->unary.operand);
    if (expr->kind == EXPR_CONVERT)
        note_conversion(search, expr);

    return true;
}

static bool search_stmt(Stmt *stmt, void *context) {
    if (stmt->kind == STMT_ATOMIC) {
        note_write(context, stmt->atomic.target);
        note_write(context, stmt->atomic.capture);
    }
    return true;
}

WrittenMembers written_members_of(Arena *arena, Calls *calls, const Nest *launch) {
    Search search = {.arena = arena, .launch = launch};
    const Walker walker = {search_stmt, search_expr, &search};
    walk_stmt(&walker, launch->body);
    const ReachedVec callees = functions_reached(calls, &launch->effects.calls, NULL, NULL);
    VEC_EACH (callee, callees)
        walk_stmt(&walker, (*callee)->function->body);
    return search.written;
}

bool member_may_be_written(const WrittenMembers *written, const Expr *lvalue) {
    bool is_innermost = true;
    for (; lvalue; lvalue = expr_enclosing_lvalue(lvalue)) {
        if (lvalue->kind != EXPR_MEMBER)
            continue;
        if ((is_innermost && map_get(&written->fields, lvalue->member.field)) ||
            map_get(&written->records, lvalue->member.object->type->record))
            return true;
        is_innermost = false;
    }
    return false;
}
