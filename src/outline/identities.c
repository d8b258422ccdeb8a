/* Finds the outer variables that a kernel may not simply copy, since it may compare their addresses
 * with pointers from outside. It goes by types, and errs towards more variables. */
#include "ir/expr.h"
#include "outline/callees.h"
#include "outline/outline.h"

typedef struct {
    Compiler *compiler;
    const Nest *launch;
    Uses uses;
    VEC(const Type *) compared; /* what the pointers that are compared point at */
    Map variables;
    Map stand_ins; /* for constants, by original: the same variable, but not embedded */
    Map copied;    /* the functions that name those */
    bool has_stand_ins;
} Search;

static void note_operand(Search *search, const Expr *operand) {
    const Expr *bare = expr_without_casts(operand);
    const Type *target =
        type_innermost((bare->type->kind == TYPE_POINTER ? bare : operand)->type->target);
    VEC_EACH (known, search->compared)
        if (type_same(*known, target))
            return;
    VEC_PUSH(search->compiler->arena, search->compared, target);
}

static bool is_pointer_to_something(const Expr *expr) {
    return expr->type->kind == TYPE_POINTER && expr_without_casts(expr)->kind != EXPR_INTEGER;
}

static bool note_comparison(Expr *expr, void *search) {
    if (expr->kind == EXPR_CONVERT && expr->type->kind == TYPE_INTEGER &&
        is_pointer_to_something(expr->convert.operand)) {
        note_operand(search, expr->convert.operand);
    } else if (expr->kind == EXPR_BINARY &&
               (binary_op_compares(expr->binary.op) || expr->binary.op == BINARY_SUBTRACT) &&
               is_pointer_to_something(expr->binary.left) &&
               is_pointer_to_something(expr->binary.right)) {
        note_operand(search, expr->binary.left);
        note_operand(search, expr->binary.right);
    }
    return true;
}

static bool may_be_compared(const Search *search, const Type *target) {
    VEC_EACH (known, search->compared)
        if ((*known)->size <= 1 || type_same(*known, type_innermost(target)))
            return true;
    return false;
}

static bool host_can_name(const Search *search, const Symbol *symbol) {
    if (symbol->storage != STORAGE_EXTERNAL && symbol->unit != search->compiler->unit->file)
        return false;
    return !symbol->owner || (symbol->owner == search->launch->function &&
                              !uses_has(&search->uses, symbol, DECLARED));
}

static void keep_identity(Search *search, Symbol *symbol) {
    Arena *arena = search->compiler->arena;
    if (symbol_is_embedded(symbol) && host_can_name(search, symbol)) {
        Symbol *stand_in = map_entry(arena, &search->stand_ins, symbol, sizeof *stand_in);
        *stand_in = *symbol;
        stand_in->constant_initializer = NULL;
        stand_in->original = symbol_identity(symbol);
        search->has_stand_ins = true;
        symbol = stand_in;
    }
    if (symbol->type->kind != TYPE_POINTER)
        map_add(arena, &search->variables, symbol);
}

static bool note_address(Expr *expr, void *context) {
    Search *search = context;
    const Walker walker = {.expr = note_address, .context = search};
    Expr *subscripted = expr->kind == EXPR_INDEX ? expr_decayed_array(expr->index.pointer) : NULL;
    if (subscripted) {
        walk_expr(&walker, subscripted);
        walk_expr(&walker, expr->index.offset);
        return false;
    }
    const Expr *object = expr_is_address(expr) ? expr->unary.operand : expr_decayed_array(expr);
    Symbol *symbol = object ? expr_variable(object) : NULL;
    if (symbol && may_be_compared(search, object->type))
        keep_identity(search, symbol);
    /* The strings in an embedded constant would be copies too. */
    if (expr->kind == EXPR_SYMBOL && symbol_is_embedded(expr->symbol) &&
        type_holds_pointer(expr->type) && may_be_compared(search, &type_char))
        keep_identity(search, expr->symbol);
    return true;
}

static void walk_all(Search *search, bool (*visit)(Expr *, void *)) {
    Calls *calls = search->compiler->calls;
    const Walker walker = {.expr = visit, .context = search};
    const Effects effects = stmt_effects(calls, search->launch->stmt);
    const ReachedVec callees = functions_reached(calls, &effects.calls, NULL, NULL);
    nest_walk(&walker, search->launch, false);
    VEC_EACH (callee, callees)
        walk_stmt(&walker, (*callee)->function->body);
}

static bool use_stand_in(Expr *expr, void *stand_ins) {
    if (expr->kind == EXPR_SYMBOL && map_get(stand_ins, expr->symbol))
        expr->symbol = map_get(stand_ins, expr->symbol);
    return true;
}

static bool names_replaced(const Function *function, void *context) {
    const Search *search = context;
    const Uses uses = uses_of(search->compiler->arena, NULL, function->body, NULL);
    VEC_EACH (symbol, uses.symbols)
        if (map_get(&search->stand_ins, *symbol))
            return true;
    return false;
}

static bool needs_copy(const Function *function, void *context) {
    const Search *search = context;
    return map_get(&search->copied, function) != NULL;
}

static void edit_callee(Function *copy, void *context) {
    Search *search = context;
    walk_stmt(&(Walker){.expr = use_stand_in, .context = &search->stand_ins}, copy->body);
}

const Nest *keep_identities(Compiler *compiler, const Nest *given) {
    Search search = {compiler, .launch = given};
    walk_all(&search, note_comparison);
    if (search.compared.count == 0)
        return given;
    search.uses = uses_of(compiler->arena, NULL, given->stmt, NULL);
    walk_all(&search, note_address);
    Nest *launch = nest_clone(compiler->arena, given);
    launch->compared_variables = search.variables;
    if (!search.has_stand_ins)
        return launch;
    search.copied = functions_leading_to(compiler, launch->stmt, names_replaced, &search);
    walk_stmt(&(Walker){.expr = use_stand_in, .context = &search.stand_ins}, launch->stmt);
    rewrite_callees(compiler, launch->stmt,
                    &(CalleeRewrite){needs_copy, edit_callee, &search, &(Map){0}});
    return launch;
}
