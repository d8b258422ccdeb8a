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
        (expr_find(*divisor, expr_is_set_in, &guard->uses) ||
         !expr_is_stable(&guard->uses, *divisor)))
        *divisor =
            order_call(arena, "gpupp_order", "divisor", (*divisor)->type, *divisor, expr->place);
    return true;
}

static bool may_repeat(const Stmt *stmt) {
    int64_t test = 1;
    return stmt->kind >= STMT_FOR && stmt->kind <= STMT_DO &&
           !(stmt->loop.condition && expr_constant(stmt->loop.condition, &test) && test == 0);
}

static bool guard_stmt(Stmt *stmt, void *context) {
    const Guard *guard = context;
    Arena *arena = guard->rewriter->arena;
    LoopForm form;
    if (!may_repeat(stmt) || !guard->rewriter->idioms->guesses ||
        (loop_counts(arena, stmt, &form) && expr_is_stable(&guard->uses, form.bound) &&
         expr_is_stable(&guard->uses, form.start) && !loop_may_not_end(&form)))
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

typedef struct {
    Arena *arena;
    Stmt *found;
} OpenLoop;

static bool find_open_loop(Stmt *stmt, void *context) {
    OpenLoop *open = context;
    LoopForm form;
    if (!open->found && may_repeat(stmt) &&
        (!loop_counts(open->arena, stmt, &form) || loop_may_wrap_and_end(&form)))
        open->found = stmt;
    return !open->found;
}

/* The first loop in the code or its callees that might not end; or NULL. */
static Stmt *open_loop_in(const Rewriter *rewriter, Stmt *code) {
    OpenLoop open = {rewriter->arena, NULL};
    const Walker walker = {.stmt = find_open_loop, .context = &open};
    walk_with_callees(rewriter->calls, &walker, code);
    return open.found;
}

bool check_open_loops(const Splitter *splitter) {
    const Rewriter *rewriter = &splitter->rewriter;
    VEC_EACH (unit, rewriter->body->block) {
        const Stmt *open = map_get(&splitter->open_loops, *unit);
        if (!open || !splitter->leaving || (*unit)->phase >= splitter->leaving->phase)
            continue;
        diag_error(rewriter->compiler->diags, open->place,
                   "this loop might never end in an iteration past the one that leaves, which a "
                   "running value decides only afterwards; write it as a 'for' that counts to a "
                   "limit, with a 'break'");
        return false;
    }
    return true;
}

bool make_harmless(Splitter *splitter, Stmt *slice) {
    const Rewriter *rewriter = &splitter->rewriter;
    if (rewriter->idioms->guesses && stmt_effects(rewriter->calls, slice).recurses)
        return false;
    if (rewriter->idioms->may_leave)
        map_put(rewriter->arena, &splitter->open_loops, slice, open_loop_in(rewriter, slice));
    Guard guard = {rewriter, uses_of(rewriter->arena, rewriter->calls, slice, NULL)};
    walk_stmt(&(Walker){guard_stmt, guard_expr, &guard}, slice);
    rewrite_callees(rewriter->compiler, slice,
                    &(CalleeRewrite){needs_guards, guard_callee, (void *)rewriter, &(Map){0}});
    return true;
}
