/* A slice neither prints nor stops: the unit that it was cut from does that, if it is reached. In a
 * search a slice also runs for iterations past the end, on whatever their data holds. Its loops
 * then look out for an earlier iteration that leaves, and the stage `bounds` checks its subscripts.
 */
#include "idioms/splitter.h"
#include "outline/callees.h"

typedef struct {
    const Rewriter *rewriter;
    Uses uses;
} Guard;

static bool guard_expr(Expr *expr, void *context) {
    const Guard *guard = context;
    Arena *arena = guard->rewriter->arena;
    const LibraryFunction *library =
        expr->kind == EXPR_CALL ? library_function(expr->call.function) : NULL;
    if (library && (library->kind == LIBRARY_STOP || library->kind == LIBRARY_PRINT))
        *expr = *expr_convert(arena, expr->type, expr_integer(arena, &type_int, 0, expr->place));
    const BinaryOp op = expr->kind == EXPR_BINARY   ? expr->binary.op
                        : expr->kind == EXPR_ASSIGN ? expr->assign.op
                                                    : BINARY_NONE;
    if ((op != BINARY_DIVIDE && op != BINARY_REMAINDER) || !guard->rewriter->idioms->guesses)
        return true;
    Expr **divisor = expr->kind == EXPR_BINARY ? &expr->binary.right : &expr->assign.value;
    if (type_is_integer((*divisor)->type) && !expr_constant(*divisor, &(int64_t){0}) &&
        (expr_find(*divisor, expr_is_set_in, &guard->uses) || !is_stable(&guard->uses, *divisor)))
        *divisor =
            order_call(arena, "gpupp_order", "divisor", (*divisor)->type, *divisor, expr->place);
    return true;
}

static bool guard_stmt(Stmt *stmt, void *context) {
    const Guard *guard = context;
    Arena *arena = guard->rewriter->arena;
    LoopForm form;
    int64_t test = 1;
    if (stmt->kind < STMT_FOR || stmt->kind > STMT_DO || !guard->rewriter->idioms->guesses ||
        (stmt->loop.condition && expr_constant(stmt->loop.condition, &test) && test == 0) ||
        (loop_counts(arena, stmt, &form) && is_stable(&guard->uses, form.bound) &&
         is_stable(&guard->uses, form.start) && !loop_may_not_end(&form)))
        return true;
    Expr *matters =
        order_call(arena, "gpupp_order", "still_matters", &type_bool, NULL, stmt->place);
    stmt->loop.condition =
        stmt->loop.condition ? expr_both(arena, stmt->loop.condition, matters) : matters;
    return true;
}

static bool needs_guards(const Function *function, void *context) {
    const Rewriter *rewriter = context;
    const Effects *effects = function_effects(rewriter->calls, function);
    return effects->prints || effects->stops || rewriter->idioms->guesses;
}

static void guard_callee(Function *copy, void *context) {
    const Rewriter *rewriter = context;
    copy->name = arena_printf(rewriter->arena, "%s_ahead", copy->name);
    Map same = {0};
    Guard guard = {rewriter, uses_of(rewriter->arena, NULL, copy->body, NULL)};
    VEC_EACH (symbol, guard.uses.symbols)
        map_put(rewriter->arena, &same, *symbol, *symbol);
    VEC_EACH (parameter, copy->parameters)
        uses_add_symbol(&guard.uses, *parameter, DECLARED);
    copy->body = stmt_instance(rewriter->arena, copy->body, copy, same, false);
    walk_stmt(&(Walker){guard_stmt, guard_expr, &guard}, copy->body);
}

bool make_harmless(Splitter *splitter, Stmt *slice) {
    const Rewriter *rewriter = &splitter->rewriter;
    if (rewriter->idioms->guesses && stmt_effects(rewriter->calls, slice).recurses)
        return false;
    Guard guard = {rewriter, uses_of(rewriter->arena, rewriter->calls, slice, NULL)};
    walk_stmt(&(Walker){guard_stmt, guard_expr, &guard}, slice);
    rewrite_callees(rewriter->compiler, slice,
                    &(CalleeRewrite){needs_guards, guard_callee, (void *)rewriter, &(Map){0}});
    return true;
}
