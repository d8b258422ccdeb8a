#include "facts/flow/usage.h"

#include "facts/flow/search.h"
#include "ir/expr.h"

/* Past these, a callee is known only by the kinds of access that it makes. */
enum { DEEPEST_CALL = 64, MOST_PIECES = 256, MOST_NAMERS = 16 };

struct Flow {
    Arena *arena;
    Calls *calls;
    Map graphs;  /* by function */
    Map answers; /* by graph */
    int depth;
};

typedef struct {
    Map usages[2];       /* by Subject.is_pointee, then by symbol */
    Map live[2];         /* by `to_exit`, then by symbol */
    Map calls_using;     /* a variable with static storage to an EventVec */
    EventVec wide_calls; /* to functions with too many globals to list; not among those */
} Answers;

static const Usage in_progress;

Flow *flow_new(Arena *arena, Calls *calls) {
    Flow *flow = ARENA_NEW(arena, Flow);
    *flow = (Flow){.arena = arena, .calls = calls};
    return flow;
}

Graph *function_graph(Flow *flow, const Function *function) {
    Graph *graph = map_get(&flow->graphs, function);
    if (!graph) {
        graph = graph_of_stmt(flow->arena, function->body);
        map_put(flow->arena, &flow->graphs, function, graph);
    }
    return graph;
}

static Answers *answers_about(Flow *flow, const Graph *graph) {
    Answers *answers = map_get(&flow->answers, graph);
    if (answers)
        return answers;
    answers = ARENA_NEW(flow->arena, Answers);
    map_put(flow->arena, &flow->answers, graph, answers);
    VEC_EACH (call, graph->calls) {
        const Effects *effects = function_effects(flow->calls, (*call)->callee);
        if (effects->has_many_globals)
            VEC_PUSH(flow->arena, answers->wide_calls, *call);
        VEC_EACH (global, effects->globals)
            event_map_add(flow->arena, &answers->calls_using, *global, *call);
    }
    return answers;
}

static EventVec calls_using(Flow *flow, const Graph *graph, const Symbol *symbol) {
    const Answers *answers = answers_about(flow, graph);
    const EventVec *listed = map_get(&answers->calls_using, symbol);
    EventVec calls =
        listed ? (EventVec){listed->items, listed->count, listed->count} : (EventVec){0};
    if (symbol_is_static(symbol))
        VEC_EACH (call, answers->wide_calls)
            if (function_names(flow->calls, (*call)->callee, symbol))
                VEC_PUSH(flow->arena, calls, *call);
    return calls;
}

/* Of two writes, the one that says most about a scalar: outside any array, then exact. */
static const Event *plainer(const Event *known, const Event *other) {
    if (!known)
        return other;
    const Location *a = &known->location;
    const Location *b = &other->location;
    if (a->is_in_array != b->is_in_array)
        return a->is_in_array ? other : known;
    return b->is_exact && !a->is_exact ? other : known;
}

static void note_access(Piece *piece, const Event *access) {
    if (access->kind == EVENT_READ && !piece->read)
        piece->read = access;
    if (access->kind == EVENT_ATOMIC && !piece->atomic)
        piece->atomic = access;
    if (access->kind == EVENT_WRITE || access->kind == EVENT_ASSIGN)
        piece->write = plainer(piece->write, access);
}

/* An address followed wherever it goes, in no order. */
typedef struct {
    Graph *graph;
    Subject subject;
    bool is_among_namers;
} Lead;

typedef struct {
    Flow *flow;
    const Graph *home;
    VEC(Lead) leads;
    Map seen[2]; /* by Subject.is_pointee, then by graph, then by symbol */
    Piece accesses;
    SymbolVec holders; /* those that the home graph can name */
    bool is_captured;
} Trail;

static void add_lead(Trail *trail, Lead lead) {
    Arena *arena = trail->flow->arena;
    Map *seen = map_entry(arena, &trail->seen[lead.subject.is_pointee], lead.graph, sizeof *seen);
    if (map_add(arena, seen, lead.subject.symbol))
        VEC_PUSH(arena, trail->leads, lead);
}

