/* A reduction may go into one element of an array whose other elements the loop uses. */
#include "roles/review.h"

#include "facts/trace/trace.h"
#include "ir/expr.h"
#include "ir/stmt.h"

static Entry entry_of(const Symbol *symbol, void *context) {
    const Review *review = context;
    const bool is_outer = symbol_is_static(symbol) || (symbol->owner == review->nest->function &&
                                                       !uses_has(&review->uses, symbol, DECLARED));
    if (!is_outer)
        return ENTRY_UNSET;
    const TypeKind kind = symbol->type->kind;
    return kind == TYPE_ARRAY || kind == TYPE_RECORD ? ENTRY_MEMORY : ENTRY_VALUE;
}

bool nest_avoids_element(const Review *review, Expr *element) {
    const Compiler *compiler = review->compiler;
    const Nest *nest = review->nest;
    Arena *arena = compiler->arena;
    const TraceRequest request = {
        .stmt = stmt_block(arena, stmt_of_expr(arena, element), nest->loops.items[0].stmt),
        .entry_of = entry_of,
        .context = (void *)review};
    const Trace *trace = trace_accesses(arena, compiler->calls, &request);
    const Access *target = NULL;
    VEC_EACH (item, trace->accesses) {
        const Access *access = *item;
        if (access->expr == element && target)
            return false; /* a condition chooses the element */
        if (access->expr == element)
            target = access;
        else if (target && access->object == target->object &&
                 !accesses_are_apart(trace->algebra, access, target))
            return false;
    }
    return target && !trace->is_incomplete;
}
