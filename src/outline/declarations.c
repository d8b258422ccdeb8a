/* Declarations between collapsed loops. */
#include "facts/flow/parts.h"
#include "ir/expr.h"
#include "ir/stmt.h"
#include "outline/outline.h"

static bool is_read_outside_body(const Parts *parts, Symbol *symbol) {
    VEC_EACH (part, parts->items) {
        const EventVec events = graph_events(part->graph, variable_subject(symbol));
        VEC_EACH (event, events)
            if (part->kind != PART_BODY && (*event)->place.offset != symbol->place.offset)
                return true;
    }
    return false;
}

static bool belongs_to_body(const Parts *parts, Symbol *symbol) {
    const Usage *usage = usage_in(parts, body_part(parts), variable_subject(symbol));
    return usage_write(usage) && !usage_exposed(usage) && !is_read_outside_body(parts, symbol);
}

/* Returns whether it is a counter. */
static bool declare_in_header(Arena *arena, const Nest *nest, Symbol *symbol) {
    VEC_EACH (loop, nest->loops)
        if (loop->counter == symbol) {
            loop->stmt->loop.init = (StmtVec){0};
            VEC_PUSH(arena, loop->stmt->loop.init, stmt_declaring(arena, symbol, loop->start));
            return true;
        }
    return false;
}

static void sink_in_nest(Compiler *compiler, Nest *nest) {
    Arena *arena = compiler->arena;
    const Parts parts = parts_of(compiler, nest);
    Stmt *body = stmt_new(arena, STMT_BLOCK, nest->body->place);
    VEC_EACH (loop, nest->loops)
        VEC_EACH (stmt, loop->prelude) {
            Symbol *symbol = (*stmt)->kind == STMT_DECLARE ? (*stmt)->declare.symbol : NULL;
            if (!symbol || symbol_is_static(symbol))
                continue;
            if (!declare_in_header(arena, nest, symbol)) {
                if (!belongs_to_body(&parts, symbol))
                    continue;
                VEC_PUSH(arena, body->block, stmt_declaring(arena, symbol, NULL));
            }
            (*stmt)->kind = STMT_EMPTY;
        }
    if (body->block.count > 0) {
        if (nest->body->kind != STMT_BLOCK)
            VEC_PUSH(arena, body->block, nest->body);
        else
            VEC_EACH (stmt, nest->body->block)
                VEC_PUSH(arena, body->block, *stmt);
        nest->loops.items[nest->loops.count - 1].stmt->loop.body = body;
    }
    nest_read_loops(arena, nest);
}

static bool has_prelude(const Nest *nest) {
    bool has_any = false;
    VEC_EACH (loop, nest->loops)
        has_any |= loop->prelude.count > 0;
    VEC_EACH (inner, nest->inner)
        has_any |= has_prelude(*inner);
    return has_any;
}

const Nest *sink_declarations(Compiler *compiler, const Nest *given) {
    if (!has_prelude(given))
        return given;
    Nest *launch = nest_clone(compiler->arena, given);
    VEC_EACH (inner, launch->inner)
        sink_in_nest(compiler, *inner);
    sink_in_nest(compiler, launch);
    return launch;
}
