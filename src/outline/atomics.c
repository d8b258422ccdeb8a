/* Turns each gpu_atomic into a STMT_ATOMIC. */
#include "facts/update.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "ir/values.h"
#include "ir/walk.h"
#include "outline/callees.h"
#include "outline/outline.h"

typedef struct {
    Compiler *compiler;
    const Uses *nest; /* the variables of the innermost one around the code; NULL in a callee */
} Lowering;

/* The stores of a statement, and which of them happen whenever it runs. */
typedef struct {
    Arena *arena;
    ExprVec stores;
    bool is_conditional;
    Expr *sure_store; /* the last that does */
    Walker walker;
} Stores;

static bool find_stores(Expr *expr, void *context) {
    Stores *stores = context;
    if (expr_written_lvalue(expr)) {
        VEC_PUSH(stores->arena, stores->stores, expr);
        if (!stores->is_conditional)
            stores->sure_store = expr;
    }
    bool branches = expr->kind == EXPR_CONDITIONAL || expr->kind == EXPR_STATEMENTS ||
                    (expr->kind == EXPR_BINARY && expr->binary.op >= BINARY_AND);
    if (!branches || stores->is_conditional)
        return true;
    stores->is_conditional = true;
    walk_expr_children(&stores->walker, expr);
    stores->is_conditional = false;
    return false;
}

static Stores stores_in(Arena *arena, Expr *expr) {
    Stores stores = {.arena = arena};
    stores.walker = (Walker){.expr = find_stores, .context = &stores};
    walk_expr(&stores.walker, expr);
    return stores;
}

/* Such a variable needs no atomic update, and a GPU has none for it. */
static bool belongs_to_one_thread(const Lowering *lowering, const Expr *target) {
    const Symbol *variable = expr_variable(target);
    return variable && !symbol_is_static(variable) &&
           (!lowering->nest || uses_has(lowering->nest, variable, DECLARED));
}

static const char *problem_with(const Lowering *lowering, const Update *update) {
    Arena *arena = lowering->compiler->arena;
    if (update_atomic_obstacle(update))
        return update_atomic_obstacle(update);
    Expr *operands[] = {update->target, update->value};
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        const ExprVec stores = stores_in(arena, operands[i]).stores;
        VEC_EACH (store, stores) {
            const Expr *other = expr_written_lvalue(*store);
            if (other->kind != EXPR_SYMBOL && !belongs_to_one_thread(lowering, other))
                return arena_printf(arena,
                                    "it also changes '%s'; do that in a statement of its own",
                                    expr_describe(arena, other));
        }
    }
    return update->fault;
}

/* An update, and what is done with its value. */
typedef struct {
    Update update;
    Expr *expr;    /* the update itself, if `rest` uses its value */
    Stmt *rest;    /* or NULL */
    Expr *capture; /* or NULL */
    bool captures_new_value;
} Reading;

/* `v = x++`, `int v = x += e`, `a[x++] = e` */
static bool read_capture(Compiler *compiler, Stmt *stmt, Reading *reading) {
    Expr *whole = stmt->kind == STMT_DECLARE      ? stmt->declare.initializer
                  : stmt->kind == STMT_EXPRESSION ? stmt->expression
                                                  : NULL;
    const Stores stores = stores_in(compiler->arena, whole);
    size_t allowed = stmt->kind == STMT_EXPRESSION && expr_is_plain_store(whole) ? 2 : 1;
    Expr *expr = stores.sure_store;
    if (!expr || stores.stores.count != allowed ||
        !update_read_expr(compiler->arena, compiler->calls, expr_clone(compiler->arena, expr),
                          &reading->update))
        return false;
    reading->expr = expr;
    reading->rest = stmt;
    reading->captures_new_value = expr->kind == EXPR_ASSIGN || !unary_op_is_postfix(expr->unary.op);
    return !reading->update.guard;
}

/* `{ v = x; x += e; }` and `{ x += e; v = x; }` */
static bool read_capture_block(Compiler *compiler, const Stmt *block, Reading *reading) {
    if (block->kind != STMT_BLOCK || block->block.count != 2)
        return false;
    for (size_t i = 0; i < 2; i++) {
        const Stmt *copy = block->block.items[i];
        Update *update = &reading->update;
        if (copy->kind != STMT_EXPRESSION || !expr_is_plain_store(copy->expression) ||
            !update_read(compiler->arena, compiler->calls, block->block.items[1 - i], update))
            continue;
        Expr *capture = copy->expression->assign.target;
        if (capture->kind == EXPR_SYMBOL && !update->guard &&
            expr_equal(copy->expression->assign.value, update->target) &&
            expr_is_pure(compiler->calls, update->target) &&
            !expr_contains(update->value, capture) && !expr_contains(update->target, capture)) {
            reading->capture = capture;
            reading->captures_new_value = i == 1;
            return true;
        }
    }
    return false;
}

/* The variable that receives the update's value as it is, if the statement does no more. */
static Symbol *direct_receiver(const Reading *reading) {
    const Stmt *rest = reading->rest;
    if (rest->kind == STMT_DECLARE)
        return rest->declare.initializer == reading->expr ? rest->declare.symbol : NULL;
    const Expr *store = rest->expression;
    bool is_direct = expr_is_plain_store(store) && store->assign.value == reading->expr &&
                     store->assign.target->kind == EXPR_SYMBOL;
    return is_direct ? store->assign.target->symbol : NULL;
}

