/* What a callee changes through a pointer is easier to see once it stands in the loop itself. */
#include "check/lowered.h"
#include "idioms/rewriter.h"
#include "outline/inline.h"

static bool writes_memory(const Function *function, void *compiler) {
    const Effects *effects = function_effects(((Compiler *)compiler)->calls, function);
    return effects->writes_memory && !effects->uses_atomics;
}

static bool undo_address(Expr *expr, void *unused) {
    walk_expr_children(&(Walker){.expr = undo_address, .context = unused}, expr);
    if (expr_is_dereference(expr) && expr_is_address(expr->unary.operand))
        *expr = *expr->unary.operand->unary.operand;
    return false;
}

void cancel_addresses(Stmt *stmt, Expr *expr) {
    walk_stmt(&(Walker){.expr = undo_address}, stmt);
    walk_expr(&(Walker){.expr = undo_address}, expr);
}

typedef struct {
    const Rewriter *rewriter;
    Uses uses;
} Propagation;

static bool is_fixed_address(const Propagation *propagation, const Expr *pointer) {
    if (!expr_is_address(pointer))
        return pointer->kind == EXPR_SYMBOL || expr_decayed_array(pointer)
                   ? expr_is_stable(&propagation->uses, pointer)
                   : false;
    const Expr *object = pointer->unary.operand;
    while (object->kind == EXPR_MEMBER)
        object = object->member.object;
    return object->kind == EXPR_SYMBOL
               ? !uses_has(&propagation->uses, object->symbol, DECLARED)
               : expr_is_dereference(object) &&
                     expr_is_stable(&propagation->uses, object->unary.operand);
}

/* As for the parameter that was given `&count`. */
static bool propagate(Stmt *stmt, void *context) {
    const Propagation *propagation = context;
    Symbol *symbol = stmt->kind == STMT_DECLARE ? stmt->declare.symbol : NULL;
    const Expr *value = symbol ? stmt->declare.initializer : NULL;
    if (value && symbol->type->kind == TYPE_POINTER && !symbol->is_address_taken &&
        !symbol_is_static(symbol) && !uses_has(&propagation->uses, symbol, ASSIGNED) &&
        is_fixed_address(propagation, value)) {
        stmt->kind = STMT_EMPTY;
        replace_symbol(propagation->rewriter, propagation->rewriter->body, NULL, symbol, value);
    }
    return true;
}

void write_out_callees(const Rewriter *rewriter) {
    Stmt *body = rewriter->body;
    check_operand_order(rewriter->compiler, body); /* which writing them out would hide */
    inline_calls_anew(rewriter->compiler, rewriter->nest->function, &body, writes_memory);
    Propagation propagation = {
        rewriter, uses_of(rewriter->arena, rewriter->calls, rewriter->outermost, NULL)};
    walk_stmt(&(Walker){.stmt = propagate, .context = &propagation}, body);
    cancel_addresses(body, NULL);
}
