/* Guards for a whole loop, macro or call, from the same access analysis that kernels get. */
#include "directive/openmp.h"
#include "facts/trace/extents.h"
#include "ir/expr.h"
#include "ir/library.h"
#include "ir/walk.h"
#include "residency/addresses.h"
#include "residency/lvalues.h"

typedef struct {
    const char *base;
    const Symbol *variable; /* if it is one */
    AccessVec accesses;
    Written written; /* before the last of them */
} Target;

typedef struct {
    Speller speller;
    bool skips_calls;
    VEC(Target *) targets;
    Map targets_by_base;
    Demands demands;
    bool needs_sizes;
    const Stmt *flushed; /* the code, if it has been flushed, so that only listed data is left */
    Demands handed;
    const Access *lost; /* one that cannot be described; a write if there is such a one */
} Summary;

/* The trace follows the values only of variables that nothing else can change. */
static Entry entry_of(const Symbol *symbol, void *context) {
    const Speller *speller = &((const Summary *)context)->speller;
    if (symbol_is_static(symbol) || symbol->is_address_taken || symbol->type->kind == TYPE_ARRAY ||
        map_get(&speller->placer->functions.guarded_variables, symbol))
        return ENTRY_MEMORY;
    const bool is_outer =
        symbol->owner == speller->placer->function && !uses_has(&speller->uses, symbol, DECLARED);
    return is_outer ? ENTRY_VALUE : ENTRY_UNSET;
}

/* A callee with a loop is better guarded inside, where its conditions and bounds are at hand. */
static bool is_followed(const Placer *placer, const FunctionFacts *callee) {
    if (!callee->is_editable || (placer->follows_all && !(callee->traits & NEEDS_EDITS)))
        return true;
    return !(callee->traits & (LOOPS | NEEDS_EDITS)) && callee->function != placer->function;
}

static bool is_known_to_trace(const Expr *call) {
    const LibraryFunction *library = library_function(call->call.function);
    return library && library->kind != LIBRARY_PRINT && library->kind != LIBRARY_STRING;
}

static bool skip_call(const Expr *expr, SkippedCall *skipped, void *context) {
    Summary *summary = context;
    Placer *placer = summary->speller.placer;
    const Call call = call_read(&placer->functions, expr);
    if (call.kind == CALL_VISIBLE ? is_followed(placer, call.callee) : is_known_to_trace(expr))
        return false;
    summary->skips_calls |= call.kind != CALL_LIBRARY || call.callee;
    summary->speller.calls_writer |= call.library.writes_more || call.targets.count > 0 ||
                                     (call.callee && call.callee->traits & (WRITES | LAUNCHES));
    if (call.callee && call.callee->is_editable)
        placer_enqueue(placer, call.callee);
    *skipped = (SkippedCall){call.library.uses, call.library.kind == HOST_TABLE};
    if (summary->flushed && call.kind == CALL_UNSEEN)
        skipped->uses = handed_arguments(placer, expr);
    return true;
}

static bool is_string(const Access *access) {
    return access->expr && access->expr->kind == EXPR_CALL && access->is_partial &&
           poly_is(access->size, 1) && !access->is_write;
}

static void add_demand(Summary *summary, Demand demand) {
    demand.slot = placer_slot(summary->speller.placer, demand.pointer);
    VEC_PUSH(summary->speller.placer->arena, summary->demands, demand);
}

static void add_to_target(Summary *summary, const char *base, const Access *access) {
    Arena *arena = summary->speller.placer->arena;
    Target *target = map_get_string(&summary->targets_by_base, base);
    if (!target) {
        target = ARENA_NEW(arena, Target);
        *target = (Target){.base = base, .variable = object_variable(access->object)};
        map_put_string(arena, &summary->targets_by_base, base, target);
        VEC_PUSH(arena, summary->targets, target);
    }
    VEC_PUSH(arena, target->accesses, access);
    target->written = summary->speller.written;
}

static const char *size_text(const Summary *summary, const Symbol *variable, const char *base) {
    Placer *placer = summary->speller.placer;
    if (variable && variable->type->size > 0)
        return arena_printf(placer->arena, "%lld", (long long)variable->type->size);
    return variable && variable->type->extent && !symbol_is_static(variable)
               ? arena_printf(placer->arena, "sizeof %s", base)
               : NULL;
}

/* A launch in between would void a guard, whereas what was handed over is handed back. */
static bool may_follow_launch(const Summary *summary) {
    const Placer *placer = summary->speller.placer;
    const Stmt *stmt = summary->flushed;
    if (!stmt || stmt->kind != STMT_EXPRESSION)
        return stmt && placer_unsettles(placer, stmt);
    if (stmt->expression->kind != EXPR_CALL)
        return placer_unsettles(placer, stmt->expression);
    VEC_EACH (argument, stmt->expression->call.arguments)
        if (placer_unsettles(placer, *argument))
            return true;
    return false;
}