static void follow_escape(Trail *trail, Graph *graph, const Event *escape) {
    Symbol *holder = escape->holder;
    if (holder && (graph == trail->home || symbol_is_static(holder)))
        VEC_PUSH(trail->flow->arena, trail->holders, holder);
    if (holder && holder->type->kind == TYPE_POINTER && !symbol_is_static(holder) &&
        !holder->is_address_taken) {
        add_lead(trail, (Lead){graph, pointee_subject(holder), false});
        return;
    }
    trail->is_captured = true;
    if (!trail->accesses.read)
        trail->accesses.read = escape;
    if (!escape->is_read_only)
        trail->accesses.write = plainer(trail->accesses.write, escape);
}

static void follow_leads(Trail *trail) {
    Flow *flow = trail->flow;
    for (size_t i = 0; i < trail->leads.count; i++) {
        const Lead lead = trail->leads.items[i];
        const EventVec events = graph_events(lead.graph, lead.subject);
        VEC_EACH (item, events) {
            const Event *event = *item;
            if (event->kind == EVENT_ESCAPE)
                follow_escape(trail, lead.graph, event);
            else if (event->kind == EVENT_PASS)
                add_lead(trail, (Lead){function_graph(flow, event->callee),
                                       pointee_subject(event->holder), false});
            else
                note_access(&trail->accesses, event);
        }
        /* A lead that came from a call has brought along all that it calls. */
        const EventVec calls = lead.is_among_namers
                                   ? (EventVec){0}
                                   : calls_using(flow, lead.graph, lead.subject.symbol);
        VEC_EACH (call, calls) {
            const FunctionVec namers =
                functions_naming(flow->calls, (*call)->callee, lead.subject.symbol);
            VEC_EACH (namer, namers)
                add_lead(trail, (Lead){function_graph(flow, *namer), lead.subject, true});
        }
    }
}

Aliases aliases_in(Flow *flow, const FunctionVec *namers, Symbol *variable) {
    Trail trail = {.flow = flow};
    VEC_EACH (namer, *namers)
        add_lead(&trail, (Lead){function_graph(flow, *namer), variable_subject(variable), true});
    follow_leads(&trail);
    VEC_EACH (lead, trail.leads)
        if (lead->subject.is_pointee)
            VEC_PUSH(flow->arena, trail.holders, lead->subject.symbol);
    return (Aliases){trail.holders, trail.is_captured};
}

typedef struct {
    Flow *flow;
    Graph *graph;
    Subject subject;
    bool pointer_moves; /* the subject is a pointee, and its pointer is assigned */
    Usage *usage;
} Gatherer;

static bool is_private_in(const Directive *region, Subject subject) {
    if (!region)
        return false;
    VEC_EACH (section, region->privates) {
        const Expr *base = expr_without_conversions(section->base.expr);
        bool is_pointee = section->length.expr && base->type->kind == TYPE_POINTER;
        if (base->kind == EXPR_SYMBOL && base->symbol == subject.symbol &&
            is_pointee == subject.is_pointee)
            return true;
    }
    return false;
}

/* An access that happens at `site`, because of `within` if that is given. */
static void add_access(const Gatherer *gatherer, const Event *site, EventKind kind,
                       Location location, const Event *within) {
    if (gatherer->pointer_moves)
        location = location_blurred(location_of_subject(gatherer->subject));
    if (within) {
        location.is_exact &= within->location.is_exact;
        location.is_in_array |= within->location.is_in_array;
    }
    if (kind == EVENT_ASSIGN && gatherer->pointer_moves)
        kind = EVENT_WRITE;
    if (kind != EVENT_READ && is_private_in(site->region, gatherer->subject)) {
        if (kind == EVENT_WRITE)
            return;
        kind = kind == EVENT_ATOMIC ? EVENT_READ : EVENT_FORGET;
    }
    Event *access = ARENA_NEW(gatherer->flow->arena, Event);
    *access = *site;
    access->kind = kind;
    access->location = location;
    access->within = within == site ? NULL : within;
    VEC_PUSH(gatherer->flow->arena, gatherer->usage->accesses, access);
}

