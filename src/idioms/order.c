/* Draws an edge for each dependence between two units, and puts each unit in the latest phase that
 * those allow. Units that depend on each other both ways share a phase, which leaves them to the
 * analysis of dependence. */
#include "idioms/splitter.h"

#include <string.h>

enum { MOST_UNITS = 200, MOST_PHASES = 8, LARGEST_HELD = 64 };

bool type_can_be_held(const Type *type) {
    return type->kind != TYPE_ARRAY && type->size > 0 && type->size <= LARGEST_HELD &&
           !type->is_volatile;
}

bool can_be_held(const Splitter *splitter, const Symbol *symbol) {
    const Variable *variable = nest_variable(splitter->rewriter.nest, symbol);
    VEC_EACH (unit, splitter->rewriter.body->block)
        if ((*unit)->kind == STMT_DECLARE && (*unit)->declare.symbol == symbol &&
            (*unit)->declare.initializer && (*unit)->declare.initializer->kind == EXPR_INITIALIZER)
            return false;
    return type_can_be_held(symbol->type) && (!variable || variable->role == ROLE_TEMPORARY);
}

typedef struct {
    Splitter *splitter;
    size_t count;
    signed char *delays; /* by the two units; -1 for no edge */
} Order;

static void add_edge(const Order *order, size_t from, size_t to, int delay) {
    signed char *known = &order->delays[from * order->count + to];
    *known = (signed char)(delay > *known ? delay : *known);
}

static bool is_threads_own(const Splitter *splitter, const Symbol *symbol) {
    const Variable *variable = nest_variable(splitter->rewriter.nest, symbol);
    return variable ? variable->role != ROLE_MEMORY && variable->role != ROLE_VALUE
                    : !symbol_is_static(symbol);
}

static bool is_private(const Splitter *splitter, const Symbol *symbol) {
    const Variable *variable = nest_variable(splitter->rewriter.nest, symbol);
    return variable && (variable->role == ROLE_PRIVATE || variable->role == ROLE_PRIVATE_SECTION);
}

static void add_variable_edges(const Order *order) {
    const Splitter *splitter = order->splitter;
    const Rewriter *rewriter = &splitter->rewriter;
    Stmt *const *units = rewriter->body->block.items;
    Uses *uses = arena_alloc(rewriter->arena, order->count * sizeof *uses);
    Effects *effects = arena_alloc(rewriter->arena, order->count * sizeof *effects);
    for (size_t to = 0; to < order->count; to++) {
        uses[to] = uses_of_part(splitter, units[to], NULL, NULL);
        effects[to] = stmt_effects(rewriter->calls, units[to]);
        for (size_t from = 0; from < to; from++) {
            if (effects[from].stops ||
                (effects[from].prints && (effects[to].prints || effects[to].stops)))
                add_edge(order, from, to, 0);
            VEC_EACH (item, uses[to].symbols) {
                const Symbol *symbol = *item;
                const bool is_set = uses_has(&uses[from], symbol, ASSIGNED | DECLARED) ||
                                    uses_has(&uses[to], symbol, ASSIGNED) ||
                                    is_private(splitter, symbol);
                if (!is_set || !uses_has(&uses[from], symbol, MENTIONED) ||
                    !is_threads_own(splitter, symbol))
                    continue;
                add_edge(order, from, to, 0);
                if (!can_be_held(splitter, symbol) && !nest_reduction(rewriter->nest, symbol))
                    add_edge(order, to, from, 0);
            }
        }
    }
}

static bool is_shared(const Splitter *splitter, const Access *access) {
    const Object *object = access->object;
    return access->time && !access->is_merger && object->kind != OBJECT_VARIABLE &&
           !(object->symbol && (is_private(splitter, object->symbol) ||
                                nest_reduction(splitter->rewriter.nest, object->symbol)));
}

static void add_memory_edge(const Order *order, const Access *first, const Access *second) {
    Splitter *splitter = order->splitter;
    Idioms *idioms = splitter->rewriter.idioms;
    const size_t a = unit_of(first) - 1, b = unit_of(second) - 1;
    const bool forward =
        reaches_forward(splitter, first, second, idioms->expects_old_values && !first->is_write);
    const bool backward =
        reaches_forward(splitter, second, first, idioms->expects_old_values && !second->is_write);
    if (forward || may_meet_within(splitter, first, second))
        add_edge(order, a, b, forward && !backward);
    if (backward)
        add_edge(order, b, a, !forward);
    if (backward && !splitter->source) {
        splitter->source = second;
        splitter->sink = first;
    }
    idioms->orders_memory |= forward != backward;
    const Object *root = first->object;
    while (root->kind == OBJECT_LINK)
        root = root->parent;
    if (root->symbol)
        map_add(splitter->rewriter.arena, &idioms->passed_round, root->symbol);
}

typedef void PairAction(const Order *order, const Access *first, const Access *second);

/* Those of different units, of which at least one is a write, in the order of the units. */
static void for_each_pair(const Order *order, bool of_one_object, PairAction *act) {
    VEC_EACH (first, order->splitter->trace->accesses)
        VEC_EACH (second, order->splitter->trace->accesses)
            if (unit_of(*first) < unit_of(*second) && ((*first)->is_write || (*second)->is_write) &&
                ((*first)->object == (*second)->object) == of_one_object &&
                is_shared(order->splitter, *first) && is_shared(order->splitter, *second))
                act(order, *first, *second);
}

static void note_inversion(const Order *order, const Access *first, const Access *second) {
    const Rewriter *rewriter = &order->splitter->rewriter;
    Stmt *const *units = rewriter->body->block.items;
    rewriter->idioms->needs_arrays_apart |=
        units[unit_of(first) - 1]->phase > units[unit_of(second) - 1]->phase;
}

/* The longest way from each unit to the end, in delays. Returns the longest of all. */
static unsigned measure_leads(const Order *order, unsigned *leads) {
    unsigned longest = 0;
    for (bool has_grown = true; has_grown && longest < MOST_PHASES;) {
        has_grown = false;
        for (size_t from = order->count; from-- > 0;)
            for (size_t to = 0; to < order->count; to++) {
                const int delay = (int)order->delays[from * order->count + to];
                if (delay < 0 || leads[from] >= leads[to] + (unsigned)delay)
                    continue;
                leads[from] = leads[to] + (unsigned)delay;
                longest = leads[from] > longest ? leads[from] : longest;
                has_grown = true;
            }
    }
    return longest;
}

unsigned order_units(Splitter *splitter) {
    const Rewriter *rewriter = &splitter->rewriter;
    const StmtVec *units = &rewriter->body->block;
    VEC_EACH (access, splitter->trace->accesses)
        if ((*access)->is_detached && (*access)->object->is_written &&
            (*access)->object->kind != OBJECT_VARIABLE)
            return 0;
    if (units->count > MOST_UNITS)
        return 0;
    const Order order = {splitter, units->count,
                         arena_alloc(rewriter->arena, units->count * units->count + 1)};
    memset(order.delays, -1, units->count * units->count);
    VEC_EACH (edge, splitter->edges)
        add_edge(&order, edge->from->phase - 1, edge->to->phase - 1, (int)edge->delay);
    add_variable_edges(&order);
    for_each_pair(&order, true, add_memory_edge);
    unsigned *leads = arena_alloc(rewriter->arena, (units->count + 1) * sizeof *leads);
    const unsigned phases = measure_leads(&order, leads) + 1;
    if (phases > MOST_PHASES)
        return 0;
    for (size_t i = 0; i < units->count; i++)
        units->items[i]->phase = phases - leads[i];
    for_each_pair(&order, false, note_inversion);
    return phases;
}
