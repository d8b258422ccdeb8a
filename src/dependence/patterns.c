#include "dependence/patterns.h"

#include "algebra/extremes.h"
#include "ir/expr.h"

#include <gpupp/abi/independence.h>

#include <string.h>

/* The runtime compares every two. */
enum { MOST_PATTERNS = 32 };

static const Poly *end_of_range(Algebra *algebra, const Access *access, const Atom *counter,
                                bool is_upper) {
    const Poly *end =
        extreme_in(algebra, access->scope, poly_of_atom(algebra, counter), is_upper, &(bool){true});
    return end && end->outline.low < INT64_MAX / 4 ? end : NULL;
}

/* Goes outwards, and leaves in `start` what the counters do not account for. */
static bool add_axes(const Dependence *dependence, const Access *access, const TracedLoop *loop,
                     Pattern *pattern) {
    Algebra *algebra = dependence->trace->algebra;
    if (!loop)
        return poly_is_invariant(pattern->start);
    const Split split = poly_split(algebra, pattern->start, loop->counter);
    pattern->start = split.rest;
    if (!poly_is_invariant(split.slope) || !add_axes(dependence, access, loop->outer, pattern))
        return false;
    const bool stands_still = !loop->marked && poly_is(split.slope, 0);
    if (stands_still && !loop_is_chosen(dependence, loop->stmt))
        return true;
    /* Where it stands still, the bounds make no difference. */
    const PatternAxis axis = {loop, split.slope,
                              stands_still ? split.slope
                                           : end_of_range(algebra, access, loop->counter, false),
                              stands_still ? poly_constant(algebra, INT32_MAX)
                                           : end_of_range(algebra, access, loop->counter, true)};
    VEC_PUSH(algebra->arena, pattern->axes, axis);
    return axis.first && axis.last && pattern->axes.count <= GPUPP_MOST_AXES;
}

/* Every inner iteration repeats what stands between collapsed loops, which no axis says. */
static bool read_box(const Dependence *dependence, const Access *access, Pattern *pattern) {
    *pattern =
        (Pattern){.is_write = access->is_write, .start = access->offset, .size = access->size};
    return !access->is_detached && !access->is_in_header && poly_is_invariant(access->size) &&
           add_axes(dependence, access, access->within, pattern);
}

bool access_is_box(const Dependence *dependence, const Access *access) {
    if (access->scope->is_doubtful || access->is_partial ||
        !read_box(dependence, access, &(Pattern){0}))
        return false;
    for (const Scope *scope = access->scope; scope; scope = scope->parent)
        if (scope->kind == FACT_TESTED && scope->subject && !poly_is_invariant(scope->bound))
            return false;
    return true;
}

static bool are_alike(const Pattern *a, const Pattern *b) {
    const bool are_free = a->site->sharing == SHARING_NONE && b->site->sharing == SHARING_NONE;
    if (!are_free && (a->site->sharing != b->site->sharing || a->site->group != b->site->group))
        return false;
    if (!a->start || !b->start)
        return !a->start && !b->start && a->is_write == b->is_write;
    if (a->axes.count != b->axes.count || a->conditions.count != b->conditions.count)
        return false;
    for (size_t i = 0; i < a->conditions.count; i++)
        if (a->conditions.items[i] != b->conditions.items[i])
            return false;
    return a->axes.count == 0 ||
           memcmp(a->axes.items, b->axes.items, a->axes.count * sizeof(PatternAxis)) == 0;
}

/* Makes `kept` stand for `added` too, if it then holds nothing new. A write stands for a read. */
static bool absorbs(Algebra *algebra, Pattern *kept, const Pattern *added) {
    if (!are_alike(kept, added))
        return false;
    if (!kept->start || (kept->start == added->start && kept->size == added->size)) {
        kept->is_write |= added->is_write;
        return true;
    }
    const Poly *gap = poly_subtract(algebra, added->start, kept->start);
    if (kept->is_write != added->is_write || !poly_is_constant(gap) ||
        !poly_is_constant(kept->size) || !poly_is_constant(added->size))
        return false;
    const Wide begin = poly_constant_term(gap), end = begin + poly_constant_term(added->size);
    const Wide size = poly_constant_term(kept->size), low = begin < 0 ? begin : 0;
    if (begin > size || end < 0)
        return false;
    kept->start = poly_plus(algebra, kept->start, low);
    kept->size = poly_constant(algebra, (end > size ? end : size) - low);
    return true;
}

void find_patterns(const Dependence *dependence, Traffic *traffic) {
    Algebra *algebra = dependence->trace->algebra;
    traffic->is_exact = traffic->wraps.count == 0;
    VEC_EACH (item, traffic->accesses) {
        const Access *access = *item;
        Pattern pattern;
        const bool is_box =
            read_box(dependence, access, &pattern) && traffic->patterns.count < MOST_PATTERNS;
        if (is_box)
            pattern.conditions = scope_conditions(dependence->trace, access->scope);
        else
            pattern = (Pattern){.is_write = access->is_write};
        pattern.site = dependence_site(dependence, access->expr);
        traffic->is_exact &=
            is_box && access_is_box(dependence, access) && !pattern.site->may_be_silent;
        bool is_absorbed = false;
        VEC_EACH (kept, traffic->patterns)
            is_absorbed = is_absorbed || absorbs(algebra, kept, &pattern);
        if (!is_absorbed)
            VEC_PUSH(algebra->arena, traffic->patterns, pattern);
    }
}

bool loop_is_chosen(const Dependence *dependence, const Stmt *loop) {
    return loop->loop.condition &&
           map_get(&dependence->chosen, expr_identity(loop->loop.condition));
}

const Dependence *dependence_choosing(const Dependence *dependence, const Map *chosen) {
    Arena *arena = dependence->trace->algebra->arena;
    Dependence *copy = ARENA_NEW(arena, Dependence);
    *copy = *dependence;
    copy->chosen = *chosen;
    copy->traffic = (Map){0};
    VEC_EACH (object, dependence->objects) {
        Traffic *traffic = map_entry(arena, &copy->traffic, *object, sizeof *traffic);
        *traffic = *dependence_traffic(dependence, *object);
        if (traffic->patterns.count == 0)
            continue;
        memset(&traffic->patterns, 0, sizeof traffic->patterns);
        find_patterns(copy, traffic);
    }
    return copy;
}
