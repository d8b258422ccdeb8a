#include "facts/trace/extents.h"

#include "algebra/extremes.h"
#include "algebra/prove.h"
#include "facts/trace/triangles.h"

#include <stdlib.h>

/* A bound with such a coefficient comes from the range of a type, not from the code. */
#define TYPE_SIZED ((Wide)1 << 30)
/* Each extent is compared with this many others, so that the cost stays linear. */
enum { MAX_COMPARED = 12 };
/* Host code keeps accesses this far apart in extents of their own, such as a grid's edge rows. */
enum { WIDE_GAP = 256 };

/* Neighbouring accesses in one scope, such as a[i - 1], a[i] and a[i + 1]. */
typedef struct {
    const Poly *base; /* the offset without its constant */
    const Scope *scope;
    bool is_write;
    Wide low, high;
    const Poly *size; /* replaces high - low for one access whose size is not a constant */
    bool has_gaps;
    size_t group; /* the first access that has the same base, scope and direction */
} Run;

typedef VEC(Run) Runs;

typedef struct {
    const Trace *trace;
    Algebra *algebra;
    Extents extents;
    bool keeps_gaps;
    Map checked; /* assumptions, by scope: a bit each for reads and for writes */
} Collector;

static int compare_runs(const void *left, const void *right) {
    const Run *a = left, *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->low != b->low)
        return a->low < b->low ? -1 : 1;
    return (a->high > b->high) - (a->high < b->high);
}

static Runs runs_of(Algebra *algebra, const AccessVec *accesses, bool keeps_gaps) {
    Arena *arena = algebra->arena;
    Runs runs = {0};
    Map groups = {0};
    VEC_EACH (item, *accesses) {
        const Access *access = *item;
        const Wide low = poly_constant_term(access->offset);
        Run run = {poly_plus(algebra, access->offset, -low),
                   access->scope,
                   access->is_write,
                   low,
                   .has_gaps = access->is_partial || access->is_atomic,
                   .group = runs.count};
        if (poly_is_constant(access->size)) {
            run.high = low + poly_constant_term(access->size);
            const char *key = arena_printf(arena, "%p %p %d", (const void *)run.base,
                                           (const void *)run.scope, run.is_write);
            const uintptr_t first = (uintptr_t)map_get_string(&groups, key);
            run.group = first ? first - 1 : run.group;
            map_put_string(arena, &groups, key, (void *)(uintptr_t)(run.group + 1));
        } else {
            run.size = access->size;
        }
        VEC_PUSH(arena, runs, run);
    }
    if (runs.count)
        qsort(runs.items, runs.count, sizeof(Run), compare_runs);

    Runs joined = {0};
    VEC_EACH (run, runs) {
        Run *last = joined.count ? &joined.items[joined.count - 1] : NULL;
        if (!last || last->group != run->group ||
            (keeps_gaps && run->low - last->high >= WIDE_GAP)) {
            VEC_PUSH(arena, joined, *run);
            continue;
        }
        last->has_gaps |= run->has_gaps || run->low > last->high;
        last->high = run->high > last->high ? run->high : last->high;
    }
    return joined;
}

static const Scope *scope_of(const Collector *collector, const PolyVec *conditions) {
    const Scope *scope = collector->trace->launched;
    VEC_EACH (condition, *conditions)
        scope = scope_with(collector->algebra, scope, FACT_TESTED, *condition);
    return scope;
}

/* From the innermost outwards, since later guards tend to imply earlier ones. */
static void add_conditions(const Collector *collector, const Scope *scope, const Scope *known,
                           PolyVec *conditions) {
    while (scope && (scope->kind != FACT_TESTED || !poly_is_invariant(scope->fact) ||
                     proves(collector->algebra, known, scope->fact)))
        scope = scope->parent;
    if (!scope)
        return;
    add_conditions(collector, scope->parent,
                   scope_with(collector->algebra, known, FACT_TESTED, scope->fact), conditions);
    VEC_PUSH(collector->algebra->arena, *conditions, scope->fact);
}