static void add_piece(const Gatherer *gatherer, const Event *site, Location location,
                      const Piece *piece) {
    if (piece->read && piece->exposed)
        add_access(gatherer, site, EVENT_READ, location,
                   piece->exposed->kind == EVENT_READ ? piece->exposed : piece->read);
    if (piece->atomic)
        add_access(gatherer, site, EVENT_ATOMIC, location, piece->atomic);
    if (piece->write)
        add_access(gatherer, site,
                   piece->is_assigned && location.is_exact ? EVENT_ASSIGN : EVENT_WRITE, location,
                   piece->write);
}

static void add_trail(const Gatherer *gatherer, const Event *site, Location base, Trail *trail) {
    Usage *usage = gatherer->usage;
    follow_leads(trail);
    trail->accesses.exposed = trail->accesses.read;
    add_piece(gatherer, site, location_blurred(base), &trail->accesses);
    VEC_EACH (holder, trail->holders)
        VEC_PUSH(gatherer->flow->arena, usage->holders, *holder);
    usage->is_captured |= trail->is_captured;
    if (!usage->escape && (trail->is_captured || site->kind == EVENT_ESCAPE))
        usage->escape = site;
}

static bool is_summarised(const Usage *usage) {
    return usage != &in_progress && usage->pieces.count <= MOST_PIECES && !usage->is_captured;
}

/* Skips the functions between a call and those that name a global. Any of those may be called, in
 * any order. False if one has no summary. */
static bool add_namers(const Gatherer *gatherer, const Event *site, Location base) {
    Flow *flow = gatherer->flow;
    const Subject global = gatherer->subject;
    const FunctionVec namers = functions_naming(flow->calls, site->callee, global.symbol);
    const int depth = flow->depth;
    bool are_known = namers.count <= MOST_NAMERS;
    flow->depth = 0;
    VEC_EACH (namer, namers)
        are_known =
            are_known && is_summarised(usage_of(flow, function_graph(flow, *namer), global));
    flow->depth = depth;
    for (size_t i = 0; are_known && i < namers.count; i++)
        VEC_EACH (known, usage_of(flow, function_graph(flow, namers.items[i]), global)->pieces) {
            Piece piece = *known;
            piece.is_assigned = false;
            add_piece(gatherer, site, location_part(base, piece.bits), &piece);
        }
    return are_known;
}

/* What a callee does to `inner`, which starts at `base`. */
static void add_callee(const Gatherer *gatherer, const Event *site, Location base, Subject inner) {
    Flow *flow = gatherer->flow;
    Graph *graph = function_graph(flow, site->callee);
    const Usage *usage = flow->depth < DEEPEST_CALL ? usage_of(flow, graph, inner) : &in_progress;
    if (flow->depth >= DEEPEST_CALL && !inner.is_pointee && add_namers(gatherer, site, base))
        return;
    if (!is_summarised(usage)) {
        Trail trail = {.flow = flow};
        add_lead(&trail, (Lead){graph, inner, false});
        add_trail(gatherer, site, base, &trail);
        return;
    }
    VEC_EACH (piece, usage->pieces)
        add_piece(gatherer, site, location_part(base, piece->bits), piece);
}

static void gather_accesses(const Gatherer *gatherer) {
    const EventVec events = graph_events(gatherer->graph, gatherer->subject);
    VEC_EACH (item, events) {
        const Event *event = *item;
        if (event->kind == EVENT_PASS) {
            add_callee(gatherer, event, event->location, pointee_subject(event->holder));
        } else if (event->kind == EVENT_ESCAPE) {
            Trail trail = {.flow = gatherer->flow, .home = gatherer->graph};
            follow_escape(&trail, gatherer->graph, event);
            add_trail(gatherer, event, event->location, &trail);
        } else {
            add_access(gatherer, event, event->kind, event->location, NULL);
        }
    }
    const EventVec calls = calls_using(gatherer->flow, gatherer->graph, gatherer->subject.symbol);
    VEC_EACH (call, calls)
        add_callee(gatherer, *call, location_of_subject(gatherer->subject), gatherer->subject);
}

