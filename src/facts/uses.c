#include "facts/uses.h"

#include "ir/clone.h"
#include "ir/expr.h"
#include "ir/walk.h"

typedef struct {
    unsigned ways;
    Stmt *declaration;
} Mention;

typedef struct {
    Uses *uses;
    unsigned naming; /* the way in which a name that is met counts */
} Reader;

static void read_trees(Uses *uses, Stmt *stmt, Expr *expr, unsigned naming);

static Mention *mention(Uses *uses, Symbol *symbol, unsigned ways) {
    Mention *known = map_entry(uses->arena, &uses->mentions, symbol, sizeof *known);
    const bool is_new = known->ways == 0;
    known->ways |= ways;
    if (is_new) {
        VEC_PUSH(uses->arena, uses->symbols, symbol);
        if (symbol->type->kind == TYPE_ARRAY)
            read_trees(uses, NULL, symbol->type->extent, NAMED_ASIDE);
    }
    return known;
}

void uses_add_symbol(Uses *uses, Symbol *symbol, unsigned ways) {
    if (symbol)
        mention(uses, symbol, ways);
}

static bool read_expr(Expr *expr, void *context) {
    const Reader *reader = context;
    Uses *uses = reader->uses;
    const Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    if (expr->kind == EXPR_SYMBOL)
        mention(uses, expr->symbol, reader->naming);
    uses_add_symbol(uses, expr_variable(expr_written_lvalue(expr)), ASSIGNED);
    if (uses->calls && callee && callee->body && map_add(uses->arena, &uses->callees, callee)) {
        const SymbolVec globals =
            effects_globals(uses->calls, function_effects(uses->calls, callee));
        VEC_EACH (global, globals)
            mention(uses, *global, NAMED_BY_CALLEE);
    }
    return true;
}

static bool read_stmt(Stmt *stmt, void *context) {
    Uses *uses = ((const Reader *)context)->uses;
    switch (stmt->kind) {
    case STMT_DECLARE:
        if (stmt->declare.symbol->storage != STORAGE_EXTERNAL)
            mention(uses, stmt->declare.symbol, DECLARED)->declaration = stmt;
        break;
    case STMT_DIRECTIVE: uses_add_clauses(uses, stmt->directive.directive); break;
    case STMT_ATOMIC:
        uses_add_symbol(uses, expr_variable(stmt->atomic.capture), ASSIGNED);
        uses_add_symbol(uses, expr_variable(stmt->atomic.target), ASSIGNED);
        break;
    case STMT_CANDIDATE:
        uses_add_symbol(uses, stmt->candidate.best, NAMED | ASSIGNED);
        uses_add_symbol(uses, stmt->candidate.best_index, NAMED | ASSIGNED);
        break;
    default: break;
    }
    return true;
}

static void read_trees(Uses *uses, Stmt *stmt, Expr *expr, unsigned naming) {
    const Walker walker = {read_stmt, read_expr, &(Reader){uses, naming}};
    walk_stmt(&walker, stmt);
    walk_expr(&walker, expr);
}

void uses_add(Uses *uses, Stmt *stmt, Expr *expr) { read_trees(uses, stmt, expr, NAMED); }

Uses uses_of(Arena *arena, Calls *calls, Stmt *stmt, Expr *expr) {
    Uses uses = {.arena = arena, .calls = calls};
    uses_add(&uses, stmt, expr);
    return uses;
}

static void read_section(Uses *uses, const Section *section) {
    read_trees(uses, NULL, section->base.expr, NAMED_ASIDE);
    read_trees(uses, NULL, section->start.expr, NAMED_ASIDE);
    read_trees(uses, NULL, section->length.expr, NAMED_ASIDE);
}

void uses_add_clauses(Uses *uses, const Directive *directive) {
    VEC_EACH (item, directive->reductions) {
        read_section(uses, &item->target);
        read_trees(uses, NULL, item->index.expr, NAMED_ASIDE);
    }
    VEC_EACH (section, directive->privates)
        read_section(uses, section);
}

bool uses_has(const Uses *uses, const Symbol *symbol, unsigned ways) {
    const Mention *known = map_get(&uses->mentions, symbol);
    return known && known->ways & ways;
}

SymbolVec uses_list(const Uses *uses, unsigned ways) {
    SymbolVec list = {0};
    VEC_EACH (symbol, uses->symbols)
        if (uses_has(uses, *symbol, ways))
            VEC_PUSH(uses->arena, list, *symbol);
    return list;
}

Stmt *uses_declaration(const Uses *uses, const Symbol *symbol) {
    const Mention *known = map_get(&uses->mentions, symbol);
    return known ? known->declaration : NULL;
}

bool expr_is_set_in(const Expr *expr, const void *uses) {
    return expr->kind == EXPR_SYMBOL &&
           uses_has(uses, expr->symbol,
                    expr->type->kind == TYPE_ARRAY ? DECLARED : ASSIGNED | DECLARED);
}

static bool is_unstable(const Expr *expr, const void *code) {
    if (expr->kind == EXPR_SYMBOL)
        return expr_is_set_in(expr, code) || expr->type->is_volatile ||
               uses_has(code, expr->symbol, NAMED_BY_CALLEE) ||
               (expr->symbol->is_address_taken && expr->type->kind != TYPE_ARRAY);
    return may_divide_by_zero(expr, NULL) || expr_is_indirect(expr) || expr_written_lvalue(expr) ||
           expr->kind == EXPR_CALL || expr->kind >= EXPR_INITIALIZER;
}

bool expr_is_stable(const Uses *code, const Expr *expr) {
    return !expr_find(expr, is_unstable, code);
}

Stmt *separate_copy(Arena *arena, Stmt *code, Function *owner) {
    const Uses uses = uses_of(arena, NULL, code, NULL);
    Map outer = {0};
    VEC_EACH (symbol, uses.symbols)
        if (!uses_has(&uses, *symbol, DECLARED))
            map_put(arena, &outer, *symbol, *symbol);
    return stmt_instance(arena, code, owner, outer, false);
}
