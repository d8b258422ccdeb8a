#include "repair/sites.h"

#include "outline/callees.h"

typedef struct {
    const Repair *repair;
    bool is_found;
} Search;

static bool find_site(Expr *expr, void *context) {
    Search *search = context;
    const Repair *repair = search->repair;
    search->is_found |= repair->needs_edit(repair, expr) ||
                        (expr->kind == EXPR_CALL && map_get(&repair->copied, expr->call.function));
    return !search->is_found;
}

bool repair_concerns(const Repair *repair, Stmt *code) {
    Search search = {repair, false};
    walk_stmt(&(Walker){.expr = find_site, .context = &search}, code);
    return search.is_found;
}

static bool has_site(const Function *function, void *repair) {
    return repair_concerns(repair, function->body);
}

static bool needs_copy(const Function *function, void *context) {
    const Repair *repair = context;
    return map_get(&repair->copied, function) != NULL;
}

static void edit_callee(Function *copy, void *context) {
    Repair *repair = context;
    repair->edit(repair, copy->body);
}

Nest *edit_sites(Compiler *compiler, const Launch *launch, SiteTest *needs_edit,
                 void (*edit)(Repair *repair, Stmt *code)) {
    Repair repair = {compiler, launch, needs_edit, .edit = edit};
    Nest *nest = nest_clone(compiler->arena, launch->nest);
    repair.copied = functions_leading_to(compiler, nest->stmt, has_site, &repair);
    edit(&repair, nest->stmt);
    rewrite_callees(compiler, nest->stmt,
                    &(CalleeRewrite){needs_copy, edit_callee, &repair, &(Map){0}});
    nest->effects = stmt_effects(compiler->calls, nest->stmt);
    VEC_EACH (inner, nest->inner)
        (*inner)->effects = stmt_effects(compiler->calls, (*inner)->stmt);
    return nest;
}
