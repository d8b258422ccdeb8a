/* In `for (j = 0; j < length[i]; j++) out[at + j] = ...; at += length[i];` iterations keep apart
 * because both loads give one number. With a variable for it, the proofs know that. */
#include "idioms/splitter.h"

typedef struct {
    const Expr *load;
    size_t count;
} Tally;

static bool count_load(Expr *expr, void *context) {
    Tally *tally = context;
    tally->count += expr_equal(expr, tally->load);
    return true;
}

static bool is_only_read(const Rewriter *rewriter, const Expr *load) {
    const Trace *trace = probe(rewriter, rewriter->outermost);
    VEC_EACH (access, trace->accesses)
        if ((*access)->object->is_written && expr_holds_copy(load, (*access)->expr))
            return false;
    return !trace->is_incomplete;
}

void name_amounts(const Rewriter *rewriter) {
    Arena *arena = rewriter->arena;
    const StmtVec stmts = rewriter->body->block;
    const Uses body = uses_of(arena, rewriter->calls, rewriter->body, NULL);
    for (size_t i = 0; i < stmts.count && !holds_jump(stmts.items[i], NULL); i++) {
        const Expr *move =
            stmts.items[i]->kind == STMT_EXPRESSION ? stmts.items[i]->expression : NULL;
        if (!move || move->kind != EXPR_ASSIGN || move->assign.op != BINARY_ADD ||
            move->assign.target->kind != EXPR_SYMBOL)
            continue;
        Expr *load = expr_clone(arena, expr_without_conversions(move->assign.value));
        Tally tally = {load, 0};
        walk_stmt(&(Walker){.expr = count_load, .context = &tally}, rewriter->body);
        if (tally.count < 2 || !type_is_integer(load->type) || load->type->is_volatile ||
            (load->kind != EXPR_MEMBER && !expr_is_indirect(load)) || expr_is_bit_field(load) ||
            expr_find(load, expr_is_set_in, &body) || expr_find_kind(load, EXPR_CALL) ||
            !expr_is_pure(rewriter->calls, load) ||
            !stmt_effects(rewriter->calls, rewriter->body).has_loop ||
            !is_only_read(rewriter, load))
            continue;
        Symbol *amount = new_variable(rewriter, expr_as_name(arena, load), "", load->type);
        replace_all(arena, rewriter->body, NULL, load, name_of(rewriter, amount));
        add_at_start(rewriter, stmt_declaring(arena, amount, load));
        rewriter->idioms->needs_arrays_apart = true;
    }
}
