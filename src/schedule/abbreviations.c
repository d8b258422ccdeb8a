/* Row pointers, indices and loaded operands may have any names, or none. */
#include "ir/edit.h"
#include "ir/expr.h"
#include "schedule/contractor.h"

enum { HEAVIEST_ABBREVIATION = 80, MOST_ABBREVIATIONS = 64 };

typedef struct {
    const Arranger *arranger;
    SymbolVec dropped;
} Expander;

static bool any_is_written(const ObjectVec *objects) {
    VEC_EACH (object, *objects)
        if ((*object)->is_written && (*object)->kind != OBJECT_VARIABLE)
            return true;
    return false;
}

static bool is_written_memory(const Expr *expr, const void *context) {
    const Arranger *arranger = context;
    const Destinations *all = map_get(&arranger->trace->destinations, expr_identity(expr));
    if (expr->kind == EXPR_CALL && expr->call.function && expr->call.function->body) {
        const Effects *effects = function_effects(arranger->compiler->calls, expr->call.function);
        return effects->reads_memory || effects->writes_memory;
    }
    return expr->kind == EXPR_STATEMENTS ||
           (all && (any_is_written(&all->read) || any_is_written(&all->written)));
}

bool touches_written(const Arranger *arranger, const Expr *expr) {
    return expr_find(expr, is_written_memory, arranger);
}

typedef struct {
    const Arranger *arranger;
    bool is_found;
} Search;

static bool find_written(Expr *expr, void *context) {
    Search *search = context;
    search->is_found |= touches_written(search->arranger, expr);
    return false;
}

bool stmt_touches_written(const Arranger *arranger, Stmt *stmt) {
    Search search = {arranger, false};
    walk_stmt(&(Walker){.expr = find_written, .context = &search}, stmt);
    return search.is_found;
}

static void flatten(Arena *arena, Stmt *stmt, StmtVec *out) {
    if (stmt->kind == STMT_BLOCK)
        VEC_EACH (item, stmt->block)
            flatten(arena, *item, out);
    else if (stmt->kind != STMT_EMPTY && (stmt->kind != STMT_DECLARE || stmt->declare.initializer))
        VEC_PUSH(arena, *out, stmt);
}

static bool is_assigned_in(const Expr *expr, const void *uses) {
    return expr->kind == EXPR_SYMBOL && uses_has(uses, expr->symbol, ASSIGNED);
}

static bool expand_in_rest(Expander *expander, const Stmt *stmt, Stmt *rest) {
    const Arranger *arranger = expander->arranger;
    Arena *arena = arranger->arena;
    Symbol *symbol = stmt->kind == STMT_DECLARE ? stmt->declare.symbol : NULL;
    Expr *value = symbol ? stmt->declare.initializer : NULL;
    if (stmt->kind == STMT_EXPRESSION && expr_is_plain_store(stmt->expression) &&
        stmt->expression->assign.target->kind == EXPR_SYMBOL) {
        symbol = stmt->expression->assign.target->symbol;
        value = stmt->expression->assign.value;
    }
    if (!symbol || value->kind == EXPR_INITIALIZER || expander->dropped.count >= MOST_ABBREVIATIONS)
        return false;
    const Uses uses = uses_of(arena, NULL, rest, NULL);
    if (uses_has(&uses, symbol, ASSIGNED) || expr_mentions(value, symbol) ||
        expr_find(value, is_assigned_in, &uses) ||
        !expr_is_pure(arranger->compiler->calls, value) || touches_written(arranger, value) ||
        expr_effects(arranger->compiler->calls, value).weight > HEAVIEST_ABBREVIATION)
        return false;
    replace_all(arena, rest, NULL, expr_symbol(arena, symbol, stmt->place), value);
    VEC_PUSH(arena, expander->dropped, symbol);
    return true;
}

static void expand_in(Expander *expander, Stmt **body) {
    Arena *arena = expander->arranger->arena;
    Stmt rest = {STMT_BLOCK, .place = (*body)->place};
    flatten(arena, *body, &rest.block);
    *body = stmt_new(arena, STMT_BLOCK, rest.place);
    while (rest.block.count > 0) {
        Stmt *stmt = *rest.block.items++;
        rest.block.count--;
        if (stmt->kind == STMT_FOR)
            expand_in(expander, &stmt->loop.body);
        if (!expand_in_rest(expander, stmt, &rest))
            VEC_PUSH(arena, (*body)->block, stmt);
    }
}

bool drop_abbreviations(const Arranger *arranger, Stmt **body) {
    Expander expander = {.arranger = arranger};
    expand_in(&expander, body);
    const Uses uses = uses_of(arranger->arena, NULL, *body, NULL);
    VEC_EACH (symbol, expander.dropped)
        if (uses_has(&uses, *symbol, MENTIONED))
            return false;
    return true;
}