static Extent extent_in(const Collector *collector, const Scope *scope, bool is_write,
                        Reach reach) {
    Extent extent = {.is_write = is_write, .reach = reach};
    add_conditions(collector, scope, collector->trace->launched, &extent.conditions);
    return extent;
}

static bool implies(const Collector *collector, const Scope *scope, const PolyVec *conditions) {
    VEC_EACH (condition, *conditions)
        if (!proves(collector->algebra, scope, *condition))
            return false;
    return true;
}

/* Whether `outer` applies, and holds all the bytes, wherever `inner` applies. */
static bool surrounds(const Collector *collector, const Extent *outer, const Extent *inner) {
    Algebra *algebra = collector->algebra;
    const Scope *scope = scope_of(collector, &inner->conditions);
    if (!implies(collector, scope, &outer->conditions))
        return false;
    if (outer->reach == REACH_ANYWHERE || inner->reach == REACH_ANYWHERE)
        return outer->reach == REACH_ANYWHERE;
    return proves_order(algebra, scope, outer->begin, inner->begin) &&
           proves_order(algebra, scope, inner->end, outer->end);
}

static bool makes_needless(const Collector *collector, const Extent *outer, const Extent *inner) {
    const bool says_as_much = outer->reach == REACH_ANYWHERE ? inner->reach >= REACH_POSSIBLE
                                                             : outer->reach <= inner->reach;
    return outer->is_write == inner->is_write && says_as_much &&
           outer->is_fallback <= (inner->is_fallback || inner->reach != REACH_ANYWHERE) &&
           surrounds(collector, outer, inner);
}

/* Widens `kept` to cover `added` too, if that takes no minimum or maximum. */
static bool widens(const Collector *collector, Extent *kept, const Extent *added) {
    Algebra *algebra = collector->algebra;
    if (kept->is_write != added->is_write || kept->reach != added->reach ||
        kept->reach == REACH_FILLED || kept->reach == REACH_ANYWHERE)
        return false;
    const Scope *scope = scope_of(collector, &kept->conditions);
    if (!implies(collector, scope, &added->conditions) ||
        !implies(collector, scope_of(collector, &added->conditions), &kept->conditions))
        return false;
    const int begins =
        proved_sign(algebra, scope, poly_subtract(algebra, kept->begin, added->begin));
    const int ends = proved_sign(algebra, scope, poly_subtract(algebra, added->end, kept->end));
    if (begins == 0 || ends == 0)
        return false;
    const Extent *lower = begins > 0 ? added : kept, *upper = begins > 0 ? kept : added;
    if (collector->keeps_gaps &&
        proves_order(algebra, scope, poly_plus(algebra, lower->end, WIDE_GAP), upper->begin))
        return false;
    kept->begin = begins > 0 ? added->begin : kept->begin;
    kept->end = ends > 0 ? added->end : kept->end;
    return true;
}

static void add_extent(Collector *collector, Extent added) {
    Extents *extents = &collector->extents;
    if (!scope_of(collector, &added.conditions))
        return;
    const size_t first = extents->count > MAX_COMPARED ? extents->count - MAX_COMPARED : 0;
    for (size_t i = first; i < extents->count; i++)
        if (makes_needless(collector, &extents->items[i], &added))
            return;
    size_t kept = first;
    for (size_t i = first; i < extents->count; i++)
        if (!makes_needless(collector, &added, &extents->items[i]) &&
            !widens(collector, &added, &extents->items[i]))
            extents->items[kept++] = extents->items[i];
    extents->count = kept;
    VEC_PUSH(collector->algebra->arena, *extents, added);
}

