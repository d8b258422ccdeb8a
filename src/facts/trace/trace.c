#include "algebra/prove.h"
#include "facts/trace/machine.h"
#include "ir/stmt.h"

enum { MAX_RUNS = 64, BASE_BUDGET = 20000, BUDGET_PER_NODE = 32 };

static void run(Machine *machine, Stmt *stmt) {
    Trace *trace = machine->trace;
    const TraceRequest *request = machine->request;
    trace->accesses.count = trace->pointer_stores.count = 0;
    trace->pointer_pairs.count = trace->loops.count = trace->all_loops.count = 0;
    trace->moves.count = trace->observations.count = 0;
    machine->branches = machine->recorded = (Map){0};
    machine->steps = 0;
    machine->must_repeat = false;
    VEC_EACH (history, machine->used_histories)
        (*history)->was_used = false;
    machine->used_histories.count = 0;
    trace->launched = machine->scope = scope_everywhere(machine->algebra);

    Frame frame = {0};
    machine->frame = &frame;
    frame.region = region_of(machine, stmt);
    machine->budget = BASE_BUDGET + BUDGET_PER_NODE * frame.region->nodes;
    Enclosure enclosure;
    enclosure_enter(machine, &enclosure, frame.region);
    if (request->launch)
        execute_nest(machine, request->launch);
    else
        execute(machine, stmt);
    enclosure_leave(machine);
    run_queued_functions(machine);
    trail_undo(machine, 0);
    machine->frame = NULL;
}

/* The code in a block of its own, whose region is not that of any loop in it. */
static Stmt *traced_block(Arena *arena, const TraceRequest *request) {
    Stmt *stmt = request->launch ? request->launch->stmt : request->stmt;
    if (!stmt)
        stmt = stmt_of_expr(arena, request->expr);
    Stmt *block = stmt_new(arena, STMT_BLOCK, stmt->place);
    VEC_PUSH(arena, block->block, stmt);
    return block;
}

Trace *trace_accesses(Arena *arena, Calls *calls, const TraceRequest *request) {
    Trace *trace = ARENA_NEW(arena, Trace);
    trace->algebra = ARENA_NEW(arena, Algebra);
    trace->layouts = ARENA_NEW(arena, Layouts);
    trace->algebra->arena = trace->layouts->arena = arena;
    Machine machine = {arena, calls, request, trace, .algebra = trace->algebra};
    machine.literal = object_wild(&machine, &machine, NULL);
    machine.literal->kind = OBJECT_LITERAL;

    Stmt *block = traced_block(arena, request);
    int runs = 0;
    do
        run(&machine, block);
    while (machine.must_repeat && ++runs < MAX_RUNS);
    trace->is_incomplete |= machine.must_repeat;
    return trace;
}

bool accesses_are_apart(Algebra *algebra, const Access *inner, const Access *outer) {
    return proves_order(algebra, inner->scope, poly_add(algebra, outer->offset, outer->size),
                        inner->offset) ||
           proves_order(algebra, inner->scope, poly_add(algebra, inner->offset, inner->size),
                        outer->offset);
}

bool link_is_followed(const Object *link) {
    return link->parent && link->kind != OBJECT_WILD && (link->is_read || link->is_written);
}

bool access_reads_back(const Access *access, const Access *earlier) {
    if (access->is_write || !earlier->is_write || earlier->is_partial || earlier->is_atomic ||
        earlier->is_merged || earlier->size != access->size || earlier->scope->is_doubtful ||
        poly_has(access->offset, ATOM_UNKNOWN) || !poly_is_constant(access->size))
        return false;
    const Scope *scope = access->scope;
    while (scope && scope != earlier->scope && scope->kind != FACT_ASSUMED)
        scope = scope->parent;
    return scope == earlier->scope;
}
