/* Accesses whose offsets differ by constants are first tried as one, so that the cost of a body
 * with many members or neighbours does not grow with the square of their number. */
#include "dependence/pairs.h"

#include "dependence/sites.h"

/* Beyond the first, the narrower hazards of single pairs are not worth a proof for each. */
enum { MOST_PAIRS_REFINED = 32, MOST_TRIPS_TAKEN_IN = 16 };

/* The bytes from `base + low` up to `base + high`. */
typedef struct {
    const Poly *base;
    Wide low, high;
    const Poly *key; /* the same for those that are tried as one */
} Window;

typedef struct {
    AccessVec members;
    Access hull;
    Window window;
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

/* The counter's last value, if it is sure to be small; else 0. */
static Wide last_of_short_loop(const Scope *scope, const Atom *counter) {
    for (; scope; scope = scope->parent)
        if (scope->subject == counter && scope->is_upper && poly_is_constant(scope->bound) &&
            poly_constant_term(scope->bound) < MOST_TRIPS_TAKEN_IN)
            return poly_constant_term(scope->bound);
    return 0;
}

/* Takes in the short inner loops that stay within one step of `loop`, as over an element's
 * components. */
static Window window_of(Algebra *algebra, const Access *access, const TracedLoop *loop) {
    const Wide start = poly_constant_term(access->offset);
    Window window = {poly_plus(algebra, access->offset, -start), start,
                     .high = start + access->size->outline.high};
    const Poly *slope = poly_split(algebra, window.base, loop->counter).slope;
    const Wide step = poly_is_constant(slope) ? wide_abs(poly_constant_term(slope)) : 0;
    for (const TracedLoop *inner = access->within; inner != loop && step; inner = inner->outer) {
        const Wide last = last_of_short_loop(access->scope, inner->counter);
        const Split split = poly_split(algebra, window.base, inner->counter);
        if (last <= 0 || !poly_is_constant(split.slope) ||
            poly_mentions(split.rest, inner->counter))
            continue;
        const Wide reach = poly_constant_term(split.slope) * last;
        if (window.high - window.low + wide_abs(reach) > step)
            continue;
        window.base = split.rest;
        *(reach < 0 ? &window.low : &window.high) += reach;
    }
    /* A hull that spanned several steps would meet other iterations' for that reason alone. */
    window.key = poly_plus(algebra, window.base, step ? wide_floor(window.low, step) : 0);
    return window;
}

static void add_member(Algebra *algebra, Bunch *bunch, const Access *access, const Window *window) {
    Access *hull = &bunch->hull;
    if (bunch->members.count == 0) {
        *bunch = (Bunch){.hull = *access, .window = window ? *window : (Window){0}};
    } else {
        hull->cursors = hull->scope == access->scope ? hull->cursors : NULL;
        hull->time = hull->time == access->time ? access->time : NULL;
        hull->scope = common_scope(hull->scope, access->scope);
    }
    VEC_PUSH(algebra->arena, bunch->members, access);
    if (!window)
        return;
    Window *all = &bunch->window;
    all->low = window->low < all->low ? window->low : all->low;
    all->high = window->high > all->high ? window->high : all->high;
    hull->offset = poly_plus(algebra, all->base, all->low);
    hull->size = poly_constant(algebra, all->high - all->low);
}

static Bunches bunches_in(Algebra *algebra, const Traffic *traffic, const TracedLoop *loop) {
    Bunches bunches = {0};
    Map by_base[2] = {0};
    VEC_EACH (item, traffic->accesses) {
        const Access *access = *item;
        if (!access_is_shared_in(access, loop))
            continue;
        const bool joins = poly_is_constant(access->size) && !access->is_detached;
        const Window window = joins ? window_of(algebra, access, loop) : (Window){0};
        Bunch *bunch = map_entry(algebra->arena, &by_base[access->is_write],
                                 joins ? (const void *)window.key : access, sizeof *bunch);
        if (bunch->members.count == 0)
            VEC_PUSH(algebra->arena, bunches, bunch);
        add_member(algebra, bunch, access, joins ? &window : NULL);
    }
    return bunches;
}

static bool is_its_hull(const Bunch *bunch) {
    return bunch->members.count == 1 && bunch->members.items[0]->offset == bunch->hull.offset;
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

/* Two that no repair lets meet, so that under a hazard nothing is gained by repairing the rest. */
static bool find_rigid_pair(const Dependence *dependence, const Bunch *a, const Bunch *b,
                            const Access *pair[2]) {
    VEC_EACH (first, a->members)
        VEC_EACH (second, b->members) {
            pair[0] = *first;
            pair[1] = *second;
            if (!may_meet(dependence, *first, *second) &&
                !are_one_kind_of_update(dependence_site(dependence, (*first)->expr),
                                        dependence_site(dependence, (*second)->expr)))
                return true;
        }
    return false;
}

static bool visit_members(const Search *search, const Bunch *a, const Bunch *b) {
    const Separation whole = separation_of(search, &a->hull, &b->hull);
    const bool is_single = is_its_hull(a) && is_its_hull(b);
    const bool is_settled =
        whole.is_proved && a->members.count * b->members.count > MOST_PAIRS_REFINED;
    const Access *rigid[2];
    if (is_settled && !is_plain_proof(&whole) && find_rigid_pair(search->dependence, a, b, rigid))
        return search->visit(rigid[0], rigid[1], &whole, search->context);
    for (size_t i = 0; i < a->members.count && !is_plain_proof(&whole); i++)
        for (size_t k = a == b ? i : 0; k < b->members.count; k++) {
            const Access *first = a->members.items[i], *second = b->members.items[k];
            if (may_meet(search->dependence, first, second))
                continue;
            Separation own = is_single || is_settled ? whole : separation_of(search, first, second);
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