static bool pointer_moves(const Graph *graph, Symbol *pointer) {
    const EventVec events = graph_events(graph, variable_subject(pointer));
    VEC_EACH (event, events)
        if ((*event)->kind != EVENT_READ)
            return true;
    return false;
}

static SliceVec data_slices(Flow *flow, const Graph *graph, const Usage *usage, Subject subject) {
    Arena *arena = flow->arena;
    const EventVec events[] = {graph_events(graph, subject),
                               calls_using(flow, graph, subject.symbol)};
    NumberVec stops = {0};
    for (size_t i = 0; i < COUNT_OF(events); i++)
        VEC_EACH (event, events[i])
            VEC_PUSH(arena, stops, (*event)->order);
    const SliceVec all =
        slice_accesses(arena, &usage->accesses, location_of_subject(subject).bits, stops);
    SliceVec kept = {0};
    VEC_EACH (slice, all)
        if (subject.is_pointee ? slice->accesses.count > 0
                               : bits_hold_data(subject.symbol->type, slice->bits))
            VEC_PUSH(arena, kept, *slice);
    return kept;
}

static Piece summarise(Arena *arena, Graph *graph, const Slice *slice) {
    Piece piece = {.bits = slice->bits};
    bool is_ever_replaced = false;
    VEC_EACH (access, slice->accesses) {
        note_access(&piece, *access);
        is_ever_replaced |= (*access)->kind == EVENT_ASSIGN || (*access)->kind == EVENT_FORGET;
    }
    if (!is_ever_replaced) {
        piece.exposed = piece.read ? piece.read : piece.atomic;
        return piece;
    }
    piece.exposed = search_from_reads(arena, graph, slice, NULL);
    piece.is_assigned = piece.write && !search_from_exit(arena, graph, slice, NULL);
    return piece;
}

const Usage *usage_of(Flow *flow, Graph *graph, Subject subject) {
    Map *known = &answers_about(flow, graph)->usages[subject.is_pointee];
    Usage *usage = map_get(known, subject.symbol);
    if (usage)
        return usage;
    map_put(flow->arena, known, subject.symbol, (void *)&in_progress);
    usage = ARENA_NEW(flow->arena, Usage);
    flow->depth++;
    gather_accesses(&(Gatherer){flow, graph, subject,
                                subject.is_pointee && pointer_moves(graph, subject.symbol), usage});
    flow->depth--;
    const SliceVec slices = data_slices(flow, graph, usage, subject);
    VEC_EACH (slice, slices)
        VEC_PUSH(flow->arena, usage->pieces, summarise(flow->arena, graph, slice));
    map_put(flow->arena, known, subject.symbol, usage);
    return usage;
}

const Event *usage_write(const Usage *usage) {
    VEC_EACH (access, usage->accesses)
        if (event_writes(*access))
            return *access;
    return NULL;
}

const Event *usage_exposed(const Usage *usage) {
    VEC_EACH (piece, usage->pieces)
        if (piece->exposed)
            return piece->exposed;
    return NULL;
}

const Map *live_blocks(Flow *flow, Graph *graph, Symbol *variable, bool to_exit) {
    Map *known = &answers_about(flow, graph)->live[to_exit];
    Map *live = map_get(known, variable);
    if (live)
        return live;
    live = ARENA_NEW(flow->arena, Map);
    map_put(flow->arena, known, variable, live);
    const Subject subject = {variable, false};
    const SliceVec slices = data_slices(flow, graph, usage_of(flow, graph, subject), subject);
    VEC_EACH (slice, slices) {
        if (to_exit)
            search_from_exit(flow->arena, graph, slice, live);
        else
            search_from_reads(flow->arena, graph, slice, live);
    }
    return live;
}
