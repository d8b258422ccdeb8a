#include "trace_support.h"

#include "ir/expr.h"
#include "source_support.h"

static Entry entry_of(const Symbol *symbol, void *function) {
    if (symbol_is_static(symbol))
        return ENTRY_MEMORY;
    const bool is_given = symbol->storage == STORAGE_PARAMETER && symbol->owner == function;
    return is_given ? ENTRY_VALUE : ENTRY_UNSET;
}

const Trace *trace_source(Arena *arena, const char *source) {
    const Unit *unit = parse_source(arena, source);
    const Function *f = function_named(unit, "f");
    const TraceRequest request = {.stmt = f->body, .entry_of = entry_of, .context = (void *)f};
    return trace_accesses(arena, calls_new(arena, unit->dialect), &request);
}
