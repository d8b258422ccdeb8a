#include "flow_support.h"

#include "facts/uses.h"
#include "ir/walk.h"

#include <check.h>
#include <string.h>

Arena *arena;
Flow *flow;
Liveness *liveness;
static Calls *calls;

void flow_set_up(void) { arena = arena_new(); }
void flow_tear_down(void) { arena_free(arena); }

const Unit *flow_of(const char *source) {
    const Unit *unit = parse_source(arena, source);
    calls = calls_new(arena, unit->dialect);
    flow = flow_new(arena, calls);
    liveness = liveness_new(arena, calls, flow, unit);
    return unit;
}

Symbol *variable_x(const Function *function) {
    const Uses uses = uses_of(arena, calls, function->body, NULL);
    VEC_EACH (symbol, uses.symbols)
        if (strcmp((*symbol)->name, "x") == 0)
            return *symbol;
    ck_abort_msg("'%s' does not use x", function->name);
}

static bool note_directive(Stmt *stmt, void *context) {
    const Stmt **first = (const Stmt **)context;
    if (!*first && stmt->kind == STMT_DIRECTIVE)
        *first = stmt;
    return true;
}

const Stmt *first_directive(const Function *function) {
    const Stmt *first = NULL;
    walk_stmt(&(Walker){.stmt = note_directive, .context = (void *)&first}, function->body);
    ck_assert_ptr_nonnull(first);
    return first;
}
