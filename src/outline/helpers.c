#include "outline/helpers.h"

#include "ir/build.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/walk.h"

enum { LARGEST_HELPER = 64 };

/* What these statements return, as one expression; NULL unless they only choose and return. */
static Expr *returned_value(Arena *arena, Stmt *const *stmts, size_t count) {
    Stmt *first = count > 0 ? stmts[0] : NULL;
    if (!first)
        return NULL;
    if (first->kind == STMT_RETURN)
        return expr_clone(arena, first->expression);
    if (first->kind == STMT_BLOCK)
        return returned_value(arena, first->block.items, first->block.count);
    if (first->kind != STMT_IF)
        return NULL;
    Expr *then = returned_value(arena, &first->branch.then, 1);
    Expr *otherwise = first->branch.otherwise ? returned_value(arena, &first->branch.otherwise, 1)
                                              : returned_value(arena, stmts + 1, count - 1);
    if (!then || !otherwise)
        return NULL;
    return expr_choice(arena, expr_clone(arena, first->branch.condition), then, otherwise);
}

Expr *helper_result(Arena *arena, Calls *calls, const Expr *call) {
    const Function *helper = call->kind == EXPR_CALL ? call->call.function : NULL;
    if (!helper || !helper->body || helper->parameters.count != call->call.arguments.count)
        return NULL;
    VEC_EACH (parameter, helper->parameters)
        if ((*parameter)->is_address_taken)
            return NULL;
    const Effects *effects = function_effects(calls, helper);
    Expr *result = effects->weight > LARGEST_HELPER || effects->recurses
                       ? NULL
                       : returned_value(arena, &helper->body, 1);
    return result && expr_is_pure(calls, result) && !expr_find_kind(result, EXPR_STATEMENTS)
               ? result
               : NULL;
}

typedef struct {
    Arena *arena;
    Calls *calls;
} Expander;

/* An argument may be repeated, so one that holds a call would grow at every level. */
static bool is_accessor_call(const Expander *expander, const Expr *expr) {
    if (expr->kind != EXPR_CALL || !expr->call.function || !expr->call.function->body)
        return false;
    VEC_EACH (argument, expr->call.arguments)
        if (expr_find_kind(*argument, EXPR_CALL))
            return false;
    return function_effects(expander->calls, expr->call.function)->reads_memory;
}

static bool expand(Expr *expr, void *context) {
    const Expander *expander = context;
    Arena *arena = expander->arena;
    Expr *result = NULL;
    while (is_accessor_call(expander, expr) &&
           (result = helper_result(arena, expander->calls, expr))) {
        const SymbolVec *parameters = &expr->call.function->parameters;
        for (size_t i = 0; i < parameters->count; i++)
            replace_all(arena, NULL, result, expr_symbol(arena, parameters->items[i], expr->place),
                        expr->call.arguments.items[i]);
        *expr = *result;
        /* The conversion to the result's type is no longer one that the context would make. */
        if (expr->kind == EXPR_CONVERT && type_is_arithmetic(expr->type))
            expr->convert.is_written = true;
    }
    return expr->kind != EXPR_STATEMENTS;
}

void expand_accessors(Arena *arena, Calls *calls, Expr *expr) {
    walk_expr(&(Walker){.expr = expand, .context = &(Expander){arena, calls}}, expr);
}
