/* What a function does with a local array, or a block that it allocates, around a launch. */
#include "idioms/rewriter.h"

#include "base/text.h"

typedef struct {
    const Stmt *launch;
    const Symbol *pointer;
    bool has_other_use;
} Life;

static bool is_call_of(const Expr *expr, const char *names) {
    const Function *function = expr && expr_without_casts(expr)->kind == EXPR_CALL
                                   ? expr_without_casts(expr)->call.function
                                   : NULL;
    return function && function->is_library && is_one_of(function->name, names);
}

static bool is_the_pointer(const Life *life, const Expr *expr) {
    expr = expr_without_casts(expr);
    return expr->kind == EXPR_SYMBOL && expr->symbol == life->pointer;
}

static bool look_at_life(Stmt *stmt, void *context) {
    Life *life = context;
    life->has_other_use |= stmt->kind == STMT_DECLARE && stmt->declare.symbol == life->pointer &&
                           stmt->declare.initializer &&
                           !is_call_of(stmt->declare.initializer, "malloc calloc aligned_alloc");
    return stmt != life->launch;
}

static bool look_at_use(Expr *expr, void *context) {
    Life *life = context;
    const bool is_harmless =
        (is_call_of(expr, "free") && expr->kind == EXPR_CALL &&
         is_the_pointer(life, expr->call.arguments.items[0])) ||
        (expr->kind == EXPR_UNARY && expr->unary.op == UNARY_NOT &&
         is_the_pointer(life, expr->unary.operand)) ||
        (expr->kind == EXPR_BINARY && binary_op_compares(expr->binary.op) &&
         is_the_pointer(life, expr->binary.left) &&
         !expr_mentions(expr->binary.right, life->pointer)) ||
        (expr_is_plain_store(expr) && is_the_pointer(life, expr->assign.target) &&
         is_call_of(expr->assign.value, "malloc calloc aligned_alloc"));
    life->has_other_use |= expr->kind == EXPR_SYMBOL && expr->symbol == life->pointer;
    return !is_harmless;
}

bool is_used_only_by_loop(const Rewriter *rewriter, const Symbol *symbol) {
    Life life = {rewriter->nest->origin, symbol, false};
    walk_stmt(&(Walker){look_at_life, look_at_use, &life}, rewriter->nest->function->body);
    return symbol->storage == STORAGE_LOCAL && nest_variable(rewriter->nest, symbol) &&
           !life.has_other_use && !rewriter->nest->function->differs_on_host;
}

typedef struct {
    const Stmt *launch;
    const Symbol *symbol;
    bool holds_launch, declares, repeats;
} Repetition;

static bool note_contents(Stmt *stmt, void *context) {
    Repetition *inside = context;
    inside->holds_launch |= stmt == inside->launch;
    inside->declares |= stmt->kind == STMT_DECLARE && stmt->declare.symbol == inside->symbol;
    return true;
}

static bool note_repetition(Stmt *stmt, void *context) {
    Repetition *all = context, inside = {all->launch, .symbol = all->symbol};
    if (stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE || stmt->kind == STMT_DO)
        walk_stmt(&(Walker){.stmt = note_contents, .context = &inside}, stmt->loop.body);
    all->repeats |= stmt->kind == STMT_LABEL || (inside.holds_launch && !inside.declares);
    return stmt != all->launch;
}

bool may_launch_again(const Rewriter *rewriter, const Symbol *symbol) {
    Repetition all = {rewriter->nest->origin, .symbol = symbol};
    walk_stmt(&(Walker){.stmt = note_repetition, .context = &all}, rewriter->nest->function->body);
    return all.repeats;
}
