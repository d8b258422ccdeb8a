#include "ir/clone.h"

#include "ir/expr.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Function *owner; /* of the new variables; NULL if the old ones are kept */
    Map copies;      /* of loops, switches, variables and labels */
    bool is_other;   /* what is known of the original does not hold for it */
} Cloner;

static Expr *copy_expr(Cloner *cloner, const Expr *expr);
static Stmt *copy_stmt(Cloner *cloner, const Stmt *stmt);

static const Type *copy_type(Cloner *cloner, const Type *type) {
    if (!cloner->owner || !type->extent)
        return type;
    Type *copy = ARENA_NEW(cloner->arena, Type);
    *copy = *type;
    copy->extent = copy_expr(cloner, type->extent);
    return copy;
}

static Symbol *copy_symbol(Cloner *cloner, Symbol *symbol) {
    if (!cloner->owner || !symbol || symbol_is_static(symbol))
        return symbol;
    Symbol *copy = map_entry(cloner->arena, &cloner->copies, symbol, sizeof *copy);
    if (!copy->type) {
        *copy = *symbol;
        copy->owner = cloner->owner;
        copy->original = cloner->is_other ? NULL : symbol_identity(symbol);
        copy->type = copy_type(cloner, symbol->type);
    }
    return copy;
}

static SymbolVec copy_symbols(Cloner *cloner, const SymbolVec *symbols) {
    SymbolVec copies = {0};
    VEC_EACH (symbol, *symbols)
        VEC_PUSH(cloner->arena, copies, copy_symbol(cloner, *symbol));
    return copies;
}

static Label *copy_label(Cloner *cloner, Label *label) {
    if (!cloner->owner)
        return label;
    Label *copy = map_entry(cloner->arena, &cloner->copies, label, sizeof *copy);
    *copy = *label;
    return copy;
}

static ExprVec copy_exprs(Cloner *cloner, const ExprVec *exprs) {
    ExprVec copies = {0};
    VEC_EACH (expr, *exprs)
        VEC_PUSH(cloner->arena, copies, copy_expr(cloner, *expr));
    return copies;
}

static StmtVec copy_stmts(Cloner *cloner, const StmtVec *stmts) {
    StmtVec copies = {0};
    VEC_EACH (stmt, *stmts)
        VEC_PUSH(cloner->arena, copies, copy_stmt(cloner, *stmt));
    return copies;
}

static Expr *copy_expr(Cloner *cloner, const Expr *expr) {
    if (!expr)
        return NULL;
    Expr *copy = ARENA_NEW(cloner->arena, Expr);
    *copy = *expr;
    copy->original = cloner->is_other ? NULL : expr_identity(expr);
    copy->type = copy_type(cloner, expr->type);
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOATING:
    case EXPR_STRING:
    case EXPR_FUNCTION: break;
    case EXPR_SYMBOL: copy->symbol = copy_symbol(cloner, expr->symbol); break;
    case EXPR_UNARY: copy->unary.operand = copy_expr(cloner, expr->unary.operand); break;
    case EXPR_BINARY:
        copy->binary.left = copy_expr(cloner, expr->binary.left);
        copy->binary.right = copy_expr(cloner, expr->binary.right);
        break;
    case EXPR_ASSIGN:
        copy->assign.target = copy_expr(cloner, expr->assign.target);
        copy->assign.value = copy_expr(cloner, expr->assign.value);
        break;
    case EXPR_CONDITIONAL:
        copy->conditional.condition = copy_expr(cloner, expr->conditional.condition);
        copy->conditional.then = copy_expr(cloner, expr->conditional.then);
        copy->conditional.otherwise = copy_expr(cloner, expr->conditional.otherwise);
        break;
    case EXPR_CONVERT: copy->convert.operand = copy_expr(cloner, expr->convert.operand); break;
    case EXPR_CALL:
        copy->call.pointer = copy_expr(cloner, expr->call.pointer);
        copy->call.arguments = copy_exprs(cloner, &expr->call.arguments);
        break;
    case EXPR_MEMBER: copy->member.object = copy_expr(cloner, expr->member.object); break;
    case EXPR_INDEX:
        copy->index.pointer = copy_expr(cloner, expr->index.pointer);
        copy->index.offset = copy_expr(cloner, expr->index.offset);
        break;
    case EXPR_COMPOUND_LITERAL:
        copy->compound_literal = copy_expr(cloner, expr->compound_literal);
        break;
    case EXPR_STATEMENTS: copy->statements = copy_stmt(cloner, expr->statements); break;
    case EXPR_UNSUPPORTED:
        copy->unsupported.operands = copy_exprs(cloner, &expr->unsupported.operands);
        break;
    case EXPR_INITIALIZER:
        memset(&copy->initializer, 0, sizeof copy->initializer);
        VEC_EACH (item, expr->initializer)
            VEC_PUSH(cloner->arena, copy->initializer,
                     (InitializerItem){item->position, copy_expr(cloner, item->value)});
        break;
    }
    return copy;
}

static Section copy_section(Cloner *cloner, Section section) {
    section.base.expr = copy_expr(cloner, section.base.expr);
    section.start.expr = copy_expr(cloner, section.start.expr);
    section.length.expr = copy_expr(cloner, section.length.expr);
    return section;
}

