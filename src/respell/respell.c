#include "respell/respell.h"

#include "facts/exits.h"
#include "outline/callees.h"
#include "respell/speller.h"

static void respell_block(Speller *speller, Stmt **place, const Stmt *loop, const Position *outer);

/* Inner loops come first, since what they add to a variable may step it evenly in an outer one. */
static void respell_stmt(Speller *speller, Position *at) {
    Stmt *stmt = stmt_at(at);
    switch (stmt->kind) {
    case STMT_BLOCK: respell_block(speller, &stmt, NULL, at); break;
    case STMT_IF:
        respell_block(speller, &stmt->branch.then, NULL, at);
        if (stmt->branch.otherwise)
            respell_block(speller, &stmt->branch.otherwise, NULL, at);
        break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO:
        respell_block(speller, &stmt->loop.body, stmt, at);
        if (stmt->kind != STMT_DO && exits_of(speller->arena, stmt).count == 0) {
            count_loop(speller, at);
            name_accumulators(speller, at);
        }
        break;
    case STMT_DECLARE: spell_out_zeros(speller, at); break;
    case STMT_EXPRESSION: spell_out_bulk_call(speller, at); break;
    default: break;
    }
}

static void respell_block(Speller *speller, Stmt **place, const Stmt *loop, const Position *outer) {
    Stmt *block = (*place)->kind == STMT_BLOCK ? *place : stmt_block(speller->arena, *place, NULL);
    const bool is_wrapped = block != *place;
    *place = block;
    for (Position at = {block, 0, loop, outer}; at.index < block->block.count; at.index++)
        respell_stmt(speller, &at);
    if (is_wrapped && block->block.count == 1)
        *place = block->block.items[0];
}

/* `loop` is the marked one, or NULL. */
static bool respell(Speller speller, Stmt **body, const Stmt *loop) {
    if (stmt_holds_kind(*body, STMT_LABEL))
        return false;
    if ((*body)->kind != STMT_BLOCK)
        *body = stmt_block(speller.arena, *body, NULL);
    speller.code = *body;
    respell_block(&speller, body, loop, NULL);
    narrow_temporaries(&speller);
    if (speller.has_changed)
        **body = *separate_copy(speller.arena, *body, speller.owner);
    return speller.has_changed;
}

static bool respell_function(Compiler *compiler, Function *copy) {
    return respell((Speller){compiler, compiler->arena, .owner = copy}, &copy->body, NULL);
}

static bool would_change(const Function *function, void *context) {
    Compiler *compiler = context;
    return respell_function(compiler, function_clone(compiler->arena, function));
}

typedef struct {
    Compiler *compiler;
    Map changing;
} Callees;

static bool is_changing(const Function *function, void *callees) {
    return map_get(&((Callees *)callees)->changing, function);
}

static void change_callee(Function *copy, void *callees) {
    respell_function(((Callees *)callees)->compiler, copy);
}

const Nest *respell_inner_loops(Compiler *compiler, const Nest *parsed) {
    Arena *arena = compiler->arena;
    const Effects effects = stmt_effects(compiler->calls, parsed->stmt);
    if (!nest_is_bare(parsed) || effects.has_gpu_loop || effects.uses_thread_id ||
        calls_dialect(compiler->calls).wraps)
        return NULL;
    Stmt *launch = stmt_clone(arena, parsed->stmt), *loop = launch->directive.body;
    const bool has_changed = respell((Speller){compiler, arena, parsed, .owner = parsed->function},
                                     &loop->loop.body, loop);
    Callees callees = {compiler, functions_leading_to(compiler, launch, would_change, compiler)};
    if (!has_changed && callees.changing.count == 0)
        return NULL;
    rewrite_callees(compiler, launch,
                    &(CalleeRewrite){is_changing, change_callee, &callees, &(Map){0}});
    return nest_with_tree(arena, parsed, launch);
}
