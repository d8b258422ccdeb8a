#include "check/host_code.h"

#include "ir/expr.h"
#include "ir/library.h"
#include "ir/walk.h"

typedef struct {
    Calls *calls;
    const Expr *call; /* the first that needs the device's memory or threads */
} CallSearch;

static bool look_for_device_call(Expr *expr, void *context) {
    CallSearch *search = context;
    if (search->call || expr->kind != EXPR_CALL)
        return !search->call;
    const Function *function = expr->call.function;
    const LibraryFunction *library = library_function(function);
    if (library) {
        if (library->kind != LIBRARY_PURE)
            search->call = expr;
    } else if (!function || !function->body) {
        search->call = expr;
    } else {
        const Effects *effects = function_effects(search->calls, function);
        if (effects->reads_memory || effects->uses_thread_id || effects->globals.count > 0 ||
            effects->has_many_globals)
            search->call = expr;
    }
    return true;
}

bool check_host_can_run(Compiler *compiler, Stmt *stmt, Expr *expr, const char *role) {
    CallSearch search = {.calls = compiler->calls};
    const Walker walker = {.expr = look_for_device_call, .context = &search};
    walk_stmt(&walker, stmt);
    walk_expr(&walker, expr);
    if (search.call)
        diag_error(compiler->diags, search.call->place,
                   "%s may call only functions of their arguments' values; compute '%s' before "
                   "the loop",
                   role, expr_describe(compiler->arena, search.call));
    return !search.call;
}

bool check_is_pure(Compiler *compiler, Expr *expr, const char *role) {
    if (expr_is_pure(compiler->calls, expr))
        return true;
    diag_error(compiler->diags, expr->place,
               "%s may have side effects, and would not be evaluated as often as in the serial "
               "loop; compute '%s' before the loop",
               role, expr_describe(compiler->arena, expr));
    return false;
}
