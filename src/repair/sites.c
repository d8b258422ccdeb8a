#include "repair/sites.h"

#include "outline/callees.h"

typedef struct {
    Repair repair;
    SiteTest *needs_edit;
    void (*edit)(Repair *repair, Stmt *code);
    Map copied; /* a set of functions */
    bool is_found;
} Editor;

static bool find_site(Expr *expr, void *context) {
    Editor *editor = context;
    const Site *site = dependence_site(editor->repair.dependence, expr);
    editor->is_found |= site && editor->needs_edit(site);
    return !editor->is_found;
}

static bool has_site(const Function *function, void *context) {
    Editor *editor = context;
    editor->is_found = false;
    walk_stmt(&(Walker){.expr = find_site, .context = editor}, function->body);
    return editor->is_found;
}

static bool needs_copy(const Function *function, void *context) {
    const Editor *editor = context;
    return map_get(&editor->copied, function) != NULL;
}

static void edit_callee(Function *copy, void *context) {
    Editor *editor = context;
    editor->edit(&editor->repair, copy->body);
}

Nest *edit_sites(Compiler *compiler, const Launch *launch, SiteTest *needs_edit,
                 void (*edit)(Repair *repair, Stmt *code)) {
    Editor editor = {{compiler, launch->dependence}, .needs_edit = needs_edit, .edit = edit};
    Nest *nest = nest_clone(compiler->arena, launch->nest);
    editor.copied = functions_leading_to(compiler, nest->body, has_site, &editor);
    edit(&editor.repair, nest->body);
    rewrite_callees(compiler, nest->body,
                    &(CalleeRewrite){needs_copy, edit_callee, &editor, &(Map){0}});
    nest->effects = stmt_effects(compiler->calls, nest->stmt);
    VEC_EACH (inner, nest->inner)
        (*inner)->effects = stmt_effects(compiler->calls, (*inner)->stmt);
    return nest;
}
