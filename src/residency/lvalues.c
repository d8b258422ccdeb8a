#include "residency/lvalues.h"

#include "ir/expr.h"
#include "ir/stmt.h"
#include "ir/walk.h"
#include "residency/host_library.h"

bool variable_may_be_resident(const Map *guarded, const Symbol *symbol) {
    const Type *type = symbol->type;
    if (map_get(guarded, symbol))
        return true;
    return symbol_is_static(symbol) && (type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD) &&
           !type->is_const && !type_innermost(type)->is_const;
}

static const Expr *pointer_of(const Expr *indirect) {
    return indirect->kind == EXPR_INDEX ? indirect->index.pointer : indirect->unary.operand;
}

bool lvalue_may_be_resident(const Map *guarded, const Expr *lvalue) {
    while (expr_enclosing_lvalue(lvalue))
        lvalue = expr_enclosing_lvalue(lvalue);
    if (lvalue->kind == EXPR_SYMBOL)
        return variable_may_be_resident(guarded, lvalue->symbol);
    return expr_is_indirect(lvalue) && pointee_may_be_resident(guarded, pointer_of(lvalue));
}

static bool is_library_table(const Expr *pointer) {
    const HostFunction *known =
        pointer->kind == EXPR_CALL ? host_function(pointer->call.function) : NULL;
    return known && known->kind == HOST_TABLE;
}

bool pointee_may_be_resident(const Map *guarded, const Expr *pointer) {
    if (expr_decayed_array(pointer))
        return lvalue_may_be_resident(guarded, expr_decayed_array(pointer));
    switch (pointer->kind) {
    case EXPR_INTEGER: return false;
    case EXPR_CONVERT: return pointee_may_be_resident(guarded, pointer->convert.operand);
    case EXPR_BINARY:
        if (pointer->type->kind != TYPE_POINTER)
            return true;
        return pointee_may_be_resident(guarded,
                                       pointer->binary.op != BINARY_COMMA &&
                                               pointer->binary.left->type->kind == TYPE_POINTER
                                           ? pointer->binary.left
                                           : pointer->binary.right);
    case EXPR_CONDITIONAL:
        return !pointer->conditional.then ||
               pointee_may_be_resident(guarded, pointer->conditional.then) ||
               pointee_may_be_resident(guarded, pointer->conditional.otherwise);
    case EXPR_UNARY:
        if (pointer->unary.op == UNARY_ADDRESS)
            return lvalue_may_be_resident(guarded, pointer->unary.operand);
        return pointer->unary.op != UNARY_DEREFERENCE ||
               !is_library_table(expr_without_conversions(pointer->unary.operand));
    default: return !is_library_table(pointer);
    }
}

bool expr_is_load(const Expr *expr) {
    TypeKind kind = expr->type->kind;
    if (kind == TYPE_ARRAY || kind == TYPE_VOID)
        return false;
    return expr->kind == EXPR_SYMBOL || expr_is_indirect(expr) || expr_enclosing_lvalue(expr);
}

typedef struct {
    const Map *guarded;
    bool is_found;
} Search;

static bool find_access(Expr *expr, void *context) {
    Search *search = context;
    search->is_found |= expr->kind == EXPR_CALL || expr->kind == EXPR_STATEMENTS ||
                        expr->kind == EXPR_UNSUPPORTED ||
                        (expr_is_load(expr) && lvalue_may_be_resident(search->guarded, expr));
    return !search->is_found;
}

bool may_access_resident(const Map *guarded, Stmt *stmt, Expr *expr) {
    Search search = {guarded, false};
    const Walker walker = {.expr = find_access, .context = &search};
    walk_stmt(&walker, stmt);
    walk_expr(&walker, expr);
    return search.is_found;
}

bool lvalue_synchronises(const Expr *lvalue) {
    for (; lvalue; lvalue = expr_enclosing_lvalue(lvalue))
        if (lvalue->type->is_volatile || lvalue->type->is_atomic)
            return true;
    return false;
}

typedef struct {
    Arena *arena;
    const Expr *parent;
    Parts parts;
} Splitter;

static bool add_part(Expr *expr, void *context) {
    Splitter *splitter = context;
    const Expr *parent = splitter->parent;
    Part part = {expr, OPERAND_VALUE};
    if (expr == expr_written_lvalue(parent))
        part.role = OPERAND_WRITTEN;
    else if (expr == expr_enclosing_lvalue(parent) ||
             (parent->kind == EXPR_UNARY && parent->unary.op == UNARY_ADDRESS))
        part.role = OPERAND_ADDRESS;
    VEC_PUSH(splitter->arena, splitter->parts, part);
    return false;
}

Parts expr_parts(Arena *arena, Expr *expr) {
    Splitter splitter = {.arena = arena, .parent = expr};
    if (expr->kind != EXPR_STATEMENTS)
        walk_expr_children(&(Walker){.expr = add_part, .context = &splitter}, expr);
    return splitter.parts;
}

static void add_operand(Arena *arena, Stmt *block, Expr *expr) {
    if (expr)
        VEC_PUSH(arena, block->block, stmt_of_expr(arena, expr));
}

/* What is not a pointer is passed by its address. */
static void add_target(Arena *arena, Stmt *block, Expr *expr, bool may_be_pointer) {
    if (expr && !(may_be_pointer && expr->type->kind == TYPE_POINTER)) {
        expr = expr_without_conversions(expr);
        expr = expr_unary(arena, UNARY_ADDRESS, type_pointer_to(arena, expr->type), expr);
    }
    add_operand(arena, block, expr);
}

static void add_section(Arena *arena, Stmt *block, const Section *section) {
    add_target(arena, block, section->base.expr, true);
    add_operand(arena, block, section->start.expr);
    add_operand(arena, block, section->length.expr);
}

Stmt *clause_statements(Arena *arena, const Directive *directive) {
    Stmt *block = stmt_new(arena, STMT_BLOCK, directive->place);
    for (int axis = 0; axis < 3; axis++) {
        add_operand(arena, block, directive->block_size.axis[axis].expr);
        add_operand(arena, block, directive->grid_size.axis[axis].expr);
    }
    add_operand(arena, block, directive->iters_per_thread.expr);
    add_operand(arena, block, directive->config.expr);
    add_operand(arena, block, directive->condition.expr);
    VEC_EACH (item, directive->data)
        add_section(arena, block, &item->section);
    VEC_EACH (section, directive->privates)
        add_section(arena, block, section);
    VEC_EACH (item, directive->reductions) {
        add_section(arena, block, &item->target);
        add_target(arena, block, item->index.expr, false);
    }
    return block;
}
