#include "facts/flow/liveness.h"

#include "facts/exits.h"
#include "ir/expr.h"
#include "ir/walk.h"

#include <string.h>

typedef struct {
    const Function *caller;
    const Event *call;
} CallSite;

typedef VEC(CallSite) CallSiteVec;

struct Liveness {
    Arena *arena;
    Calls *calls;
    Flow *flow;
    const Unit *unit;
    /* The rest serves variables with static storage, and is filled in for the first of them. */
    bool is_surveyed;
    bool is_whole_program; /* the unit has `main`, and calls only what is visible or the system's */
    bool has_cleanups;     /* any function of one parameter may then be called unseen */
    FunctionVec entries;   /* the functions that can be called from outside */
    Map namers;            /* a variable to the FunctionVec whose own text names it */
    Map aliases;           /* a variable to its Aliases */
    Map call_sites;        /* by callee */

    Map outliving;     /* a variable to a bool */
    Map outside_reads; /* a variable to its LaterUse */
};

Liveness *liveness_new(Arena *arena, Calls *calls, Flow *flow, const Unit *unit) {
    Liveness *liveness = ARENA_NEW(arena, Liveness);
    *liveness = (Liveness){.arena = arena, .calls = calls, .flow = flow, .unit = unit};
    return liveness;
}

static bool is_main(const Function *function) { return strcmp(function->name, "main") == 0; }

static bool look_for_unseen_function(Expr *expr, void *context) {
    Liveness *liveness = context;
    const Function *named = expr->kind == EXPR_CALL       ? expr->call.function
                            : expr->kind == EXPR_FUNCTION ? expr->function
                                                          : NULL;
    if (named && !named->is_library && (!named->body || named->unit != liveness->unit->file))
        liveness->is_whole_program = false;
    return true;
}

static bool look_for_cleanup(Stmt *stmt, void *context) {
    Liveness *liveness = context;
    liveness->has_cleanups |= stmt->kind == STMT_DECLARE && stmt->declare.symbol->has_cleanup;
    return true;
}

static void survey_function(Liveness *liveness, Function *function) {
    Arena *arena = liveness->arena;
    VEC_EACH (call, function_graph(liveness->flow, function)->calls) {
        CallSiteVec *sites =
            map_entry(arena, &liveness->call_sites, (*call)->callee, sizeof *sites);
        VEC_PUSH(arena, *sites, (CallSite){function, *call});
    }
    VEC_EACH (global, function_graph(liveness->flow, function)->globals) {
        FunctionVec *namers = map_entry(arena, &liveness->namers, *global, sizeof *namers);
        VEC_PUSH(arena, *namers, function);
    }
    bool is_exported = !function->is_static && !liveness->is_whole_program && !is_main(function);
    if (is_exported || function->is_address_taken ||
        (liveness->has_cleanups && function->parameters.count == 1))
        VEC_PUSH(arena, liveness->entries, function);
}

static bool is_elsewhere(const Function *function, void *own) { return !map_get(own, function); }

static void survey(Liveness *liveness) {
    Arena *arena = liveness->arena;
    FunctionVec functions = {0};
    ExprVec calls = {0};
    Map own = {0};
    liveness->is_surveyed = true;
    VEC_EACH (function, liveness->unit->functions) {
        liveness->is_whole_program |= is_main(*function);
        map_add(arena, &own, *function);
        VEC_PUSH(arena, functions, *function);
        VEC_EACH (call, function_effects(liveness->calls, *function)->calls)
            VEC_PUSH(arena, calls, *call);
    }
    const ReachedVec others = functions_reached(liveness->calls, &calls, is_elsewhere, &own);
    VEC_EACH (other, others)
        VEC_PUSH(arena, functions, (*other)->function);
    VEC_EACH (function, functions)
        walk_stmt(&(Walker){look_for_cleanup, look_for_unseen_function, liveness},
                  (*function)->body);
    VEC_EACH (function, functions)
        survey_function(liveness, *function);
}

static const FunctionVec *namers_of(Liveness *liveness, const Symbol *variable) {
    return map_entry(liveness->arena, &liveness->namers, variable, sizeof(FunctionVec));
}

static void *live_at(Liveness *liveness, const Function *function, const Block *block,
                     Symbol *variable, bool to_exit) {
    Graph *graph = function_graph(liveness->flow, function);
    return map_get(live_blocks(liveness->flow, graph, variable, to_exit), block);
}

/* Whether any function reads a value that it has not assigned since it began or last made a call.
 * If none does, there is no need to search the callers. */
static bool outlives_calls(Liveness *liveness, Symbol *variable) {
    bool *outlives = map_get(&liveness->outliving, variable);
    if (outlives)
        return *outlives;
    outlives = map_entry(liveness->arena, &liveness->outliving, variable, sizeof *outlives);
    VEC_EACH (namer, *namers_of(liveness, variable)) {
        Graph *graph = function_graph(liveness->flow, *namer);
        *outlives |=
            usage_exposed(usage_of(liveness->flow, graph, variable_subject(variable))) != NULL;
        VEC_EACH (call, graph->calls)
            *outlives |= live_at(liveness, *namer, (*call)->after, variable, false) != NULL;
    }
    return *outlives;
}

static LaterUse find_outside_read(Liveness *liveness, Symbol *variable) {
    if (variable->is_address_taken)
        return (LaterUse){LATER_POINTER, NULL};
    if (variable->storage == STORAGE_EXTERNAL ? !liveness->is_whole_program
                                              : variable->unit != liveness->unit->file)
        return (LaterUse){LATER_ELSEWHERE, NULL};
    const size_t entries = outlives_calls(liveness, variable) ? liveness->entries.count : 0;
    for (size_t i = 0; i < entries; i++) {
        if (!function_names(liveness->calls, liveness->entries.items[i], variable))
            continue;
        Graph *graph = function_graph(liveness->flow, liveness->entries.items[i]);
        const Event *read =
            usage_exposed(usage_of(liveness->flow, graph, variable_subject(variable)));
        if (read)
            return (LaterUse){LATER_READ, read};
    }
    return (LaterUse){variable->storage == STORAGE_EXTERNAL ? LATER_UNLIKELY : LATER_NEVER, NULL};
}