static void hand_over(Summary *summary, const Access *access, const char *base, const Expr *call) {
    Placer *placer = summary->speller.placer;
    Demand demand =
        demand_for_call(placer, summary->flushed, call, access->is_write ? USE_WRITE : USE_READ);
    demand.pointer = base;
    demand.end = base ? size_text(summary, object_variable(access->object), base) : NULL;
    placer->own->residency.needs_allocation_sizes |=
        !demand.end && placer->functions.regions.has_any;
    VEC_PUSH(placer->arena, summary->handed, demand);
}

static void add_access(Summary *summary, const Access *traced) {
    Speller *speller = &summary->speller;
    const Symbol *variable = object_variable(traced->object);
    if (traced->is_merged ||
        (variable &&
         !variable_may_be_resident(&speller->placer->functions.guarded_variables, variable)))
        return;
    Access *access = ARENA_NEW(speller->placer->arena, Access);
    *access = *traced;
    const char *base = spell_base(speller, access->object, &access->offset);
    if (summary->flushed && is_made_by_unseen_call(speller, access)) {
        hand_over(summary, access, base, access->expr);
        return;
    }
    if (may_follow_launch(summary))
        hand_over(summary, access, base, NULL);
    if (!base) {
        summary->lost = summary->lost && summary->lost->is_write ? summary->lost : access;
        return;
    }
    if (is_string(access)) {
        const char *begin = spell_number(speller, access->offset);
        if (begin) {
            add_demand(summary, (Demand){DEMAND_STRING, USE_READ, base, .begin = begin});
            return;
        }
        access->size = poly_unknown(speller->trace->algebra, &type_long);
    }
    add_to_target(summary, base, access);
}

static Demand demand_whole(const Summary *summary, const Target *target, Use use) {
    const char *size = size_text(summary, target->variable, target->base);
    return size ? (Demand){DEMAND_BYTES, use, target->base, "0", .end = size}
                : (Demand){DEMAND_OBJECT, use, .pointer = target->base};
}

/* Beside extents with bounds, one without that has conditions is for a subscript that wraps. That
 * is too rare to link the tracker for, but makes the bounds doubtful. */
typedef struct {
    bool has_bounded, has_unbounded;
} Siblings;

static bool is_wide(Algebra *algebra, const Extent *extent) {
    enum { WIDE_BYTES = 4096 };
    const Poly *size = poly_subtract(algebra, extent->end, extent->begin);
    return poly_is_constant(size) && poly_constant_term(size) > WIDE_BYTES;
}

static void add_extent(Summary *summary, const Target *target, const Extent *extent,
                       Siblings siblings) {
    Speller *speller = &summary->speller;
    const Use use = extent->is_write ? USE_WRITE : USE_READ;
    Demand demand = {DEMAND_BYTES, use, .pointer = target->base};
    if (extent->reach != REACH_ANYWHERE) {
        demand.begin = spell_number(speller, extent->begin);
        demand.end = spell_number(speller, extent->end);
    }
    const bool is_bounded = demand.begin && demand.end;
    const char *condition = spell_conditions(speller, &extent->conditions);
    if (!is_bounded)
        demand = demand_whole(summary, target, use);
    demand.is_wide = !is_bounded || is_wide(speller->trace->algebra, extent);
    demand.condition = condition && *condition ? condition : NULL;
    const bool is_for_wrap =
        extent->reach == REACH_ANYWHERE && siblings.has_bounded && demand.condition;
    summary->needs_sizes |= demand.kind == DEMAND_OBJECT && !is_for_wrap;

    /* A callee that the trace has skipped could read what is not yet written. */
    if (extent->reach == REACH_FILLED && is_bounded && condition && !summary->skips_calls &&
        !siblings.has_unbounded)
        demand.use = USE_OVERWRITE;
    add_demand(summary, demand);
}

static void add_target(Summary *summary, const Target *target) {
    const Extents extents = extents_of(summary->speller.trace, &target->accesses, true);
    summary->speller.written = target->written;
    Siblings siblings[2] = {0};
    VEC_EACH (extent, extents) {
        siblings[extent->is_write].has_bounded |= extent->reach != REACH_ANYWHERE;
        siblings[extent->is_write].has_unbounded |= extent->reach == REACH_ANYWHERE;
    }
    VEC_EACH (extent, extents)
        add_extent(summary, target, extent, siblings[extent->is_write]);
}

static const char *extent_key(Arena *arena, const Demand *demand) {
    return arena_printf(arena, "%d %s\n%s\n%s\n%s", (int)demand->kind, demand->pointer,
                        demand->begin ? demand->begin : "", demand->end ? demand->end : "",
                        demand->condition ? demand->condition : "");
}

