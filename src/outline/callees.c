#include "outline/callees.h"

#include "ir/clone.h"

static bool lacks_copy(const Function *function, void *context) {
    const CalleeRewrite *rewrite = context;
    return !map_get(rewrite->copies, function) && rewrite->needs_copy(function, rewrite->context);
}

static bool redirect(Expr *expr, void *copies) {
    if (expr->kind == EXPR_CALL && map_get(copies, expr->call.function))
        expr->call.function = map_get(copies, expr->call.function);
    return true;
}

void rewrite_callees(Compiler *compiler, Stmt *code, const CalleeRewrite *rewrite) {
    const Effects effects = stmt_effects(compiler->calls, code);
    const ReachedVec originals =
        functions_reached(compiler->calls, &effects.calls, lacks_copy, (void *)rewrite);
    VEC_EACH (original, originals) {
        Function *copy = function_clone(compiler->arena, (*original)->function);
        rewrite->edit(copy, rewrite->context);
        map_put(compiler->arena, rewrite->copies, (*original)->function, copy);
    }
    const Walker walker = {.expr = redirect, .context = rewrite->copies};
    VEC_EACH (original, originals) {
        const Function *copy = map_get(rewrite->copies, (*original)->function);
        walk_stmt(&walker, copy->body);
    }
    walk_stmt(&walker, code);
}

Map functions_leading_to(Compiler *compiler, Stmt *code, FunctionTest *test, void *context) {
    Arena *arena = compiler->arena;
    const Effects effects = stmt_effects(compiler->calls, code);
    const ReachedVec reached = functions_reached(compiler->calls, &effects.calls, NULL, NULL);
    Map callers = {0}, leading = {0};
    FunctionVec found = {0};
    VEC_EACH (item, reached) {
        Function *function = (*item)->function;
        VEC_EACH (call, function_effects(compiler->calls, function)->calls) {
            FunctionVec *known = map_entry(arena, &callers, (*call)->call.function, sizeof *known);
            VEC_PUSH(arena, *known, function);
        }
        if (test(function, context) && map_add(arena, &leading, function))
            VEC_PUSH(arena, found, function);
    }
    for (size_t i = 0; i < found.count; i++) {
        const FunctionVec *known = map_entry(arena, &callers, found.items[i], sizeof *known);
        VEC_EACH (caller, *known)
            if (map_add(arena, &leading, *caller))
                VEC_PUSH(arena, found, *caller);
    }
    return leading;
}

bool function_is_in(const Function *function, void *set) { return map_get(set, function); }
