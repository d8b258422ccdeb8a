/* Finds the headers and macros that make a guard fetch everything. The driver has them written out,
 * and then asks again. */
#include "ir/walk.h"
#include "residency/lvalues.h"
#include "residency/placer.h"

typedef struct {
    Placer *placer;
    Home *home;
    Map seen;
} Finder;

static void add_place(const Finder *finder, Home *home, Place place) {
    if (home && place.file)
        VEC_PUSH(finder->placer->arena, home->residency.hidden, place);
}

static bool find_in_expr(Expr *expr, void *context) {
    Finder *finder = context;
    Placer *placer = finder->placer;
    const bool is_access =
        expr_is_load(expr) && lvalue_may_be_resident(&placer->functions.guarded_variables, expr);
    const Call call = expr->kind == EXPR_CALL ? call_read(&placer->functions, expr) : (Call){0};
    const bool is_plain =
        expr->kind != EXPR_CALL || (call.kind == CALL_LIBRARY && !call.library.freed &&
                                    !call.library.reallocated && !call.library.stream);
    if (span_is_empty(expr->span) && (is_access || !is_plain))
        add_place(finder, finder->home, expr->place);
    const FunctionFacts *callee =
        expr->kind == EXPR_CALL ? function_facts(&placer->functions, expr->call.function) : NULL;
    if (callee && !callee->is_editable && callee->traits & TOUCHES &&
        map_add(placer->arena, &finder->seen, callee))
        add_place(finder, map_get(&placer->homes, callee->function->unit), callee->function->place);
    return true;
}

/* Its own macros cannot matter, since nothing else happens before the flush. */
static bool is_one_unseen_call(const Placer *placer, const Stmt *code) {
    const Expr *call = code->kind == STMT_EXPRESSION ? code->expression : NULL;
    return call && call->kind == EXPR_CALL && !span_is_empty(call->span) && call->call.function &&
           !call->call.function->body && call_read(&placer->functions, call).kind == CALL_UNSEEN;
}

void note_hidden_code(Placer *placer, Home *home) {
    Finder finder = {.placer = placer, .home = home};
    VEC_EACH (guard, home->residency.guards)
        VEC_EACH (demand, guard->demands)
            if (demand->code && !demand->is_for_listed &&
                !is_one_unseen_call(placer, demand->code) &&
                construct_of(&placer->functions, demand->code) != CONSTRUCT_OPAQUE)
                walk_stmt(&(Walker){.expr = find_in_expr, .context = &finder},
                          (Stmt *)demand->code);
}
