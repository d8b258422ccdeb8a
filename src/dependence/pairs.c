/* Accesses whose offsets differ by constants are first tried as one, so that the cost of a body
 * with many members or neighbours does not grow with the square of their number. */
#include "dependence/pairs.h"

typedef struct {
    AccessVec members;
    Access hull;
    const Poly *base; /* the offset without its constant */
    Wide low, high;
} Bunch;

typedef VEC(Bunch *) Bunches;

bool may_meet(const Dependence *dependence, const Access *a, const Access *b) {
    const Site *first = dependence_site(dependence, a->expr);
    const Site *second = dependence_site(dependence, b->expr);
    return first->sharing != SHARING_NONE && first->sharing != SHARING_LAST_WINS &&
           first->sharing != SHARING_ATOMIC_IF_NEEDED && first->sharing == second->sharing &&
           first->group == second->group;
}

bool access_is_shared_in(const Access *access, const TracedLoop *loop) {
    if (access->is_detached)
        return access->object->kind != OBJECT_VARIABLE || access->born < loop->counter->id;
    const TracedLoop *around = access->within;
    while (around && around != loop)
        around = around->outer;
    return around && access->born < loop->counter->id;
}

static const Scope *common_scope(const Scope *a, const Scope *b) {
    while (a && b && a != b)
        if (a->length > b->length)
            a = a->parent;
        else
            b = b->parent;
    return a == b ? a : NULL;
}

static Bunches bunches_in(Algebra *algebra, const Traffic *traffic, const TracedLoop *loop) {
    Bunches bunches = {0};
    Map by_base[2] = {0};
    VEC_EACH (item, traffic->accesses) {
        const Access *access = *item;
        if (!access_is_shared_in(access, loop))
            continue;
        const bool joins = poly_is_constant(access->size) && !access->is_detached;
        const Wide low = poly_constant_term(access->offset),
                   high = low + access->size->outline.high;
        const Poly *base = poly_plus(algebra, access->offset, -low);
        Bunch *bunch = map_entry(algebra->arena, &by_base[access->is_write],
                                 joins ? (const void *)base : access, sizeof *bunch);
        if (bunch->members.count == 0) {
            *bunch = (Bunch){.hull = *access, .base = base, .low = low, .high = high};
            VEC_PUSH(algebra->arena, bunches, bunch);
        } else {
            bunch->low = low < bunch->low ? low : bunch->low;
            bunch->high = high > bunch->high ? high : bunch->high;
            bunch->hull.offset = poly_plus(algebra, base, bunch->low);
            bunch->hull.size = poly_constant(algebra, bunch->high - bunch->low);
            bunch->hull.cursors = bunch->hull.scope == access->scope ? bunch->hull.cursors : NULL;
            bunch->hull.time = bunch->hull.time == access->time ? access->time : NULL;
            bunch->hull.scope = common_scope(bunch->hull.scope, access->scope);
        }
        VEC_PUSH(algebra->arena, bunch->members, access);
    }
    return bunches;
}

typedef struct {
    const Dependence *dependence;
    const TracedLoop *loop;
    int *budget;
    PairVisitor *visit;
    void *context;
} Search;

/* A function that was run once for all its calls has no counter to tell iterations apart by. */
static Separation separation_of(const Search *search, const Access *a, const Access *b) {
    if (a->is_detached || b->is_detached)
        return (Separation){.is_proved = false};
    return separate(search->dependence->trace->algebra, search->loop->counter, a, b,
                    search->budget);
}

static bool is_plain_proof(const Separation *separation) {
    return separation->is_proved && separation->hazards.count == 0 && !separation->needs_rows_apart;
}

static bool visit_members(const Search *search, const Bunch *a, const Bunch *b) {
    const Separation whole = separation_of(search, &a->hull, &b->hull);
    const bool is_single = a->members.count == 1 && b->members.count == 1;
    for (size_t i = 0; i < a->members.count && !is_plain_proof(&whole); i++)
        for (size_t k = a == b ? i : 0; k < b->members.count; k++) {
            const Access *first = a->members.items[i], *second = b->members.items[k];
            if (may_meet(search->dependence, first, second))
                continue;
            Separation own = is_single ? whole : separation_of(search, first, second);
            own = own.is_proved ? own : whole;
            if (!is_plain_proof(&own) && !search->visit(first, second, &own, search->context))
                return false;
        }
    return true;
}

void visit_pairs(const Dependence *dependence, const Traffic *traffic, const TracedLoop *loop,
                 int *budget, PairVisitor *visit, void *context) {
    const Search search = {dependence, loop, .budget = budget, .visit = visit, .context = context};
    const Bunches bunches = bunches_in(dependence->trace->algebra, traffic, loop);
    for (size_t i = 0; i < bunches.count; i++)
        for (size_t k = 0; bunches.items[i]->hull.is_write && k < bunches.count; k++)
            if ((k >= i || !bunches.items[k]->hull.is_write) &&
                !visit_members(&search, bunches.items[i], bunches.items[k]))
                return;
}
