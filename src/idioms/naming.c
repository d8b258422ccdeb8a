/* The first of the passes: it brings the many ways of carrying a value down to one. */
#include "idioms/idioms.h"
#include "idioms/rewriter.h"

#include <string.h>

const Nest *with_idioms(Arena *arena, const Nest *parsed, Idioms request) {
    Nest model = *parsed;
    Stmt *tree = stmt_clone(arena, parsed->stmt);
    model.idioms = ARENA_NEW(arena, Idioms);
    *model.idioms = request;
    Directive *own = tree->directive.directive = ARENA_NEW(arena, Directive);
    *own = *parsed->directive;
    own->depth = request.depth ? request.depth : own->depth;
    memset(&own->reductions, 0, sizeof own->reductions);
    VEC_EACH (item, parsed->directive->reductions) {
        const Type *type = item->target.base.expr->type;
        const bool rounds = (type->kind == TYPE_FLOATING || type->kind == TYPE_COMPLEX) &&
                            item->op <= REDUCE_MULTIPLY;
        if (!rounds || !request.has_repeatable_sums)
            VEC_PUSH(arena, own->reductions, *item);
    }
    return nest_with_tree(arena, &model, tree);
}

/* As in `n - sizes[1]`. If the loop changes it by another name, the launch finds that out. */
static bool is_fixed_bound(const Uses *uses, const Expr *bound) {
    bound = expr_without_conversions(bound);
    if (bound->kind == EXPR_BINARY &&
        (bound->binary.op == BINARY_ADD || bound->binary.op == BINARY_SUBTRACT))
        return is_fixed_bound(uses, bound->binary.left) &&
               is_fixed_bound(uses, bound->binary.right);
    if (bound->kind == EXPR_SYMBOL && symbol_is_static(bound->symbol))
        return !expr_is_set_in(bound, uses) && !bound->type->is_volatile;
    if (bound->kind != EXPR_INDEX)
        return expr_is_stable(uses, bound);
    return !bound->type->is_volatile && expr_is_stable(uses, bound->index.pointer) &&
           expr_constant(bound->index.offset, &(int64_t){0});
}

/* With a wrong step, a signed counter would overflow or stand still in the serial loop too. */
static bool is_sure_to_end(const Uses *uses, const LoopForm *loop) {
    const Type *counter = loop->counter->type;
    return !loop_may_not_end(loop) ||
           (counter->kind == TYPE_INTEGER && counter->is_signed && counter->size >= type_int.size &&
            type_same(counter, loop->bound->type) && loop->test != BINARY_NOT_EQUAL &&
            is_fixed_bound(uses, loop->step));
}

int depth_of_perfect_nest(Compiler *compiler, const Nest *parsed) {
    enum { DEEPEST = 3 };
    Arena *arena = compiler->arena;
    Stmt *loop = parsed->stmt->directive.body;
    const Uses uses = uses_of(arena, compiler->calls, loop, NULL);
    int depth = 1;
    for (LoopForm form; depth < DEEPEST && loop_counts(arena, loop, &form); depth++) {
        const Between between = nest_between(arena, loop->loop.body);
        if (!between.loop || between.obstacle || !loop_counts(arena, between.loop, &form) ||
            !is_sure_to_end(&uses, &form) || !expr_is_stable(&uses, form.start) ||
            !is_fixed_bound(&uses, form.bound))
            break;
        VEC_EACH (stmt, between.prelude)
            if ((*stmt)->kind != STMT_DECLARE || stmt_effects(compiler->calls, *stmt).reads_memory)
                return depth;
        loop = between.loop;
    }
    return depth;
}

static bool split_comma(Stmt *stmt, void *arena) {
    if (stmt->kind == STMT_EXPRESSION && expr_is_comma(stmt->expression))
        stmt_replace(arena, stmt,
                     stmt_block(arena, stmt_of_expr(arena, stmt->expression->binary.left),
                                stmt_of_expr(arena, stmt->expression->binary.right)));
    return true;
}

const Nest *name_carried_values(Compiler *compiler, const Nest *given) {
    if (!given->idioms)
        return given;
    Arena *arena = compiler->arena;
    Stmt *tree = stmt_clone(arena, given->stmt);
    drop_directives(arena, tree, DIRECTIVE_LOOP);
    Nest *nest = nest_with_tree(arena, given, tree);
    const Rewriter rewriter = rewriter_of(compiler, nest);
    if (!rewriter.body)
        return given;
    simplify_header(&rewriter);
    if (nest->idioms->skew)
        return nest;
    write_out_callees(&rewriter);
    replace_exits(&rewriter);
    walk_block_items(rewriter.body, split_comma, arena);
    name_amounts(&rewriter);
    name_keys(&rewriter);
    name_places(&rewriter);
    name_states(&rewriter);
    name_elements(&rewriter);
    replace_pointers(&rewriter);
    return nest;
}
