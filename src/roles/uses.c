#include "roles/uses.h"

#include "ir/expr.h"
#include "ir/walk.h"

typedef struct {
    Checker *checker;
    Draft *draft;
    Walker walker;
    Map seen; /* variables and callees */
    Map on_entry;
    bool is_on_entry; /* the code is evaluated before the first iteration */
} Lister;

static bool note_declaration(Stmt *stmt, void *context) {
    const Lister *lister = context;
    if (stmt->kind == STMT_DECLARE && stmt->declare.symbol->storage != STORAGE_EXTERNAL)
        map_put(lister->checker->arena, &lister->draft->declared, stmt->declare.symbol, stmt);
    return true;
}

void list_declarations(Checker *checker, Draft *draft) {
    Lister lister = {.checker = checker, .draft = draft};
    walk_stmt(&(Walker){.stmt = note_declaration, .context = &lister}, draft->nest->stmt);
}

static void walk_extent(Lister *lister, const Type *type) {
    if (type->kind == TYPE_ARRAY)
        walk_expr(&lister->walker, type->extent);
}

static void add_variable(Lister *lister, Symbol *symbol) {
    Arena *arena = lister->checker->arena;
    if (lister->is_on_entry)
        map_put(arena, &lister->on_entry, symbol, symbol);
    if (!map_add(arena, &lister->seen, symbol) || map_get(&lister->draft->declared, symbol) ||
        symbol_is_embedded(symbol))
        return;
    VEC_PUSH(arena, lister->draft->nest->variables, (Variable){.symbol = symbol});
    walk_extent(lister, symbol->type);
}

static bool list_expr(Expr *expr, void *context) {
    Lister *lister = context;
    const Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    if (expr->kind == EXPR_SYMBOL)
        add_variable(lister, expr->symbol);
    if (callee && callee->body && map_add(lister->checker->arena, &lister->seen, callee)) {
        const Effects *effects = function_effects(lister->checker->calls, callee);
        VEC_EACH (global, effects->globals)
            add_variable(lister, *global);
    }
    return true;
}

static void list_section(Lister *lister, const Section *section) {
    walk_expr(&lister->walker, section->base.expr);
    walk_expr(&lister->walker, section->start.expr);
    walk_expr(&lister->walker, section->length.expr);
}

static void list_clauses(Lister *lister, const Directive *directive) {
    VEC_EACH (item, directive->reductions) {
        list_section(lister, &item->target);
        walk_expr(&lister->walker, item->index.expr);
    }
    VEC_EACH (section, directive->privates)
        list_section(lister, section);
}

static bool list_stmt(Stmt *stmt, void *context) {
    Lister *lister = context;
    if (stmt->kind == STMT_DECLARE)
        walk_extent(lister, stmt->declare.symbol->type);
    if (stmt->kind == STMT_DIRECTIVE)
        list_clauses(lister, stmt->directive.directive);
    if (stmt->kind == STMT_CANDIDATE) {
        add_variable(lister, stmt->candidate.best);
        if (stmt->candidate.best_index)
            add_variable(lister, stmt->candidate.best_index);
    }
    return true;
}

void list_variables(Checker *checker, Draft *draft) {
    Nest *nest = draft->nest;
    Lister lister = {.checker = checker, .draft = draft};
    lister.walker = (Walker){list_stmt, list_expr, &lister};
    VEC_EACH (loop, nest->loops) {
        VEC_EACH (stmt, loop->prelude)
            walk_stmt(&lister.walker, *stmt);
        add_variable(&lister, loop->counter);
        lister.is_on_entry = loop == nest->loops.items;
        walk_expr(&lister.walker, loop->start);
        lister.is_on_entry = false;
        walk_expr(&lister.walker, loop->bound);
        walk_expr(&lister.walker, loop->step);
    }
    walk_stmt(&lister.walker, nest->body);
    lister.is_on_entry = true;
    list_clauses(&lister, nest->directive);
    VEC_EACH (stand_in, draft->stand_ins)
        add_variable(&lister, stand_in->symbol);
    VEC_EACH (variable, nest->variables) {
        variable->is_read_on_entry = map_get(&lister.on_entry, variable->symbol) != NULL;
        map_put(checker->arena, &nest->variable_by_symbol, variable->symbol, variable);
    }
}

const Variable *nest_variable(const Nest *nest, const Symbol *symbol) {
    return map_get(&nest->variable_by_symbol, symbol);
}
