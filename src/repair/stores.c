#include "ir/expr.h"
#include "ir/library.h"
#include "repair/repair.h"
#include "repair/sites.h"

static bool is_last_store(const Repair *repair, const Expr *expr) {
    const Site *site = dependence_site(repair->launch->dependence, expr);
    return site && site->sharing == SHARING_LAST_WINS;
}

static bool redirect_store(Expr *expr, void *context) {
    Repair *repair = context;
    Arena *arena = repair->compiler->arena;
    if (!is_last_store(repair, expr))
        return true;
    walk_expr_children(&(Walker){.expr = redirect_store, .context = repair}, expr);
    Expr *target = ARENA_NEW(arena, Expr);
    *target = *expr;
    Expr *address = expr_unary(arena, UNARY_ADDRESS, type_pointer_to(arena, target->type), target);
    Expr *call = watch_call(arena, "if_last", address->type, target->place);
    VEC_PUSH(arena, call->call.arguments, address);
    *expr = *expr_unary(arena, UNARY_DEREFERENCE, target->type, call);
    return false;
}

static void redirect_stores(Repair *repair, Stmt *code) {
    walk_stmt(&(Walker){.expr = redirect_store, .context = repair}, code);
}

const Nest *repair_stores(Compiler *compiler, const Launch *launch) {
    if (!launch->dependence->has_last_stores)
        return launch->nest;
    return edit_sites(compiler, launch, is_last_store, redirect_stores);
}
