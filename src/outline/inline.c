/* A callee's gpu_loop belongs to the launch that reaches it, so that callee is written out in the
 * launch. Where it cannot be, as under `&&` or in another gpu_loop, the loop is a plain one. */
#include "outline/inline.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "outline/callees.h"
#include "outline/calls.h"
#include "outline/outline.h"

enum { MOST_INLINED_CALLS = 64 };

typedef struct {
    Compiler *compiler;
    Arena *arena;
    Function *owner;
    FunctionTest *is_wanted;
    void *context; /* of that */
    bool keeps_identities, enters_gpu_loops, is_in_gpu_loop;
    int calls;
} Inliner;

static bool has_gpu_loop(const Function *function, void *compiler) {
    return function_effects(((Compiler *)compiler)->calls, function)->has_gpu_loop;
}

static bool must_return(const Stmt *stmt) {
    if (stmt && stmt->kind == STMT_BLOCK)
        return stmt->block.count > 0 && must_return(stmt->block.items[stmt->block.count - 1]);
    if (stmt && stmt->kind == STMT_IF)
        return must_return(stmt->branch.then) && must_return(stmt->branch.otherwise);
    return stmt && stmt->kind == STMT_RETURN;
}

/* Puts what follows a statement that may return on that path through it which does not. */
static bool move_inside(Arena *arena, Stmt *stmt, Stmt *rest) {
    if (must_return(stmt))
        return true;
    if (stmt->kind == STMT_BLOCK) {
        VEC_PUSH(arena, stmt->block, rest);
        return true;
    }
    if (stmt->kind != STMT_IF ||
        (!must_return(stmt->branch.then) && !must_return(stmt->branch.otherwise)))
        return false;
    Stmt **open = must_return(stmt->branch.then) ? &stmt->branch.otherwise : &stmt->branch.then;
    *open = *open ? stmt_block(arena, *open, rest) : rest;
    return true;
}

/* In a statement that ends the function. False if a return needs a jump. */
static bool replace_returns(Arena *arena, Stmt *stmt, const Expr *result) {
    if (!stmt_holds_kind(stmt, STMT_RETURN))
        return true;
    if (stmt->kind == STMT_RETURN) {
        Expr *value = stmt->expression;
        stmt_replace(arena, stmt,
                     !value   ? stmt_new(arena, STMT_BLOCK, stmt->place)
                     : result ? stmt_assigning(arena, expr_clone(arena, result), value)
                              : stmt_of_expr(arena, expr_convert(arena, &type_void, value)));
        return true;
    }
    if (stmt->kind == STMT_IF)
        return replace_returns(arena, stmt->branch.then, result) &&
               replace_returns(arena, stmt->branch.otherwise, result);
    if (stmt->kind != STMT_BLOCK)
        return false;
    size_t first = 0;
    while (!stmt_holds_kind(stmt->block.items[first], STMT_RETURN))
        first++;
    Stmt *leaving = stmt->block.items[first], *rest = stmt_new(arena, STMT_BLOCK, stmt->place);
    for (size_t i = first + 1; i < stmt->block.count; i++)
        VEC_PUSH(arena, rest->block, stmt->block.items[i]);
    stmt->block.count = first + 1;
    return (rest->block.count == 0 || move_inside(arena, leaving, rest)) &&
           replace_returns(arena, leaving, result);
}

static bool find_obstacle(Stmt *stmt, void *found) {
    *(bool *)found |= stmt->kind == STMT_LABEL ||
                      (stmt->kind == STMT_DECLARE && symbol_is_static(stmt->declare.symbol) &&
                       !symbol_is_embedded(stmt->declare.symbol));
    return true;
}

static bool can_inline(const Function *function, void *context) {
    const Inliner *inliner = context;
    if (!inliner->is_wanted(function, inliner->context) || inliner->calls >= MOST_INLINED_CALLS ||
        function->is_variadic || function->differs_on_host ||
        function_effects(inliner->compiler->calls, function)->recurses)
        return false;
    bool has_obstacle = false;
    walk_stmt(&(Walker){.stmt = find_obstacle, .context = &has_obstacle}, function->body);
    return !has_obstacle &&
           replace_returns(inliner->arena, stmt_clone(inliner->arena, function->body), NULL);
}

static bool is_unchanging(const Symbol *symbol) {
    return !symbol_is_static(symbol) && !symbol->is_address_taken && !symbol->type->is_volatile;
}

/* `result` receives the value, if it is given. */
static Stmt *body_for(const Inliner *inliner, const Expr *call, const Expr *result) {
    Arena *arena = inliner->arena;
    const Function *callee = call->call.function;
    const Uses uses = uses_of(arena, NULL, callee->body, NULL);
    Stmt *block = stmt_new(arena, STMT_BLOCK, call->place);
    Map names = {0};
    for (size_t i = 0; i < callee->parameters.count; i++) {
        Symbol *parameter = callee->parameters.items[i], *own = ARENA_NEW(arena, Symbol);
        Expr *argument = call->call.arguments.items[i];
        *own = *parameter;
        own->storage = STORAGE_LOCAL;
        own->owner = inliner->owner;
        if (argument->kind == EXPR_SYMBOL && is_unchanging(argument->symbol) &&
            is_unchanging(parameter) && !uses_has(&uses, parameter, ASSIGNED | NAMED_ASIDE))
            own = argument->symbol;
        else
            VEC_PUSH(arena, block->block, stmt_declaring(arena, own, argument));
        map_put(arena, &names, parameter, own);
    }
    Stmt *body =
        stmt_instance(arena, callee->body, inliner->owner, names, inliner->keeps_identities);
    replace_returns(arena, body, result);
    VEC_EACH (stmt, body->block)
        VEC_PUSH(arena, block->block, *stmt);
    return block;
}

