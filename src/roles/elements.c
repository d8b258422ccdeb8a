#include "roles/elements.h"

#include "dependence/conflict.h"
#include "ir/expr.h"
#include "ir/stmt.h"

static Entry entry_of(const Symbol *symbol, void *context) {
    const Draft *draft = context;
    const bool is_outer = symbol_is_static(symbol) || (symbol->owner == draft->nest->function &&
                                                       !map_get(&draft->declared, symbol));
    if (!is_outer)
        return ENTRY_UNSET;
    const TypeKind kind = symbol->type->kind;
    return kind == TYPE_ARRAY || kind == TYPE_RECORD ? ENTRY_MEMORY : ENTRY_VALUE;
}

bool nest_avoids_element(const Checker *checker, const Draft *draft, Expr *element) {
    Arena *arena = checker->arena;
    const TraceRequest request = {
        .stmt = stmt_block(arena, stmt_of_expr(arena, element), draft->nest->loops.items[0].stmt),
        .entry_of = entry_of,
        .context = (void *)draft};
    const Trace *trace = trace_accesses(arena, checker->calls, &request);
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
