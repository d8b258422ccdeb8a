#include "facts/flow/parts.h"

#include "ir/expr.h"

static void add_part(Parts *parts, Part part) {
    Arena *arena = parts->compiler->arena;
    if (part.stmts.count + part.exprs.count == 0)
        return;
    part.graph = graph_build(arena, &part.stmts, &part.exprs);
    VEC_PUSH(arena, parts->items, part);
}

/* What chooses a member, as `k` does in `s[k].x`. */
static void add_selectors(Arena *arena, ExprVec *exprs, Expr *member) {
    Expr *outer = expr_enclosing_lvalue(member);
    if (member->kind == EXPR_INDEX)
        VEC_PUSH(arena, *exprs, member->index.offset);
    if (outer)
        add_selectors(arena, exprs, outer);
    else if (expr_is_indirect(member))
        VEC_PUSH(arena, *exprs,
                 member->kind == EXPR_INDEX ? member->index.pointer : member->unary.operand);
}

Parts parts_of(Compiler *compiler, const Nest *nest) {
    Arena *arena = compiler->arena;
    Parts parts = {.compiler = compiler, .nest = nest};
    add_part(&parts, (Part){.kind = PART_ARRAY_SIZES, .exprs = nest->array_sizes});
    Part clauses = {.kind = PART_CLAUSES};
    VEC_EACH (stand_in, nest->stand_ins)
        add_selectors(arena, &clauses.exprs, stand_in->member);
    add_part(&parts, clauses);
    VEC_EACH (loop, nest->loops) {
        Part header = {.kind = PART_HEADER, .loop = loop};
        if (loop != nest->loops.items)
            VEC_PUSH(arena, header.exprs, loop->start);
        VEC_PUSH(arena, header.exprs, loop->bound);
        VEC_PUSH(arena, header.exprs, loop->step);
        add_part(&parts, (Part){.kind = PART_PRELUDE, .loop = loop, .stmts = loop->prelude});
        add_part(&parts, header);
    }
    Part body = {.kind = PART_BODY};
    VEC_PUSH(arena, body.stmts, nest->body);
    add_part(&parts, body);
    return parts;
}
