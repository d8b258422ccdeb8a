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
        if (effects->reads_memory || effects->uses_thread_id || effects->globals.count > 0)
            search->call = expr;
    }
    return true;
}

bool check_host_can_run(Arena *arena, Diags *diags, Calls *calls, Stmt *stmt, Expr *expr,
                        const char *role) {
    CallSearch search = {.calls = calls};
    const Walker walker = {.expr = look_for_device_call, .context = &search};
    walk_stmt(&walker, stmt);
    walk_expr(&walker, expr);
    if (search.call)
        diag_error(diags, search.call->place,
                   "%s may call only functions of their arguments' values; compute '%s' before "
                   "the loop",
                   role, expr_describe(arena, search.call));
    return !search.call;
}
