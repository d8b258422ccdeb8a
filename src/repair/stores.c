#include "dependence/sites.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "ir/library.h"
#include "ir/stmt.h"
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

static bool is_silent_store(const Repair *repair, const Expr *expr) {
    const Site *site = dependence_site(repair->launch->dependence, expr);
    return site && site->may_be_silent && site->sharing != SHARING_ATOMIC;
}

/* After || or &&, the serial loop may not work out the value. */
static void skip_if_silent(Stmt *stmt, const Update *update, void *context) {
    const Repair *repair = context;
    Arena *arena = repair->compiler->arena;
    Calls *calls = repair->compiler->calls;
    if (stmt->kind != STMT_EXPRESSION || !is_silent_store(repair, update->target) ||
        update->op == ATOMIC_OR || update->op == ATOMIC_AND ||
        !expr_is_pure(calls, update->target) || !expr_is_pure(calls, update->value))
        return;
    Expr *test = update_may_change(arena, update, expr_clone(arena, update->target),
                                   expr_clone(arena, update->value));
    stmt_replace(arena, stmt, stmt_if(arena, test, stmt_clone(arena, stmt), NULL));
}

static void skip_silent_stores(Repair *repair, Stmt *code) {
    visit_updates(repair->compiler, code, skip_if_silent, repair);
}

static bool has_silent_stores(const Dependence *dependence) {
    VEC_EACH (object, dependence->objects)
        VEC_EACH (access, dependence_traffic(dependence, *object)->accesses)
            if (dependence_site(dependence, (*access)->expr)->may_be_silent)
                return true;
    return false;
}

const Nest *repair_stores(Compiler *compiler, const Launch *launch) {
    if (launch->dependence->has_last_stores)
        return edit_sites(compiler, launch, is_last_store, redirect_stores);
    /* In an inner loop the test would hide the update from the schedule. */
    if (launch->checker && has_silent_stores(launch->dependence) &&
        !stmt_effects(compiler->calls, launch->nest->body).has_loop)
        return edit_sites(compiler, launch, is_silent_store, skip_silent_stores);
    return launch->nest;
}