/* Where an assumption fails, nothing is known of the accesses that rest on it. */
static void check_assumptions(Collector *collector, const Run *run) {
    Algebra *algebra = collector->algebra;
    for (const Scope *scope = run->scope; scope && scope->has_assumptions; scope = scope->parent) {
        const uintptr_t checked = (uintptr_t)map_get(&collector->checked, scope);
        const uintptr_t bit = run->is_write ? 2 : 1;
        if (scope->kind != FACT_ASSUMED || (checked & bit))
            continue;
        map_put(algebra->arena, &collector->checked, scope, (void *)(checked | bit));
        Extent extent = extent_in(collector, scope->parent, run->is_write, REACH_ANYWHERE);
        extent.is_fallback = true;
        const Poly *least = extreme_in(algebra, scope->parent, scope->fact, false, &(bool){true});
        const Poly *failure = poly_plus(algebra, poly_times(algebra, least, -1), -1);
        if (failure)
            VEC_PUSH(algebra->arena, extent.conditions,
                     poly_divided(algebra, failure, poly_content(failure)));
        add_extent(collector, extent);
    }
}

/* A counter's share of an offset. */
typedef struct {
    const Poly *stride, *steps;
} Axis;

static bool is_box(const Scope *scope) {
    for (; scope; scope = scope->parent)
        if (scope->kind == FACT_TESTED && scope->subject && !poly_is_invariant(scope->bound))
            return false;
    return true;
}

/* Adds the conditions under which a write leaves no gap: from the finest counter on, each one's
 * stride must be covered by those before it. False if it cannot be shown. */
static bool add_density(const Collector *collector, const Run *run, const Poly *covered,
                        PolyVec *conditions) {
    Algebra *algebra = collector->algebra;
    const Scope *scope = run->scope;
    if (run->has_gaps || !poly_is_invariant(covered) || !is_box(scope))
        return false;
    Axis axes[MAX_TERMS];
    int count = 0;
    for (const Poly *rest = run->base; !poly_is_invariant(rest); count++) {
        const Atom *counter = poly_top(rest);
        const Split split = poly_split(algebra, rest, counter);
        const Axis axis = {split.slope,
                           poly_subtract(algebra, variable_bound(algebra, scope, counter, true),
                                         variable_bound(algebra, scope, counter, false))};
        if (counter->kind != ATOM_COUNTER || !poly_is_invariant(axis.stride) || !axis.steps)
            return false;
        int at = count;
        for (; at > 0 && poly_is_finer(axis.stride, axes[at - 1].stride); at--)
            axes[at] = axes[at - 1];
        axes[at] = axis;
        rest = split.rest;
    }
    for (int i = 0; i < count; i++) {
        const Poly *stride = simplified(algebra, scope, poly_abs(algebra, axes[i].stride));
        const Poly *slack = poly_subtract(algebra, covered, stride);
        if (!slack || proves_positive(algebra, scope, poly_times(algebra, slack, -1)))
            return false;
        if (!proves(algebra, scope, slack))
            VEC_PUSH(algebra->arena, *conditions,
                     poly_divided(algebra, slack, poly_content(slack)));
        covered = poly_add(algebra, covered, poly_multiply(algebra, stride, axes[i].steps));
    }
    return true;
}

/* With a stride of unknown sign, the limits of an index's type stand inside a minimum or maximum.
 */
static bool is_type_sized(const Poly *bound) {
    for (int i = 0; i < bound->count; i++) {
        if (wide_abs(bound->terms[i].coefficient) >= TYPE_SIZED)
            return true;
        for (int k = 0; k < bound->terms[i].degree; k++) {
            const Atom *atom = bound->terms[i].factors[k];
            if ((atom->kind == ATOM_MIN || atom->kind == ATOM_MAX) &&
                is_type_sized(atom->operands[0]) && is_type_sized(atom->operands[1]))
                return true;
        }
    }
    return false;
}

