#include "roles/parts.h"

#include "ir/edit.h"
#include "ir/expr.h"

static void add_part(Parts *parts, Part part) {
    Arena *arena = parts->checker->arena;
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

Parts parts_of(Checker *checker, Draft *draft) {
    Arena *arena = checker->arena;
    Nest *nest = draft->nest;
    Parts parts = {.checker = checker, .draft = draft};
    add_part(&parts, (Part){.kind = PART_ARRAY_SIZES, .exprs = draft->array_sizes});
    Part clauses = {.kind = PART_CLAUSES};
    VEC_EACH (stand_in, draft->stand_ins)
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

static bool is_read_outside_body(const Parts *parts, Symbol *symbol) {
    VEC_EACH (part, parts->items) {
        const EventVec events = graph_events(part->graph, variable_subject(symbol));
        VEC_EACH (event, events)
            if (part->kind != PART_BODY && (*event)->place.offset != symbol->place.offset)
                return true;
    }
    return false;
}

/* Whether the declaration leaves the prelude. A counter's just goes: its loop declares it. */
static bool sinks(const Parts *parts, const Stmt *stmt, StmtVec *sunk) {
    Checker *checker = parts->checker;
    Symbol *symbol = stmt->kind == STMT_DECLARE ? stmt->declare.symbol : NULL;
    if (!symbol || symbol_is_static(symbol) || nest_counts_with(parts->draft->nest, symbol))
        return symbol && !symbol_is_static(symbol);
    const Usage *usage = usage_of(checker->flow, body_part(parts)->graph, variable_subject(symbol));
    if (!usage_write(usage) || usage_exposed(usage) || is_read_outside_body(parts, symbol))
        return false;
    VEC_PUSH(checker->arena, *sunk, stmt_declaring(checker->arena, symbol, NULL));
    return true;
}

void sink_declarations(Parts *parts) {
    Arena *arena = parts->checker->arena;
    Nest *nest = parts->draft->nest;
    StmtVec sunk = {0};
    bool has_changed = false;
    VEC_EACH (loop, nest->loops) {
        StmtVec kept = {0};
        VEC_EACH (stmt, loop->prelude)
            if (!sinks(parts, *stmt, &sunk))
                VEC_PUSH(arena, kept, *stmt);
        has_changed |= kept.count != loop->prelude.count;
        loop->prelude = kept;
    }
    if (sunk.count > 0) {
        Stmt *block = stmt_new(arena, STMT_BLOCK, nest->body->place);
        block->block = sunk;
        if (nest->body->kind != STMT_BLOCK)
            VEC_PUSH(arena, block->block, nest->body);
        else
            VEC_EACH (stmt, nest->body->block)
                VEC_PUSH(arena, block->block, *stmt);
        nest->body = block;
    }
    if (has_changed)
        *parts = parts_of(parts->checker, parts->draft);
}
