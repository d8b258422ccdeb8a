#include "check/checks.h"
#include "ir/library.h"
#include "ir/walk.h"

typedef struct {
    const Unit *unit;
    bool is_found;
} Search;

static bool find_unseen(Expr *expr, void *context) {
    Search *search = context;
    const Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    const Symbol *symbol = expr->kind == EXPR_SYMBOL ? expr->symbol : NULL;
    search->is_found |=
        expr->kind == EXPR_CALL && (!callee || (!callee->body && !callee->is_library));
    search->is_found |=
        symbol && symbol->storage == STORAGE_STATIC && !unit_reaches(search->unit, symbol->unit);
    return true;
}

bool needs_other_files(Compiler *compiler, const Nest *launch) {
    Search search = {compiler->unit, false};
    const Walker walker = {.expr = find_unseen, .context = &search};
    walk_with_callees(compiler->calls, &walker, launch->stmt);
    return search.is_found;
}