static void inline_in(Inliner *inliner, Stmt **place);

/* `stmt` is just the call, or declares a variable with its value. */
static void add_inlined(Inliner *inliner, StmtVec *out, Stmt *stmt) {
    Arena *arena = inliner->arena;
    const bool declares = stmt->kind == STMT_DECLARE;
    const Expr *call = declares ? stmt->declare.initializer : stmt->expression;
    Expr *result = declares ? expr_symbol(arena, stmt->declare.symbol, stmt->place) : NULL;
    Stmt *body = body_for(inliner, call, result);
    if (declares) {
        stmt->declare.initializer = NULL;
        VEC_PUSH(arena, *out, stmt);
    } else {
        body->comments = stmt->comments;
    }
    if (inliner->is_in_gpu_loop)
        drop_directives(arena, body, DIRECTIVE_LOOP);
    inliner->calls++;
    inline_in(inliner, &body);
    VEC_PUSH(arena, *out, body);
}

static void inline_in_block(Inliner *inliner, Stmt *block) {
    StmtVec out = {0};
    VEC_EACH (item, block->block) {
        Stmt *stmt = *item;
        for (Expr *call; stmt && (call = certain_call(stmt, can_inline, inliner));) {
            Stmt *before = hoist_call(inliner->arena, stmt, call);
            add_inlined(inliner, &out, before ? before : stmt);
            stmt = before ? stmt : NULL;
        }
        if (stmt && stmt->kind != STMT_EXPRESSION && stmt->kind != STMT_DECLARE)
            inline_in(inliner, &stmt);
        if (stmt)
            VEC_PUSH(inliner->arena, out, stmt);
    }
    block->block = out;
}

static void inline_in(Inliner *inliner, Stmt **place) {
    Stmt *stmt = *place;
    if (!stmt)
        return;
    if (stmt->kind == STMT_BLOCK) {
        inline_in_block(inliner, stmt);
    } else if (stmt->kind == STMT_IF) {
        inline_in(inliner, &stmt->branch.then);
        inline_in(inliner, &stmt->branch.otherwise);
    } else if (stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE || stmt->kind == STMT_DO) {
        inline_in(inliner, &stmt->loop.body);
    } else if (stmt_is_directive(stmt, DIRECTIVE_LOOP) && inliner->enters_gpu_loops &&
               !inliner->is_in_gpu_loop) {
        inliner->is_in_gpu_loop = true;
        inline_in(inliner, &stmt->directive.body);
        inliner->is_in_gpu_loop = false;
    } else if (certain_call(stmt, can_inline, inliner)) {
        inline_in_block(inliner, *place = stmt_block(inliner->arena, stmt, NULL));
    }
}

void inline_calls(Compiler *compiler, Function *owner, Stmt **code, FunctionTest *is_wanted) {
    inline_in(
        &(Inliner){compiler, compiler->arena, owner, is_wanted, compiler, .keeps_identities = true},
        code);
}

void inline_calls_anew(Compiler *compiler, Function *owner, Stmt **code, FunctionTest *is_wanted) {
    inline_in(&(Inliner){compiler, compiler->arena, owner, is_wanted, .context = compiler}, code);
}

static void drop_gpu_loops(Function *copy, void *compiler) {
    drop_directives(((Compiler *)compiler)->arena, copy->body, DIRECTIVE_LOOP);
}

Stmt **inline_in_launch(Compiler *compiler, Function *owner, Stmt *launch, const Map *wanted,
                        bool enters_gpu_loops) {
    Arena *arena = compiler->arena;
    Stmt **body = &launch->directive.body;
    for (int depth = 0; depth < launch->directive.directive->depth; depth++) {
        Stmt *loop = nest_between(arena, *body).loop;
        if (!loop)
            return NULL;
        body = &loop->loop.body;
    }
    inline_in(&(Inliner){compiler, arena, owner, function_is_in, .context = (void *)wanted,
                         .enters_gpu_loops = enters_gpu_loops},
              body);
    return body;
}

const Nest *inline_gpu_loops(Compiler *compiler, const Nest *given) {
    if (!stmt_effects(compiler->calls, given->stmt).has_gpu_loop)
        return given;
    Stmt *launch = stmt_clone(compiler->arena, given->stmt);
    const Map wanted = functions_leading_to(compiler, launch, has_gpu_loop, compiler);
    if (!inline_in_launch(compiler, given->function, launch, &wanted, false))
        return given;
    rewrite_callees(compiler, launch,
                    &(CalleeRewrite){has_gpu_loop, drop_gpu_loops, compiler, &(Map){0}});
    return nest_with_tree(compiler->arena, given, launch);
}
