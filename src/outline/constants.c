/* A constant that reached the kernel as an argument would keep loops from being unrolled. */
#include "ir/expr.h"
#include "outline/outline.h"

static bool is_outer_constant(const Uses *uses, const Symbol *symbol) {
    return symbol->known_value && !symbol->is_address_taken &&
           !uses_has(uses, symbol, DECLARED | NAMED_ASIDE);
}

static bool fold_constant(Expr *expr, void *uses) {
    if (expr->kind == EXPR_SYMBOL && is_outer_constant(uses, expr->symbol))
        expr_fold_symbol(expr);
    return true;
}

const Nest *fold_constants(Compiler *compiler, const Nest *given) {
    Uses uses = uses_of(compiler->arena, NULL, given->stmt, NULL);
    VEC_EACH (symbol, uses.symbols) {
        if (!is_outer_constant(&uses, *symbol))
            continue;
        const Nest *launch = nest_clone(compiler->arena, given);
        walk_stmt(&(Walker){.expr = fold_constant, .context = &uses}, launch->stmt);
        return launch;
    }
    return given;
}