/* A write fetches too, so it stands for a read of the same bytes. */
static void join_reads_to_writes(Arena *arena, Demands *demands) {
    Map reads = {0};
    VEC_EACH (demand, *demands)
        if (demand->use == USE_READ)
            map_put_string(arena, &reads, extent_key(arena, demand), demand);
    VEC_EACH (demand, *demands) {
        Demand *read =
            demand->use == USE_READ ? NULL : map_get_string(&reads, extent_key(arena, demand));
        if (read)
            read->use = demand->use = USE_WRITE;
    }
}

/* What is overwritten is fetched only if it is also read. */
static Demands in_order(Arena *arena, const Demands *demands) {
    static const Use order[] = {USE_READ, USE_OVERWRITE, USE_WRITE};
    Demands ordered = {0};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        VEC_EACH (demand, *demands)
            if (demand->use == order[i])
                VEC_PUSH(arena, ordered, *demand);
    return ordered;
}

static Demands demand_for_lost(Summary *summary, const Stmt *code) {
    Placer *placer = summary->speller.placer;
    const Access *lost = summary->lost;
    const char *what = lost->expr ? expr_describe(placer->arena, lost->expr) : lost->object->name;
    const Demand all = {
        DEMAND_ALL, lost->is_write ? USE_WRITE : USE_READ,
        .why = arena_printf(placer->arena, "'%s', whose address is not known beforehand", what),
        .remedy = "move it out of the macro or header, or compute the address first", .code = code};
    if (lost->is_write)
        summary->demands.count = 0;
    Demands demands = {0};
    VEC_PUSH(placer->arena, demands, all);
    VEC_EACH (demand, summary->demands)
        if (demand->use != USE_READ)
            VEC_PUSH(placer->arena, demands, *demand);
    return demands;
}

/* False if the trace is not complete. */
static bool summarize(Summary *summary, Placer *placer, Stmt *stmt) {
    summary->speller = (Speller){placer, .uses = uses_of(placer->arena, NULL, stmt, NULL),
                                 .is_flushed = summary->flushed};
    const TraceRequest request = {
        .stmt = stmt, .entry_of = entry_of, .skip_call = skip_call, .context = summary};
    const Trace *trace = summary->speller.trace =
        trace_accesses(placer->arena, placer->calls, &request);
    if (trace->is_incomplete)
        return false;
    speller_note_writes(&summary->speller);
    /* A call has all its arguments before it writes. */
    for (size_t i = 0, passed = 0; i < trace->accesses.count; i++) {
        const Access *access = trace->accesses.items[i];
        while (passed < i && trace->accesses.items[passed]->expr != access->expr)
            speller_pass(&summary->speller, trace->accesses.items[passed++]);
        add_access(summary, access);
    }
    VEC_EACH (target, summary->targets)
        add_target(summary, *target);
    summary->demands = in_order(placer->arena, &summary->demands);
    join_reads_to_writes(placer->arena, &summary->demands);
    if (summary->lost)
        summary->demands = demand_for_lost(summary, stmt);
    placer->own->residency.needs_allocation_sizes |=
        summary->needs_sizes && !summary->lost &&
        (!summary->flushed || placer->functions.regions.has_any);
    return true;
}

static bool summarize_into(Summary *summary, Placer *placer, Stmt *stmt, Demands *demands) {
    const bool is_complete = summarize(summary, placer, stmt);
    *demands = is_complete
                   ? summary->demands
                   : demand_flush(placer, stmt, "code whose accesses gpupp cannot follow", NULL);
    return is_complete && !summary->lost;
}

bool summarize_accesses(Placer *placer, Stmt *stmt, Demands *demands) {
    return summarize_into(&(Summary){0}, placer, stmt, demands);
}

/* Whether it is certain to touch every byte of its range. */
static bool is_dense(const Trace *trace, Access access) {
    access.is_write = true;
    const Access *only = &access;
    const Extents extents = extents_of(trace, &(AccessVec){&only, 1, 1}, true);
    VEC_EACH (extent, extents)
        if (extent->reach == REACH_FILLED &&
            extent->conditions.count <= scope_conditions(trace, access.scope).count)
            return true;
    return false;
}

bool summarize_loop(Placer *placer, Stmt *loop, Demands *demands) {
    Summary summary = {0};
    if (!summarize_into(&summary, placer, loop, demands))
        return false;
    for (size_t i = 0; placer->functions.regions.has_updates && i < summary.targets.count; i++)
        VEC_EACH (access, summary.targets.items[i]->accesses)
            if (summary.skips_calls || !is_dense(summary.speller.trace, **access))
                return false;
    return true;
}

