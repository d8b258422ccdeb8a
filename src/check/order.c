/* C leaves the order of operands open, and gcc's is not a GPU compiler's. This warns where a call
 * in one operand changes what another uses. */
#include "check/lowered.h"
#include "facts/flow/usage.h"
#include "ir/expr.h"
#include "ir/library.h"
#include "ir/walk.h"

static bool is_writing_call(const Expr *expr, const void *compiler) {
    const Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    const LibraryFunction *library = library_function(callee);
    if (library)
        return library->writes;
    return callee && function_effects(((const Compiler *)compiler)->calls, callee)->writes_memory;
}

typedef struct {
    Compiler *compiler;
    Graph *changer, *user;
    const char *shared; /* what the two were found to have in common */
} Pair;

/* Elements that are only read are left out: they are likely to be other ones. */
static bool clash(const Event *write, const Event *use) {
    return (write->kind == EVENT_WRITE || write->kind == EVENT_ASSIGN) &&
           bits_overlap(write->location.bits, use->location.bits) &&
           (event_writes(use) || (write->location.is_exact && use->location.is_exact));
}

static void compare_uses(Pair *pair, Subject subject) {
    const Compiler *compiler = pair->compiler;
    const Usage *changes = usage_of(compiler->flow, pair->changer, subject);
    const Usage *uses = usage_of(compiler->flow, pair->user, subject);
    VEC_EACH (write, changes->accesses)
        VEC_EACH (use, uses->accesses)
            if (!pair->shared && clash(*write, *use))
                pair->shared = location_describe(compiler->arena, subject, (*write)->location.bits);
}

static void compare_variable(Pair *pair, Symbol *symbol) {
    compare_uses(pair, variable_subject(symbol));
    if (symbol->type->kind == TYPE_POINTER)
        compare_uses(pair, pointee_subject(symbol));
}

/* Made when it is first needed. */
static Graph *graph_of(const Compiler *compiler, Map *graphs, Expr *expr) {
    if (!map_get(graphs, expr))
        map_put(
            compiler->arena, graphs, expr,
            graph_build(compiler->arena, &(StmtVec){0}, &(ExprVec){.items = &expr, .count = 1}));
    return map_get(graphs, expr);
}

/* Returns whether it has warned. */
static bool check_pair(Compiler *compiler, Map *graphs, const Expr *call, Expr *changer,
                       Expr *user) {
    Pair pair = {compiler, graph_of(compiler, graphs, changer), graph_of(compiler, graphs, user),
                 NULL};
    /* What both reach through calls is among the globals of either, so the shorter list will do. */
    const Effects effects = expr_effects(compiler->calls, user);
    Uses uses =
        uses_of(compiler->arena, effects.has_many_globals ? compiler->calls : NULL, NULL, changer);
    VEC_EACH (global, effects.globals)
        uses_add_symbol(&uses, *global, NAMED);
    for (size_t i = 0; i < uses.symbols.count && !pair.shared; i++)
        compare_variable(&pair, uses.symbols.items[i]);
    if (!pair.shared)
        return false;
    diag_warning(compiler->diags, call->place,
                 "this call may change '%s', and a GPU may make it in another order than the "
                 "host does; store its result in a variable first",
                 pair.shared);
    diag_note(compiler->diags, user->place, "C does not say whether this comes before or after it");
    return true;
}

static bool check_operands(Compiler *compiler, Expr *const *operands, size_t count) {
    Map graphs = {0};
    for (size_t i = 0; i < count; i++) {
        const Expr *call = expr_find(operands[i], is_writing_call, compiler);
        for (size_t j = 0; call && j < count; j++)
            if (i != j && check_pair(compiler, &graphs, call, operands[i], operands[j]))
                return true;
    }
    return false;
}

/* Both compilers make the calls of `random(&s) - random(&s)` from left to right, unless the
 * operator is a complex one, which becomes a call. */
static bool has_open_order(const Compiler *compiler, const Expr *expr) {
    if (expr->kind != EXPR_BINARY || expr_is_comma(expr) || binary_op_is_logical(expr->binary.op))
        return false;
    return expr->type->kind == TYPE_COMPLEX || !expr_find_kind(expr->binary.right, EXPR_CALL) ||
           !expr_find(expr->binary.left, is_writing_call, compiler);
}

static bool check_expr(Expr *expr, void *context) {
    Compiler *compiler = context;
    if (!expr_find(expr, is_writing_call, compiler))
        return false;
    if (expr->kind == EXPR_CALL)
        return !check_operands(compiler, expr->call.arguments.items, expr->call.arguments.count);
    if (has_open_order(compiler, expr))
        return !check_operands(compiler, (Expr *[]){expr->binary.left, expr->binary.right}, 2);
    if (!expr_is_plain_store(expr) || expr->assign.target->kind == EXPR_SYMBOL)
        return true;
    Expr *address = expr_unary(compiler->arena, UNARY_ADDRESS, &type_void, expr->assign.target);
    return !check_operands(compiler, (Expr *[]){address, expr->assign.value}, 2);
}

void check_operand_order(Compiler *compiler, Stmt *code) {
    walk_stmt(&(Walker){.expr = check_expr, .context = compiler}, code);
}