static Directive *copy_gpu_loop(Cloner *cloner, const Directive *directive) {
    Directive *copy = ARENA_NEW(cloner->arena, Directive);
    *copy = *directive;
    memset(&copy->reductions, 0, sizeof copy->reductions);
    memset(&copy->privates, 0, sizeof copy->privates);
    VEC_EACH (given, directive->reductions) {
        ReduceItem item = {given->op, copy_section(cloner, given->target), given->index};
        item.index.expr = copy_expr(cloner, item.index.expr);
        VEC_PUSH(cloner->arena, copy->reductions, item);
    }
    VEC_EACH (section, directive->privates)
        VEC_PUSH(cloner->arena, copy->privates, copy_section(cloner, *section));
    return copy;
}

static void copy_children(Cloner *cloner, Stmt *copy, const Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_EMPTY: break;
    case STMT_BLOCK: copy->block = copy_stmts(cloner, &stmt->block); break;
    case STMT_DECLARE:
        copy->declare.symbol = copy_symbol(cloner, stmt->declare.symbol);
        copy->declare.initializer = copy_expr(cloner, stmt->declare.initializer);
        break;
    case STMT_EXPRESSION:
    case STMT_RETURN: copy->expression = copy_expr(cloner, stmt->expression); break;
    case STMT_IF:
        copy->branch.condition = copy_expr(cloner, stmt->branch.condition);
        copy->branch.then = copy_stmt(cloner, stmt->branch.then);
        copy->branch.otherwise = copy_stmt(cloner, stmt->branch.otherwise);
        break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO:
    case STMT_SWITCH:
        map_put(cloner->arena, &cloner->copies, stmt, copy);
        copy->loop.init = copy_stmts(cloner, &stmt->loop.init);
        copy->loop.condition = copy_expr(cloner, stmt->loop.condition);
        copy->loop.step = copy_expr(cloner, stmt->loop.step);
        copy->loop.body = copy_stmt(cloner, stmt->loop.body);
        break;
    case STMT_CASE:
        copy->case_label.low = copy_expr(cloner, stmt->case_label.low);
        copy->case_label.high = copy_expr(cloner, stmt->case_label.high);
        copy->case_label.body = copy_stmt(cloner, stmt->case_label.body);
        break;
    case STMT_LABEL:
    case STMT_GOTO:
        copy->label.label = copy_label(cloner, stmt->label.label);
        copy->label.body = copy_stmt(cloner, stmt->label.body);
        break;
    case STMT_BREAK:
    case STMT_CONTINUE:
        if (map_get(&cloner->copies, stmt->target))
            copy->target = map_get(&cloner->copies, stmt->target);
        break;
    case STMT_DIRECTIVE:
        if (cloner->owner && stmt->directive.directive->kind == DIRECTIVE_LOOP)
            copy->directive.directive = copy_gpu_loop(cloner, stmt->directive.directive);
        copy->directive.body = copy_stmt(cloner, stmt->directive.body);
        break;
    case STMT_ATOMIC:
        copy->atomic.target = copy_expr(cloner, stmt->atomic.target);
        copy->atomic.value = copy_expr(cloner, stmt->atomic.value);
        copy->atomic.capture = copy_expr(cloner, stmt->atomic.capture);
        break;
    case STMT_CANDIDATE:
        copy->candidate.best = copy_symbol(cloner, stmt->candidate.best);
        copy->candidate.best_index = copy_symbol(cloner, stmt->candidate.best_index);
        copy->candidate.value = copy_expr(cloner, stmt->candidate.value);
        copy->candidate.index = copy_expr(cloner, stmt->candidate.index);
        break;
    case STMT_BARRIER:
        copy->barrier.for_leader = copy_stmt(cloner, stmt->barrier.for_leader);
        copy->barrier.broadcasts = copy_symbols(cloner, &stmt->barrier.broadcasts);
        break;
    case STMT_UNSUPPORTED:
        copy->unsupported.operands = copy_exprs(cloner, &stmt->unsupported.operands);
        break;
    }
}

static Stmt *copy_stmt(Cloner *cloner, const Stmt *stmt) {
    if (!stmt)
        return NULL;
    Stmt *copy = ARENA_NEW(cloner->arena, Stmt);
    *copy = *stmt;
    copy->comments.capacity = copy->comments.count; /* so that adding one moves them */
    copy_children(cloner, copy, stmt);
    return copy;
}

Expr *expr_clone(Arena *arena, const Expr *expr) {
    return copy_expr(&(Cloner){.arena = arena}, expr);
}

Stmt *stmt_clone(Arena *arena, const Stmt *stmt) {
    return copy_stmt(&(Cloner){.arena = arena}, stmt);
}

Stmt *stmt_instance(Arena *arena, const Stmt *stmt, Function *owner, Map names,
                    bool keeps_identities) {
    return copy_stmt(&(Cloner){arena, owner, names, .is_other = !keeps_identities}, stmt);
}

Function *function_clone(Arena *arena, const Function *function) {
    Function *copy = ARENA_NEW(arena, Function);
    Cloner cloner = {.arena = arena, .owner = copy};
    *copy = *function;
    copy->parameters = copy_symbols(&cloner, &function->parameters);
    copy->body = copy_stmt(&cloner, function->body);
    return copy;
}
