/* lgamma's sign, which the C library leaves in a global. */
#include "facts/library_state.h"
#include "ir/expr.h"
#include "ir/stmt.h"
#include "outline/callees.h"
#include "outline/outline.h"

typedef struct {
    Compiler *compiler;
    Symbol *signgam;
} Signs;

/* lgamma(x) becomes ({ int sign; double size = lgamma_r(x, &sign); signgam = sign; size; }). */
static bool store_sign(Expr *expr, void *context) {
    const Signs *signs = context;
    Arena *arena = signs->compiler->arena;
    if (!is_lgamma_call(expr))
        return true;
    const Place place = expr->place;
    Symbol *sign = symbol_new(arena, "sign", &type_int, place);
    Symbol *size = symbol_new(arena, "size", expr->type, place);
    sign->is_address_taken = true;

    Function *reentrant = ARENA_NEW(arena, Function);
    *reentrant = *expr->call.function;
    reentrant->name = arena_printf(arena, "%s_r", reentrant->name);
    Expr *call = expr_new(arena, EXPR_CALL, expr->type, place);
    call->call.function = reentrant;
    call->call.arguments = expr->call.arguments;
    VEC_PUSH(arena, call->call.arguments,
             expr_unary(arena, UNARY_ADDRESS, type_pointer_to(arena, &type_int),
                        expr_symbol(arena, sign, place)));

    Stmt *block =
        stmt_block(arena, stmt_declaring(arena, sign, NULL), stmt_declaring(arena, size, call));
    VEC_PUSH(arena, block->block,
             stmt_assigning(arena, expr_symbol(arena, signs->signgam, place),
                            expr_symbol(arena, sign, place)));
    VEC_PUSH(arena, block->block, stmt_of_expr(arena, expr_symbol(arena, size, place)));
    *expr =
        (Expr){.kind = EXPR_STATEMENTS, .type = expr->type, .place = place, .statements = block};
    return true;
}

static bool may_call_lgamma(const Function *function, void *context) {
    return function_effects(((Signs *)context)->compiler->calls, function)->rounds;
}

static void store_signs_in(Function *copy, void *context) {
    walk_stmt(&(Walker){.expr = store_sign, .context = context}, copy->body);
}

const Nest *store_signs(Compiler *compiler, const Nest *given) {
    const Expr *read = library_state_read(compiler, given, STATE_SIGNGAM);
    if (!read)
        return given;
    Nest *launch = nest_clone(compiler->arena, given);
    Signs signs = {compiler, read->symbol};
    Map copies = {0};
    walk_stmt(&(Walker){.expr = store_sign, .context = &signs}, launch->body);
    rewrite_callees(compiler, launch->body,
                    &(CalleeRewrite){may_call_lgamma, store_signs_in, &signs, &copies});
    return launch;
}
