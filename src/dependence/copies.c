#include "dependence/copies.h"

#include "facts/trace/layout.h"
#include "ir/expr.h"

typedef struct {
    const Expr *load;
    const Symbol *variable;
} Copy;

typedef struct {
    Compiler *compiler;
    const Nest *launch;
    Walker walker;
    VEC(Copy) copies;
    Map members;    /* an ExprVec, by variable */
    Map used_whole; /* a set of variables */
} Search;

static void note_copy(Search *search, const Symbol *variable, Expr *value) {
    if (value && value->type->kind == TYPE_RECORD && expr_is_pure(search->compiler->calls, value))
        VEC_PUSH(search->compiler->arena, search->copies, (Copy){value, variable});
}

static bool search_stmt(Stmt *stmt, void *context) {
    Search *search = context;
    const Expr *store = stmt->kind == STMT_EXPRESSION ? stmt->expression : NULL;
    if (stmt->kind == STMT_DECLARE)
        note_copy(search, stmt->declare.symbol, stmt->declare.initializer);
    if (!store || !expr_is_plain_store(store) || store->assign.target->kind != EXPR_SYMBOL)
        return true;
    note_copy(search, store->assign.target->symbol, store->assign.value);
    walk_expr(&search->walker, store->assign.value);
    return false;
}

static bool search_expr(Expr *expr, void *context) {
    Search *search = context;
    Arena *arena = search->compiler->arena;
    const Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    for (size_t i = 0; callee && callee->body && i < callee->parameters.count; i++)
        note_copy(search, callee->parameters.items[i], expr->call.arguments.items[i]);
    if (expr->kind == EXPR_SYMBOL)
        map_add(arena, &search->used_whole, expr->symbol);
    /* Its last statement may be a copy whose value is used. */
    if (expr->kind == EXPR_STATEMENTS && expr->type->kind == TYPE_RECORD) {
        walk_stmt(&(Walker){.expr = search_expr, .context = search}, expr->statements);
        return false;
    }
    if (expr->kind != EXPR_MEMBER || expr->member.object->kind != EXPR_SYMBOL)
        return true;
    ExprVec *members =
        map_entry(arena, &search->members, expr->member.object->symbol, sizeof *members);
    VEC_PUSH(arena, *members, expr);
    return false;
}

static bool is_used_by_members(const Search *search, const Symbol *symbol) {
    const Variable *outer = nest_variable(search->launch, symbol);
    return !symbol->is_address_taken && !map_get(&search->used_whole, symbol) &&
           !symbol->type->record->is_union &&
           (!outer || (outer->role == ROLE_TEMPORARY && !outer->is_read_later));
}

static void add_runs(Arena *arena, const Type *type, const ExprVec *members, ByteRuns *runs) {
    VEC_EACH (field, type->record->fields) {
        const Expr *member = NULL;
        VEC_EACH (used, *members)
            member = (*used)->member.field == field ? *used : member;
        if (!member)
            continue;
        const ByteRun run = {member_first_byte(member), lvalue_bytes(member)};
        ByteRun *last = runs->count ? &runs->items[runs->count - 1] : NULL;
        if (last && last->offset + last->size >= run.offset)
            last->size = run.offset + run.size - last->offset;
        else
            VEC_PUSH(arena, *runs, run);
    }
}

Map narrow_copies(Compiler *compiler, const Nest *launch) {
    Arena *arena = compiler->arena;
    Search search = {compiler, launch, .walker = {search_stmt, search_expr, &search}};
    const ReachedVec callees =
        functions_reached(compiler->calls, &launch->effects.calls, NULL, NULL);
    nest_walk(&search.walker, launch, false);
    VEC_EACH (callee, callees)
        walk_stmt(&search.walker, (*callee)->function->body);
    Map narrowed = {0};
    VEC_EACH (copy, search.copies)
        if (is_used_by_members(&search, copy->variable))
            add_runs(arena, copy->variable->type,
                     map_entry(arena, &search.members, copy->variable, sizeof(ExprVec)),
                     map_entry(arena, &narrowed, copy->load, sizeof(ByteRuns)));
    return narrowed;
}
