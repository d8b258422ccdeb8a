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
