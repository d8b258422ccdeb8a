#include "facts/trace/launch.h"
#include "facts/trace/address_uses.h"

Entry launch_entry(const Nest *launch, const Symbol *symbol) {
    const Variable *variable = nest_variable(launch, symbol);
    if (!variable)
        return map_get(&launch->hoisted_values, symbol) ? ENTRY_VALUE : ENTRY_UNSET;
    const TypeKind kind = symbol->type->kind;
    switch (variable->role) {
    case ROLE_VALUE:
    case ROLE_PRIVATE: return ENTRY_VALUE;
    case ROLE_MEMORY: return ENTRY_MEMORY;
    case ROLE_COUNTER:
    case ROLE_TEMPORARY: return variable->is_read_on_entry ? ENTRY_VALUE : ENTRY_UNSET;
    case ROLE_PRIVATE_SECTION:
    case ROLE_REDUCED: break;
    }
    return kind == TYPE_ARRAY ? ENTRY_MEMORY : kind == TYPE_POINTER ? ENTRY_VALUE : ENTRY_UNSET;
}

static Entry entry_of(const Symbol *symbol, void *launch) { return launch_entry(launch, symbol); }

Trace *launch_trace(Compiler *compiler, const Nest *launch) {
    const TraceRequest request = {
        .launch = launch, .entry_of = entry_of, .context = (void *)launch};
    Trace *trace = trace_accesses(compiler->arena, compiler->calls, &request);
    if (launch->idioms)
        note_cursors(trace, launch->idioms);
    return trace;
}

void trace_launch(Compiler *compiler, Launch *launch) {
    const Nest *nest = launch->nest;
    const Trace *trace = launch->trace = launch_trace(compiler, nest);
    if (trace->is_incomplete)
        diag_error(compiler->diags, nest->directive->place,
                   "this loop hands its pointers on through too many variables to follow them; "
                   "use subscripts on the arrays themselves");
    else
        settle_address_uses(compiler, nest, trace);
}
