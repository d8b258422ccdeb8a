#include "facts/calls.h"

#include "base/map.h"
#include "facts/own_effects.h"

#include <stdlib.h>

/* Listing more globals for every function of a long chain would take quadratic memory. */
enum { MOST_LISTED_GLOBALS = 32, WEIGHT_LIMIT = 1 << 30 };

/* Functions are ranked as they are finished, callees first. So those that one of them leads to
 * make few runs of ranks: in a tree of calls, one. */
typedef struct {
    size_t first, last;
} Ranks;

typedef VEC(Ranks) RanksVec;

/* A function in the search for cycles of calls, which is Tarjan's. */
typedef struct {
    const Function *function;
    Effects effects; /* its own, until it is done */
    size_t number, lowest_reached, next_call;
    bool is_done;
    size_t rank;
    RanksVec reach; /* rising, and apart */
} Node;

typedef VEC(Node *) NodeVec;

struct Calls {
    Arena *arena;
    Dialect dialect;
    Map nodes;
    Map namers; /* from a global to a NodeVec, by rising rank */
    size_t next_rank;
};

Calls *calls_new(Arena *arena, Dialect dialect) {
    Calls *calls = ARENA_NEW(arena, Calls);
    calls->arena = arena;
    calls->dialect = dialect;
    return calls;
}

Dialect calls_dialect(const Calls *calls) { return calls->dialect; }

static void list_globals(Arena *arena, Effects *effects, const SymbolVec *globals) {
    for (size_t i = 0; i < globals->count && !effects->has_many_globals; i++) {
        bool is_listed = false;
        VEC_EACH (listed, effects->globals)
            is_listed |= *listed == globals->items[i];
        if (!is_listed)
            VEC_PUSH(arena, effects->globals, globals->items[i]);
        effects->has_many_globals = effects->globals.count > MOST_LISTED_GLOBALS;
    }
    if (effects->has_many_globals)
        effects->globals = (SymbolVec){0};
}

static void absorb(Arena *arena, Effects *effects, const Effects *other) {
    effects->has_many_globals |= other->has_many_globals;
    list_globals(arena, effects, &other->own_globals);
    list_globals(arena, effects, &other->globals);
    effects->reads_memory |= other->reads_memory;
    effects->writes_memory |= other->writes_memory;
    effects->prints |= other->prints;
    effects->stops |= other->stops;
    effects->recurses |= other->recurses;
    effects->uses_thread_id |= other->uses_thread_id;
    effects->rounds |= other->rounds;
    effects->uses_watch |= other->uses_watch;
    effects->uses_bounds |= other->uses_bounds;
    effects->uses_team |= other->uses_team;
    effects->uses_order |= other->uses_order;
    effects->has_loop |= other->has_loop;
    effects->launches |= other->launches;
    effects->has_gpu_loop |= other->has_gpu_loop;
    effects->uses_atomics |= other->uses_atomics;
    effects->captures_atomically |= other->captures_atomically;
    effects->rejects_nan |= other->rejects_nan;
    effects->weight += other->weight;
    if (effects->weight > WEIGHT_LIMIT)
        effects->weight = WEIGHT_LIMIT;
}