static void add_run(Collector *collector, const Run *run) {
    Algebra *algebra = collector->algebra;
    check_assumptions(collector, run);
    const Poly *size = run->size ? run->size : poly_constant(algebra, run->high - run->low);
    const Poly *offset = poly_plus(algebra, run->base, run->low);
    bool is_reached = true;
    Extent extent = extent_in(collector, run->scope, run->is_write, REACH_CERTAIN);
    extent.begin = extreme_in(algebra, run->scope, offset, false, &is_reached);
    extent.end =
        extreme_in(algebra, run->scope, poly_add(algebra, offset, size), true, &is_reached);
    if (!extent.begin || !extent.end ||
        (!is_reached && (is_type_sized(extent.begin) || is_type_sized(extent.end))))
        extent.reach = REACH_ANYWHERE;
    else if (!is_reached || run->scope->is_doubtful || collector->trace->may_stop)
        extent.reach = REACH_POSSIBLE;
    add_extent(collector, extent);

    if (extent.reach == REACH_CERTAIN && run->is_write) {
        Extent filled = extent_in(collector, run->scope, true, REACH_FILLED);
        filled.begin = extent.begin;
        filled.end = extent.end;
        if (add_density(collector, run, size, &filled.conditions))
            add_extent(collector, filled);
    }
}

static bool is_sure_write(const Collector *collector, const Run *run) {
    return run->is_write && !run->has_gaps && !run->size && !run->scope->is_doubtful &&
           !collector->trace->may_stop;
}

/* The square is filled if its elements touch, and its rows do. */
static void add_square(Collector *collector, const Run *a, const Run *b) {
    Algebra *algebra = collector->algebra;
    const Wide size = a->high - a->low;
    Square square;
    if (!is_sure_write(collector, a) || !is_sure_write(collector, b) || a->scope != b->scope ||
        b->high - b->low != size ||
        !triangles_make_square(algebra, a->scope, poly_plus(algebra, a->base, a->low),
                               poly_plus(algebra, b->base, b->low), &square) ||
        !(poly_is(square.strides[0], size) || poly_is(square.strides[1], size)))
        return;
    const Poly *side = poly_plus(algebra, square.last, 1), *row = poly_times(algebra, side, size);
    const Poly *gap = poly_subtract(algebra, square.strides[poly_is(square.strides[0], size)], row);
    Extent filled = extent_in(collector, a->scope, true, REACH_FILLED);
    filled.begin = square.first;
    filled.end = poly_add(algebra, square.first, poly_multiply(algebra, row, side));
    if (!gap || !filled.end)
        return;
    if (!poly_is(gap, 0)) {
        VEC_PUSH(algebra->arena, filled.conditions, gap);
        VEC_PUSH(algebra->arena, filled.conditions, poly_times(algebra, gap, -1));
    }
    add_extent(collector, filled);
}

/* A write that may not be made is still inside the object if a read that is certain surrounds it.
 */
static void settle_doubts(const Collector *collector) {
    const Extents *extents = &collector->extents;
    VEC_EACH (extent, *extents)
        for (size_t i = 0;
             i < extents->count && i < MAX_COMPARED && extent->reach == REACH_POSSIBLE; i++)
            if (extents->items[i].reach <= REACH_CERTAIN &&
                surrounds(collector, &extents->items[i], extent))
                extent->reach = REACH_CERTAIN;
}

Extents broken_assumptions(const Trace *trace, const AccessVec *accesses) {
    Collector collector = {.trace = trace, .algebra = trace->algebra};
    VEC_EACH (access, *accesses)
        check_assumptions(&collector, &(Run){.scope = (*access)->scope});
    return collector.extents;
}

Extents extents_of(const Trace *trace, const AccessVec *accesses, bool keeps_gaps) {
    Collector collector = {.trace = trace, .algebra = trace->algebra, .keeps_gaps = keeps_gaps};
    const Runs runs = runs_of(trace->algebra, accesses, keeps_gaps);
    VEC_EACH (run, runs)
        add_run(&collector, run);
    for (size_t i = 0; i < runs.count && i < MAX_COMPARED; i++)
        for (size_t k = 0; k < i; k++)
            add_square(&collector, &runs.items[k], &runs.items[i]);
    settle_doubts(&collector);
    return collector.extents;
}

PolyVec scope_conditions(const Trace *trace, const Scope *scope) {
    const Collector collector = {.trace = trace, .algebra = trace->algebra};
    return extent_in(&collector, scope, false, REACH_CERTAIN).conditions;
}