static StmtVec lowered(const Lowering *lowering, const Reading *reading) {
    Arena *arena = lowering->compiler->arena;
    const Expr *target = reading->update.target;
    Stmt *atomic = update_as_atomic(arena, &reading->update, NULL);
    Symbol *receiver = reading->rest ? direct_receiver(reading) : NULL;
    bool needs_variable = reading->rest && (!receiver || receiver->type->is_const);
    StmtVec stmts = {0};
    if (needs_variable) {
        receiver = symbol_new(arena, reading->captures_new_value ? "updated" : "previous",
                              type_with_const(arena, target->type, false), target->place);
        *reading->expr = *expr_symbol(arena, receiver, target->place);
    }
    if (needs_variable || (receiver && reading->rest->kind == STMT_DECLARE))
        VEC_PUSH(arena, stmts, stmt_declaring(arena, receiver, NULL));
    if (receiver || reading->capture) {
        atomic->atomic.capture =
            receiver ? expr_symbol(arena, receiver, target->place) : reading->capture;
        atomic->atomic.captures_new_value = reading->captures_new_value;
    }
    VEC_PUSH(arena, stmts, atomic);
    if (needs_variable)
        VEC_PUSH(arena, stmts, reading->rest);
    return stmts;
}

/* What a gpu_atomic becomes: several statements if it captures. */
static StmtVec lower_directive(const Lowering *lowering, Stmt *stmt) {
    Compiler *compiler = lowering->compiler;
    Stmt *body = sole_statement(stmt->directive.body);
    Reading reading = {0};
    StmtVec as_written = {0};
    VEC_PUSH(compiler->arena, as_written, stmt->directive.body);
    if (!update_read(compiler->arena, compiler->calls, body, &reading.update) &&
        !read_capture_block(compiler, body, &reading) && !read_capture(compiler, body, &reading)) {
        diag_error(compiler->diags, body->place, "gpu_atomic cannot make this statement atomic");
        diag_note(compiler->diags, stmt->directive.directive->place,
                  "it takes 'x OP= e' or 'x = x OP e' for + - * & | ^, 'x++', 'x--', "
                  "'if (e < x) x = e' and 'v = x++', where x is a number and e does not use it");
        return as_written;
    }
    const char *problem = problem_with(lowering, &reading.update);
    if (belongs_to_one_thread(lowering, reading.update.target))
        return as_written;
    if (!problem)
        return lowered(lowering, &reading);
    diag_error(compiler->diags, body->place, "this update of '%s' cannot be atomic: %s",
               expr_describe(compiler->arena, reading.update.target), problem);
    return as_written;
}

/* The pieces go into the block itself, where a declaration among them stays in scope. */
static void lower_block(const Lowering *lowering, Stmt *block) {
    Arena *arena = lowering->compiler->arena;
    StmtVec stmts = {0};
    VEC_EACH (item, block->block) {
        if (!stmt_is_directive(*item, DIRECTIVE_ATOMIC)) {
            VEC_PUSH(arena, stmts, *item);
            continue;
        }
        Stmt *written = (*item)->directive.body;
        StmtVec pieces = lower_directive(lowering, *item);
        if (pieces.items[0] != written && pieces.items[pieces.count - 1] != written) {
            const Stmt first = *pieces.items[0];
            stmt_replace(arena, written, &first);
            pieces.items[0] = written;
        }
        stmt_replace(arena, *item, pieces.items[0]);
        pieces.items[0] = *item;
        VEC_EACH (piece, pieces)
            VEC_PUSH(arena, stmts, *piece);
    }
    block->block = stmts;
}

static void lower_lone_directive(const Lowering *lowering, Stmt *stmt) {
    Arena *arena = lowering->compiler->arena;
    Stmt *moved = ARENA_NEW(arena, Stmt);
    Stmt *block = stmt_new(arena, STMT_BLOCK, stmt->place);
    *moved = *stmt;
    VEC_PUSH(arena, block->block, moved);
    lower_block(lowering, block);
    *stmt = *sole_statement(block);
}

static bool lower_stmt(Stmt *stmt, void *context) {
    const Lowering *lowering = context;
    if (stmt->kind == STMT_BLOCK)
        lower_block(lowering, stmt);
    else if (stmt_is_directive(stmt, DIRECTIVE_ATOMIC))
        lower_lone_directive(lowering, stmt);
    else
        return stmt->kind != STMT_DIRECTIVE;
    return true;
}

static void lower_nest(Compiler *compiler, const Nest *nest) {
    const Uses uses = uses_of(compiler->arena, NULL, nest->stmt, NULL);
    walk_stmt(&(Walker){.stmt = lower_stmt, .context = &(Lowering){compiler, &uses}}, nest->body);
}

static bool has_atomics(const Function *function, void *context) {
    const Compiler *compiler = context;
    return function_effects(compiler->calls, function)->uses_atomics;
}

static void lower_callee(Function *copy, void *compiler) {
    walk_stmt(&(Walker){.stmt = lower_stmt, .context = &(Lowering){compiler, NULL}}, copy->body);
}

const Nest *lower_atomics(Compiler *compiler, const Nest *given) {
    if (!stmt_effects(compiler->calls, given->stmt).uses_atomics)
        return given;
    Nest *launch = nest_clone(compiler->arena, given);
    VEC_EACH (inner, launch->inner)
        lower_nest(compiler, *inner);
    lower_nest(compiler, launch);
    rewrite_callees(compiler, launch->stmt,
                    &(CalleeRewrite){has_atomics, lower_callee, compiler, &compiler->lowered});
    return launch;
}