Demands summarize_listed(Placer *placer, Stmt *stmt) {
    Summary summary = {.flushed = stmt};
    if (!summarize(&summary, placer, stmt))
        VEC_PUSH(placer->arena, summary.handed, demand_for_call(placer, stmt, NULL, USE_WRITE));
    VEC_EACH (demand, summary.demands)
        demand->is_for_listed = true;
    VEC_EACH (demand, summary.handed)
        VEC_PUSH(placer->arena, summary.demands, *demand);
    return summary.demands;
}

typedef struct {
    Placer *placer;
    const Expr *guarded_free;
    const char *why, *remedy;
} Obstacle;

static bool find_in_stmt(Stmt *stmt, void *context) {
    Obstacle *obstacle = context;
    if (stmt->kind == STMT_UNSUPPORTED)
        obstacle->why = stmt->unsupported.what;
    else if (obstacle->placer->follows_all
                 ? openmp_read(stmt->foreign_pragma) &
                       (OPENMP_SIGNALS | OPENMP_REORDERS | OPENMP_USES_MEMORY)
                 : construct_of(&obstacle->placer->functions, stmt) == CONSTRUCT_OPAQUE)
        obstacle->why = "an OpenMP construct";
    else if (stmt->kind == STMT_DIRECTIVE &&
             directive_changes_host_code(stmt->directive.directive->kind))
        obstacle->why = "a directive inside code that gpupp cannot edit";
    return !obstacle->why;
}

static bool find_in_expr(Expr *expr, void *context) {
    Obstacle *obstacle = context;
    if (obstacle->why)
        return false;
    if (expr->kind == EXPR_UNSUPPORTED) {
        obstacle->why = expr->unsupported.what;
    } else if (expr_is_load(expr) && lvalue_synchronises(expr)) {
        obstacle->why = "a volatile or atomic access";
    } else if (expr->kind == EXPR_CALL && expr != obstacle->guarded_free) {
        const Call call = call_read(&obstacle->placer->functions, expr);
        obstacle->why = call.why;
        obstacle->remedy = call.remedy;
        if (call.library.freed || call.library.reallocated || call.library.stream ||
            call.library.format) {
            obstacle->why = arena_printf(obstacle->placer->arena, "a call to '%s' in a macro",
                                         expr->call.function->name);
            obstacle->remedy = "write the call out";
        }
    }
    return !obstacle->why;
}

/* The variable, if the code begins with `free(variable)`, as macros for that do. */
static const Symbol *freed_first(const Placer *placer, const Stmt *stmt, const Expr **call) {
    while (stmt_is_do_once(stmt) || (stmt->kind == STMT_BLOCK && stmt->block.count > 0))
        stmt = stmt->kind == STMT_DO ? stmt->loop.body : stmt->block.items[0];
    if (stmt->kind != STMT_EXPRESSION || stmt->expression->kind != EXPR_CALL)
        return NULL;
    const Expr *pointer = call_read(&placer->functions, stmt->expression).library.freed;
    while (pointer && pointer->kind == EXPR_CONVERT && pointer->type->kind == TYPE_POINTER)
        pointer = pointer->convert.operand;
    if (!pointer || pointer->kind != EXPR_SYMBOL || pointer->type->kind != TYPE_POINTER)
        return NULL;
    *call = stmt->expression;
    return pointer->symbol;
}

Demands summarize_all(Placer *placer, Stmt *stmt) {
    Obstacle obstacle = {.placer = placer};
    const Symbol *freed = freed_first(placer, stmt, &obstacle.guarded_free);
    walk_stmt(&(Walker){find_in_stmt, find_in_expr, &obstacle}, stmt);
    if (obstacle.why)
        return demand_flush(placer, stmt, obstacle.why, obstacle.remedy);
    Demands demands;
    summarize_accesses(placer, stmt, &demands);
    if (freed)
        VEC_PUSH(placer->arena, demands, (Demand){DEMAND_FREE, .pointer = freed->name});
    return demands;
}

Demands summarize_team(Placer *placer, Stmt *stmt) {
    Obstacle obstacle = {.placer = placer};
    Summary summary = {0};
    Demands demands = {0};
    placer->follows_all = true;
    walk_stmt(&(Walker){find_in_stmt, find_in_expr, &obstacle}, stmt);
    const bool is_known = !obstacle.why && openmp_read(stmt->foreign_pragma) & OPENMP_STARTS_TEAM &&
                          !placer->functions.regions.has_any && !placer_unsettles(placer, stmt) &&
                          summarize_into(&summary, placer, stmt, &demands) && !summary.skips_calls;
    placer->follows_all = false;
    return is_known ? demands : demand_flush(placer, stmt, "an OpenMP construct", NULL);
}
