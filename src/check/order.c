/* C leaves the order of operands open, and gcc's is not a GPU compiler's. This warns where a call
 * in one operand changes what another uses. */
#include "check/checker.h"
#include "ir/expr.h"
#include "ir/library.h"
#include "ir/walk.h"

/* An argument is compared with this many on each side, to keep the cost linear. */
enum { NEIGHBOURS = 8 };

static bool is_writing_call(const Expr *expr, const void *checker) {
    const Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    const LibraryFunction *library = library_function(callee);
    if (library)
        return library->writes;
    return callee && function_effects(((const Checker *)checker)->calls, callee)->writes_memory;
}

typedef struct {
    Checker *checker;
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
    const Checker *checker = pair->checker;
    const Usage *changes = usage_of(checker->flow, pair->changer, subject);
    const Usage *uses = usage_of(checker->flow, pair->user, subject);
    VEC_EACH (write, changes->accesses)
        VEC_EACH (use, uses->accesses)
            if (!pair->shared && clash(*write, *use))
                pair->shared = location_describe(checker->arena, subject, (*write)->location.bits);
}

static void compare_variable(Pair *pair, Symbol *symbol) {
    compare_uses(pair, variable_subject(symbol));
    if (symbol->type->kind == TYPE_POINTER)
        compare_uses(pair, pointee_subject(symbol));
}

static bool compare_named(Expr *expr, void *context) {
    Pair *pair = context;
    if (expr->kind == EXPR_SYMBOL)
        compare_variable(pair, expr->symbol);
    return !pair->shared;
}

/* Made when it is first needed. */
static Graph *graph_of(const Checker *checker, Map *graphs, Expr *expr) {
    if (!map_get(graphs, expr))
        map_put(checker->arena, graphs, expr,
                graph_build(checker->arena, &(StmtVec){0}, &(ExprVec){.items = &expr, .count = 1}));
    return map_get(graphs, expr);
}

/* Returns whether it has warned. */
static bool check_pair(Checker *checker, Map *graphs, Expr *changer, Expr *user) {
    const Expr *call = expr_find(changer, is_writing_call, checker);
    if (!call)
        return false;
    Pair pair = {checker, graph_of(checker, graphs, changer), graph_of(checker, graphs, user),
                 NULL};
    const Effects effects = expr_effects(checker->calls, changer);
    walk_expr(&(Walker){.expr = compare_named, .context = &pair}, changer);
    VEC_EACH (global, effects.globals)
        compare_variable(&pair, *global);
    if (!pair.shared)
        return false;
    diag_warning(checker->diags, call->place,
                 "this call may change '%s', and a GPU may make it in another order than the "
                 "host does; store its result in a variable first",
                 pair.shared);
    diag_note(checker->diags, user->place, "C does not say whether this comes before or after it");
    return true;
}

static bool check_operands(Checker *checker, Expr *const *operands, size_t count) {
    Map graphs = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t j = i < NEIGHBOURS ? 0 : i - NEIGHBOURS; j < count && j <= i + NEIGHBOURS; j++)
            if (i != j && check_pair(checker, &graphs, operands[i], operands[j]))
                return true;
    return false;
}

/* Both compilers make the calls of `random(&s) - random(&s)` from left to right, unless the
 * operator is a complex one, which becomes a call. */
static bool has_open_order(const Checker *checker, const Expr *expr) {
    if (expr->kind != EXPR_BINARY || expr_is_comma(expr) || binary_op_is_logical(expr->binary.op))
        return false;
    return expr->type->kind == TYPE_COMPLEX || !expr_find_kind(expr->binary.right, EXPR_CALL) ||
           !expr_find(expr->binary.left, is_writing_call, checker);
}

static bool check_expr(Expr *expr, void *context) {
    Checker *checker = context;
    if (!expr_find(expr, is_writing_call, checker))
        return false;
    if (expr->kind == EXPR_CALL)
        return !check_operands(checker, expr->call.arguments.items, expr->call.arguments.count);
    if (has_open_order(checker, expr))
        return !check_operands(checker, (Expr *[]){expr->binary.left, expr->binary.right}, 2);
    if (!expr_is_plain_store(expr) || expr->assign.target->kind == EXPR_SYMBOL)
        return true;
    Expr *address = expr_unary(checker->arena, UNARY_ADDRESS, &type_void, expr->assign.target);
    return !check_operands(checker, (Expr *[]){address, expr->assign.value}, 2);
}

void check_operand_order(Checker *checker, const Draft *launch) {
    const Walker walker = {.expr = check_expr, .context = checker};
    FunctionVec callees = {0};
    walk_stmt(&walker, launch->nest->body);
    VEC_EACH (callee, launch->nest->effects.callees)
        VEC_PUSH(checker->arena, callees, *callee);
    while (callees.count > 0) {
        const Function *function = callees.items[--callees.count];
        if (!map_add(checker->arena, &checker->ordered, function))
            continue;
        walk_stmt(&walker, function->body);
        VEC_EACH (callee, function_effects(checker->calls, function)->callees)
            VEC_PUSH(checker->arena, callees, *callee);
    }
}
