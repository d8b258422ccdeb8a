#include "dependence/separate.h"
#include "facts/trace/launch.h"
#include "idioms/splitter.h"

void number_and_trace(Splitter *splitter) {
    const Rewriter *rewriter = &splitter->rewriter;
    for (size_t i = 0; i < rewriter->body->block.count; i++)
        rewriter->body->block.items[i]->phase = (unsigned)i + 1;
    splitter->trace = launch_trace(rewriter->compiler, rewriter->nest);
}

void insert_unit(Splitter *splitter, size_t position, Stmt *unit) {
    Arena *arena = splitter->rewriter.arena;
    StmtVec *units = &splitter->rewriter.body->block;
    VEC_PUSH(arena, *units, unit);
    for (size_t i = units->count - 1; i > position; i--)
        units->items[i] = units->items[i - 1];
    units->items[position] = unit;
    map_add(arena, &splitter->added, unit);
}

StmtVec units_from(const Splitter *splitter, size_t first, size_t end) {
    StmtVec units = {0};
    for (size_t i = first; i < end; i++)
        if (!map_get(&splitter->added, splitter->rewriter.body->block.items[i]))
            VEC_PUSH(splitter->rewriter.arena, units, splitter->rewriter.body->block.items[i]);
    return units;
}

/* Light work is done again, which is cheaper than keeping its results. */
size_t start_of_slice(const Splitter *splitter, size_t last) {
    enum { LIGHT_UNIT = 40 };
    const Rewriter *rewriter = &splitter->rewriter;
    for (; last > 0; last--) {
        Stmt *unit = rewriter->body->block.items[last - 1];
        const Effects effects = stmt_effects(rewriter->calls, unit);
        const bool is_costly =
            effects.has_loop || effects.weight > LIGHT_UNIT || effects.writes_memory;
        if (map_get(&splitter->added, unit) || (is_costly && !rewriter->idioms->may_leave))
            break;
    }
    return last;
}

typedef struct {
    const Trace *trace;
    Uses *uses;
    bool writes_memory;
} Survey;

static void note_objects(Survey *survey, const ObjectVec *objects, unsigned ways) {
    VEC_EACH (object, *objects) {
        const bool is_own = (*object)->kind == OBJECT_VARIABLE;
        survey->writes_memory |= ways & ASSIGNED && !is_own;
        uses_add_symbol(survey->uses, is_own ? (*object)->symbol : NULL, ways);
    }
}

static bool note_destinations(Expr *expr, void *context) {
    Survey *survey = context;
    const Destinations *all = map_get(&survey->trace->destinations, expr_identity(expr));
    if (all) {
        note_objects(survey, &all->read, NAMED);
        note_objects(survey, &all->written, NAMED | ASSIGNED);
    }
    return true;
}

Uses uses_of_part(const Splitter *splitter, Stmt *stmt, Expr *expr, bool *writes_memory) {
    Calls *calls = splitter->rewriter.calls;
    Uses uses = uses_of(splitter->rewriter.arena, calls, stmt, expr);
    Survey survey = {splitter->trace, &uses, false};
    const Walker walker = {.expr = note_destinations, .context = &survey};
    const Effects effects = stmt ? stmt_effects(calls, stmt) : expr_effects(calls, expr);
    const ReachedVec callees = functions_reached(calls, &effects.calls, NULL, NULL);
    walk_stmt(&walker, stmt);
    walk_expr(&walker, expr);
    VEC_EACH (callee, callees) {
        walk_stmt(&walker, (*callee)->function->body);
        const Uses own = uses_of(uses.arena, NULL, (*callee)->function->body, NULL);
        VEC_EACH (symbol, own.symbols)
            if (symbol_is_static(*symbol) && uses_has(&own, *symbol, ASSIGNED))
                uses_add_symbol(&uses, *symbol, ASSIGNED);
    }
    if (writes_memory)
        *writes_memory = survey.writes_memory || effects.captures_atomically;
    return uses;
}

bool reaches_forward(Splitter *splitter, const Access *earlier, const Access *later,
                     bool counts_hazards) {
    Access first = *earlier, second = *later;
    first.time = second.time = NULL;
    for (const ParallelLoop *loop = earlier->loop; loop; loop = loop->outer) {
        const Separation found = separate_in_order(splitter->trace->algebra, loop->counter, &first,
                                                   &second, &splitter->budget);
        if (!found.is_proved || (counts_hazards && found.hazards.count > 0))
            return true;
    }
    return false;
}

bool may_meet_within(Splitter *splitter, const Access *a, const Access *b) {
    const Separation found =
        separate_within(splitter->trace->algebra, a->loop->counter, a, b, &splitter->budget);
    return !is_plain_proof(&found);
}

typedef struct {
    bool (*is_ignored)(const Stmt *stmt);
    const Stmt *inside[64]; /* the loops and switches around the walk */
    size_t depth, switches;
    bool is_found;
} Jumps;

static bool find_jump(Stmt *stmt, void *context) {
    Jumps *jumps = context;
    if (jumps->is_ignored && jumps->is_ignored(stmt))
        return false;
    bool is_inner = stmt->kind != STMT_BREAK && stmt->kind != STMT_CONTINUE;
    for (size_t i = 0; i < jumps->depth && !is_inner; i++)
        is_inner = jumps->inside[i] == stmt->target;
    jumps->is_found |= !is_inner || stmt->kind == STMT_GOTO || stmt->kind == STMT_LABEL ||
                       (stmt->kind == STMT_CASE && !jumps->switches);
    if (stmt->kind < STMT_FOR || stmt->kind > STMT_SWITCH ||
        jumps->depth == COUNT_OF(jumps->inside))
        return !jumps->is_found;
    jumps->inside[jumps->depth++] = stmt;
    jumps->switches += stmt->kind == STMT_SWITCH;
    walk_stmt_children(&(Walker){.stmt = find_jump, .context = jumps}, stmt);
    jumps->switches -= stmt->kind == STMT_SWITCH;
    jumps->depth--;
    return false;
}

bool holds_jump(Stmt *stmt, bool (*is_ignored)(const Stmt *stmt)) {
    Jumps jumps = {.is_ignored = is_ignored};
    walk_stmt(&(Walker){.stmt = find_jump, .context = &jumps}, stmt);
    return jumps.is_found;
}