static int compare_ranks(const void *left, const void *right) {
    const Ranks *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

static void join_ranks(RanksVec *runs) {
    qsort(runs->items, runs->count, sizeof(Ranks), compare_ranks);
    Ranks *kept = runs->items;
    VEC_EACH (run, *runs) {
        if (run->first > kept->last + 1)
            *++kept = *run;
        else if (run->last > kept->last)
            kept->last = run->last;
    }
    runs->count = (size_t)(kept - runs->items) + 1;
}

static void finish_node(Calls *calls, Node *node, Effects effects, RanksVec reach) {
    effects.calls = node->effects.calls;
    effects.own_globals = node->effects.own_globals;
    *node = (Node){node->function, effects, .is_done = true, .rank = calls->next_rank++,
                   .reach = reach};
    VEC_EACH (global, effects.own_globals) {
        NodeVec *namers = map_entry(calls->arena, &calls->namers, *global, sizeof *namers);
        VEC_PUSH(calls->arena, *namers, node);
    }
}

/* The functions from `first` up call each other, so they have the same effects. */
static void finish_cycle(Calls *calls, NodeVec *open, const Node *first) {
    size_t start = open->count - 1;
    while (open->items[start] != first)
        start--;
    Effects all = {0};
    RanksVec reach = {0};
    VEC_PUSH(calls->arena, reach,
             (Ranks){calls->next_rank, calls->next_rank + open->count - start - 1});
    for (size_t i = start; i < open->count; i++) {
        absorb(calls->arena, &all, &open->items[i]->effects);
        VEC_EACH (call, open->items[i]->effects.calls) {
            const Node *callee = map_get(&calls->nodes, (*call)->call.function);
            all.recurses |= !callee->is_done;
            if (callee->is_done)
                absorb(calls->arena, &all, &callee->effects);
            VEC_EACH (run, callee->reach)
                VEC_PUSH(calls->arena, reach, *run);
        }
    }
    join_ranks(&reach);
    for (size_t i = start; i < open->count; i++)
        finish_node(calls, open->items[i], all, reach);
    open->count = start;
}

static Node *open_node(Calls *calls, const Function *function, NodeVec *path, NodeVec *open) {
    Node *node = ARENA_NEW(calls->arena, Node);
    node->function = function;
    node->effects = own_effects(calls->arena, function->body, NULL, &(bool){false});
    node->number = node->lowest_reached = calls->nodes.count;
    map_put(calls->arena, &calls->nodes, function, node);
    VEC_PUSH(calls->arena, *path, node);
    VEC_PUSH(calls->arena, *open, node);
    return node;
}

/* No recursion here: nothing limits the length of a chain of calls. */
static const Node *node_of(Calls *calls, const Function *function) {
    const Node *root = map_get(&calls->nodes, function);
    NodeVec path = {0};
    NodeVec open = {0};
    if (!root)
        root = open_node(calls, function, &path, &open);
    while (path.count > 0) {
        Node *node = path.items[path.count - 1];
        if (node->next_call == node->effects.calls.count) {
            path.count--;
            if (node->lowest_reached == node->number)
                finish_cycle(calls, &open, node);
            continue;
        }
        const Function *next = node->effects.calls.items[node->next_call]->call.function;
        const Node *callee = map_get(&calls->nodes, next);
        if (!callee) {
            open_node(calls, next, &path, &open);
            continue;
        }
        if (!callee->is_done && callee->lowest_reached < node->lowest_reached)
            node->lowest_reached = callee->lowest_reached;
        node->next_call++;
    }
    return root;
}

const Effects *function_effects(Calls *calls, const Function *function) {
    return &node_of(calls, function)->effects;
}

static Effects whole_effects(Calls *calls, Stmt *stmt, Expr *expr, bool *assigns) {
    Effects effects = own_effects(calls->arena, stmt, expr, assigns);
    list_globals(calls->arena, &effects, &effects.own_globals);
    VEC_EACH (call, effects.calls)
        absorb(calls->arena, &effects, function_effects(calls, (*call)->call.function));
    return effects;
}

Effects stmt_effects(Calls *calls, Stmt *stmt) {
    return whole_effects(calls, stmt, NULL, &(bool){false});
}

Effects expr_effects(Calls *calls, Expr *expr) {
    return whole_effects(calls, NULL, expr, &(bool){false});
}

static bool leaves_no_trace(Calls *calls, Expr *expr, bool may_stop) {
    bool assigns = false;
    const Effects effects = whole_effects(calls, NULL, expr, &assigns);
    return !assigns && !effects.writes_memory && !effects.prints && (may_stop || !effects.stops);
}

bool expr_is_pure(Calls *calls, Expr *expr) { return leaves_no_trace(calls, expr, false); }

bool expr_is_repeatable(Calls *calls, Expr *expr) { return leaves_no_trace(calls, expr, true); }

static bool may_pass_as(const Type *given, const Type *wanted) {
    if (given->kind != TYPE_POINTER || wanted->kind != TYPE_POINTER)
        return type_same(given, wanted);
    return given->target->kind == TYPE_VOID || wanted->target->kind == TYPE_VOID ||
           may_pass_as(given->target, wanted->target);
}

bool call_may_lead_to(const Expr *call, const Function *function) {
    bool fits = !function->is_variadic &&
                function->parameters.count == call->call.arguments.count &&
                may_pass_as(function->result, call->type);
    for (size_t i = 0; fits && i < function->parameters.count; i++)
        fits =
            may_pass_as(call->call.arguments.items[i]->type, function->parameters.items[i]->type);
    return fits;
}

ReachedVec functions_reached(Calls *calls, const ExprVec *first, FunctionTest *admits,
                             void *context) {
    ReachedVec all = {0};
    Map seen = {0};
    for (size_t i = 0; i <= all.count; i++) {
        const Reached *caller = i ? all.items[i - 1] : NULL;
        const ExprVec made = caller ? function_effects(calls, caller->function)->calls : *first;
        VEC_EACH (call, made) {
            Function *function = (*call)->call.function;
            if (!map_add(calls->arena, &seen, function) || (admits && !admits(function, context)))
                continue;
            Reached *reached = ARENA_NEW(calls->arena, Reached);
            *reached = (Reached){function, *call, caller};
            VEC_PUSH(calls->arena, all, reached);
        }
    }
    return all;
}

SymbolVec effects_globals(Calls *calls, const Effects *effects) {
    if (!effects->has_many_globals)
        return effects->globals;
    const ReachedVec reached = functions_reached(calls, &effects->calls, NULL, NULL);
    SymbolVec globals = {0};
    Map listed = {0};
    for (size_t i = 0; i <= reached.count; i++) {
        const Effects *part = i ? function_effects(calls, reached.items[i - 1]->function) : effects;
        VEC_EACH (global, part->own_globals)
            if (map_add(calls->arena, &listed, *global))
                VEC_PUSH(calls->arena, globals, *global);
    }
    return globals;
}

bool function_leads_to(Calls *calls, const Function *from, const Function *to) {
    const size_t rank = node_of(calls, to)->rank;
    const Node *node = node_of(calls, from);
    VEC_EACH (run, node->reach)
        if (run->first <= rank && rank <= run->last)
            return true;
    return false;
}

static size_t count_ranked_below(const NodeVec *nodes, size_t rank) {
    size_t low = 0, high = nodes->count;
    while (low < high) {
        const size_t middle = low + ((high - low) / 2);
        if (nodes->items[middle]->rank < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Without `found`, it stops at the first. */
static bool find_namers(Calls *calls, const Function *from, const Symbol *global,
                        FunctionVec *found) {
    const Node *node = node_of(calls, from);
    const NodeVec *namers = map_get(&calls->namers, global);
    for (size_t k = 0; namers && k < node->reach.count; k++) {
        const Ranks run = node->reach.items[k];
        for (size_t i = count_ranked_below(namers, run.first);
             i < namers->count && namers->items[i]->rank <= run.last; i++) {
            if (!found)
                return true;
            VEC_PUSH(calls->arena, *found, (Function *)namers->items[i]->function);
        }
    }
    return found && found->count > 0;
}

FunctionVec functions_naming(Calls *calls, const Function *from, const Symbol *global) {
    FunctionVec found = {0};
    find_namers(calls, from, global, &found);
    return found;
}

bool function_names(Calls *calls, const Function *from, const Symbol *global) {
    return find_namers(calls, from, global, NULL);
}

void walk_with_callees(Calls *calls, const Walker *walker, Stmt *code) {
    const Effects effects = stmt_effects(calls, code);
    const ReachedVec callees = functions_reached(calls, &effects.calls, NULL, NULL);
    walk_stmt(walker, code);
    VEC_EACH (callee, callees)
        walk_stmt(walker, (*callee)->function->body);
}
