/* Row pointers, indices and loaded operands may have any names, or none. */
#include "ir/build.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "schedule/contractor.h"

enum { HEAVIEST_ABBREVIATION = 80, MOST_ABBREVIATIONS = 64, MOST_CLAMPS = 2 };

typedef struct {
    const Arranger *arranger;
    SymbolVec dropped;
} Expander;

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

/* Makes `end = a; if (end > n) end = n;` one statement. */
static bool take_in_clamp(const Arranger *arranger, Stmt *stmt, Stmt *rest) {
    Arena *arena = arranger->arena;
    const Stmt *next = rest->block.count ? rest->block.items[0] : NULL;
    Symbol *symbol = NULL, *clamped = NULL;
    Expr **value = stmt_given_value(stmt, &symbol),
         **limit = next && next->kind == STMT_IF && !next->branch.otherwise
                       ? stmt_given_value(sole_statement(next->branch.then), &clamped)
                       : NULL;
    if (!value || !limit || symbol != clamped || symbol->type->kind != TYPE_INTEGER ||
        (*value)->kind == EXPR_INITIALIZER || !expr_is_pure(arranger->compiler->calls, *value))
        return false;
    Expr *choice = expr_choice(arena, expr_clone(arena, next->branch.condition),
                               expr_clone(arena, *limit), expr_symbol(arena, symbol, stmt->place));
    if (!expr_is_pure(arranger->compiler->calls, choice))
        return false;
    replace_all(arena, NULL, choice, expr_symbol(arena, symbol, stmt->place), *value);
    *value = choice;
    rest->block.items++;
    rest->block.count--;
    return true;
}

static bool expand_in_rest(Expander *expander, Stmt *stmt, Stmt *rest) {
    const Arranger *arranger = expander->arranger;
    Arena *arena = arranger->arena;
    Symbol *symbol = NULL;
    Expr **given = stmt_given_value(stmt, &symbol), *value = given ? *given : NULL;
    if (!value || value->kind == EXPR_INITIALIZER || expander->dropped.count >= MOST_ABBREVIATIONS)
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
        for (int clamps = 0;
             clamps < MOST_CLAMPS && take_in_clamp(expander->arranger, stmt, &rest);)
            clamps++;
        if (!expand_in_rest(expander, stmt, &rest))
            VEC_PUSH(arena, (*body)->block, stmt);
    }
}

void flatten_body(Arena *arena, Stmt **body) {
    Stmt *flat = stmt_new(arena, STMT_BLOCK, (*body)->place);
    flatten(arena, *body, &flat->block);
    VEC_EACH (stmt, flat->block)
        if ((*stmt)->kind == STMT_FOR)
            flatten_body(arena, &(*stmt)->loop.body);
    *body = flat;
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
