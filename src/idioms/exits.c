/* A jump out of the loop becomes a call of `gpupp_order.leave()`, and the end of the iteration. The
 * host makes the returns and gotos, once the launch has told it which. */
#include "facts/exits.h"
#include "idioms/rewriter.h"

static bool is_bare_continue(const Rewriter *rewriter, Stmt *stmt) {
    stmt = sole_statement(stmt);
    return stmt->kind == STMT_CONTINUE && stmt->target == rewriter->loop;
}

/* Makes `if (c) continue; rest` read `if (!c) { rest }`, which is a form that updates have. */
static void nest_the_rest(const Rewriter *rewriter, Stmt *block) {
    Arena *arena = rewriter->arena;
    for (size_t i = 0; i < block->block.count; i++) {
        Stmt *stmt = block->block.items[i];
        if (stmt->kind != STMT_IF || stmt->branch.otherwise ||
            !is_bare_continue(rewriter, stmt->branch.then))
            continue;
        Stmt *rest = stmt->branch.then = stmt_new(arena, STMT_BLOCK, stmt->place);
        stmt->branch.condition = expr_not(arena, stmt->branch.condition);
        for (size_t k = i + 1; k < block->block.count; k++)
            VEC_PUSH(arena, rest->block, block->block.items[k]);
        block->block.count = i + 1;
        nest_the_rest(rewriter, rest);
    }
}

static Symbol *host_variable(const Rewriter *rewriter, const char *name, const Type *type) {
    Symbol *symbol = new_variable(rewriter, name, "", type);
    symbol->is_lasting = true;
    symbol->host_text =
        arena_printf(rewriter->arena, "gpupp_%s_%u", name, rewriter->nest->directive->place.line);
    Expr *zero = expr_integer(rewriter->arena, &type_int, 0, symbol->place);
    if (type->kind == TYPE_RECORD) {
        zero = expr_new(rewriter->arena, EXPR_COMPOUND_LITERAL, symbol->type, symbol->place);
        zero->compound_literal =
            expr_new(rewriter->arena, EXPR_INITIALIZER, symbol->type, symbol->place);
    }
    add_at_start(rewriter, assigning(rewriter, symbol, zero));
    return symbol;
}

static void hand_jump_to_host(const Rewriter *rewriter, const Stmt *jump, StmtVec *out) {
    Arena *arena = rewriter->arena;
    Idioms *idioms = rewriter->idioms;
    const Type *result = rewriter->nest->function->result;
    Expr *value = jump->kind == STMT_RETURN ? jump->expression : NULL;
    if (value && result->kind == TYPE_VOID) {
        VEC_PUSH(arena, *out, stmt_of_expr(arena, value));
    } else if (value) {
        value = result->kind == TYPE_POINTER ? host_address_of(rewriter, value) : value;
        if (!idioms->returned)
            idioms->returned = host_variable(rewriter, "returned", value->type);
        VEC_PUSH(arena, *out, assigning(rewriter, idioms->returned, value));
    }
    if (!idioms->jump_number)
        idioms->jump_number = host_variable(rewriter, "jump", &type_int);
    VEC_PUSH(arena, idioms->jumps, stmt_clone(arena, jump));
    VEC_PUSH(arena, *out,
             assigning(rewriter, idioms->jump_number,
                       expr_integer(arena, &type_int, (int64_t)idioms->jumps.count, jump->place)));
}

static bool can_replace(const Rewriter *rewriter, const Stmt *jump) {
    const Type *result = rewriter->nest->function->result;
    if (jump->kind == STMT_RETURN && result->kind == TYPE_RECORD &&
        (type_holds_pointer(result) || (!result->record->tag && !result->record->name)))
        return false;
    return jump->kind != STMT_BREAK || rewriter->loop == rewriter->outermost;
}

/* The stub works out the last values of collapsed counters, from loops that run to their ends. */
static bool has_lasting_counter(const Rewriter *rewriter) {
    for (Stmt *loop = rewriter->outermost;;
         loop = nest_between(rewriter->arena, loop->loop.body).loop) {
        LoopForm form;
        if (!loop_counts(rewriter->arena, loop, &form) || is_read_later(rewriter, form.counter))
            return true;
        if (loop == rewriter->loop)
            return false;
    }
}

void replace_exits(const Rewriter *rewriter) {
    Arena *arena = rewriter->arena;
    if (!stmt_holds_kind(rewriter->body, STMT_LABEL))
        nest_the_rest(rewriter, rewriter->body);
    const StmtVec exits = exits_of(arena, rewriter->loop);
    if (exits.count == 0 || has_lasting_counter(rewriter))
        return;
    add_note(rewriter,
             "a search: the first iteration that leaves the loop is the last to have any effect");
    rewriter->idioms->may_leave = true;
    VEC_EACH (item, exits) {
        Stmt *jump = *item;
        if (!can_replace(rewriter, jump))
            continue;
        Stmt *block = stmt_new(arena, STMT_BLOCK, jump->place),
             *end = stmt_new(arena, STMT_CONTINUE, jump->place);
        if (jump->kind != STMT_BREAK)
            hand_jump_to_host(rewriter, jump, &block->block);
        end->target = rewriter->loop;
        VEC_PUSH(arena, block->block,
                 stmt_of_expr(arena, order_call(arena, "gpupp_order", "leave", &type_void, NULL,
                                                jump->place)));
        VEC_PUSH(arena, block->block, end);
        stmt_replace(arena, jump, block);
    }
}