static LaterUse outside_read(Liveness *liveness, Symbol *variable) {
    LaterUse *use = map_get(&liveness->outside_reads, variable);
    if (!use) {
        use = map_entry(liveness->arena, &liveness->outside_reads, variable, sizeof *use);
        *use = find_outside_read(liveness, variable);
    }
    return *use;
}

static const Event *read_after_return(Liveness *liveness, const Function *function,
                                      Symbol *variable) {
    VEC(const Function *) returning = {0};
    Map seen = {0};
    VEC_PUSH(liveness->arena, returning, function);
    for (size_t i = 0; i < returning.count; i++) {
        const CallSiteVec *sites = map_get(&liveness->call_sites, returning.items[i]);
        for (size_t k = 0; sites && k < sites->count; k++) {
            const CallSite *site = &sites->items[k];
            const Event *read = live_at(liveness, site->caller, site->call->after, variable, false);
            if (read)
                return read;
            if (live_at(liveness, site->caller, site->call->after, variable, true) &&
                map_add(liveness->arena, &seen, site->caller))
                VEC_PUSH(liveness->arena, returning, site->caller);
        }
    }
    return NULL;
}

/* `after` is NULL if the value is replaced before it could be read by name. */
static LaterUse use_from(Liveness *liveness, const Function *function, const Block *after,
                         Symbol *variable) {
    Graph *graph = function_graph(liveness->flow, function);
    const Event *read = live_at(liveness, function, after, variable, false);
    if (read)
        return (LaterUse){LATER_READ, read};
    const Event *escape = usage_of(liveness->flow, graph, variable_subject(variable))->escape;
    if (escape || variable->has_cleanup)
        return (LaterUse){LATER_POINTER, escape};
    if (variable->type->is_volatile) /* as after a longjmp */
        return (LaterUse){LATER_ELSEWHERE, NULL};
    if (!symbol_is_static(variable))
        return (LaterUse){variable->is_address_taken ? LATER_UNLIKELY : LATER_NEVER, NULL};
    if (!liveness->is_surveyed)
        survey(liveness);
    if (live_at(liveness, function, after, variable, true) && outlives_calls(liveness, variable))
        read = read_after_return(liveness, function, variable);
    return read ? (LaterUse){LATER_READ, read} : outside_read(liveness, variable);
}

LaterUse later_use(Liveness *liveness, const Function *function, const Stmt *directive,
                   Symbol *variable) {
    const Graph *graph = function_graph(liveness->flow, function);
    return use_from(liveness, function, map_get(&graph->directive_exits, directive), variable);
}

typedef struct {
    const Stmt *launch;
    const Symbol *variable;
    bool is_found;
} Mentions;

static bool is_outside(Stmt *stmt, void *mentions) {
    return stmt != ((Mentions *)mentions)->launch;
}

static bool find_mention(Expr *expr, void *context) {
    Mentions *mentions = context;
    mentions->is_found |= expr->kind == EXPR_SYMBOL && expr->symbol == mentions->variable;
    return !mentions->is_found;
}

LaterUse use_after_launch(Liveness *liveness, const Nest *launch, Symbol *variable) {
    const LaterUse unknown = {LATER_ELSEWHERE, NULL};
    const Stmt *origin = nest_as_written(launch);
    if (launch->idioms && nest_declares_as_written(liveness->arena, launch, variable))
        return (LaterUse){LATER_NEVER, NULL};
    if (variable->is_lasting || launch->function->differs_on_host)
        return unknown;
    Mentions mentions = {origin, variable, false};
    const StmtVec exits =
        launch->idioms ? exits_of(liveness->arena, origin->directive.body) : (StmtVec){0};
    VEC_EACH (jump, exits) {
        if ((*jump)->kind != STMT_BREAK &&
            (symbol_is_static(variable) || variable->is_address_taken))
            return unknown;
        if ((*jump)->kind == STMT_GOTO)
            walk_stmt(&(Walker){is_outside, find_mention, &mentions}, launch->function->body);
    }
    return mentions.is_found ? unknown : later_use(liveness, launch->function, origin, variable);
}

LaterUse later_use_within(Liveness *liveness, const Function *function, const Stmt *launch,
                          Graph *copy, const Stmt *inner, Symbol *variable) {
    const Block *after = map_get(&copy->directive_exits, inner);
    const Event *read = map_get(live_blocks(liveness->flow, copy, variable, false), after);
    if (read)
        return (LaterUse){LATER_READ, read};
    if (map_get(live_blocks(liveness->flow, copy, variable, true), after))
        return later_use(liveness, function, launch, variable);
    return use_from(liveness, function, NULL, variable);
}

Aliases aliases_of(Liveness *liveness, const Function *function, Symbol *variable) {
    if (!symbol_is_static(variable)) {
        const Usage *usage = usage_of(liveness->flow, function_graph(liveness->flow, function),
                                      variable_subject(variable));
        return (Aliases){usage->holders, usage->is_captured};
    }
    if (!liveness->is_surveyed)
        survey(liveness);
    Aliases *aliases = map_get(&liveness->aliases, variable);
    if (!aliases) {
        aliases = map_entry(liveness->arena, &liveness->aliases, variable, sizeof *aliases);
        *aliases = aliases_in(liveness->flow, namers_of(liveness, variable), variable);
    }
    return *aliases;
}
