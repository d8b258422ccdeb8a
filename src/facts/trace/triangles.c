#include "facts/trace/triangles.h"

#include "algebra/extremes.h"

/* rest + outer * by_outer + inner * by_inner, where all but the two counters is invariant. */
typedef struct {
    const Atom *outer, *inner;
    const Poly *by_outer, *by_inner, *rest;
} Plane;

static const Atom *take_counter(Algebra *algebra, const Poly **rest, const Poly **slope) {
    const Atom *counter = *rest && !poly_is_invariant(*rest) ? poly_top(*rest) : NULL;
    if (!counter || counter->kind != ATOM_COUNTER)
        return NULL;
    const Split split = poly_split(algebra, *rest, counter);
    *rest = split.rest;
    *slope = split.slope;
    return poly_is_invariant(split.slope) ? counter : NULL;
}

static bool read_plane(Algebra *algebra, const Poly *offset, Plane *plane) {
    *plane = (Plane){.rest = offset};
    plane->inner = take_counter(algebra, &plane->rest, &plane->by_inner);
    plane->outer = take_counter(algebra, &plane->rest, &plane->by_outer);
    return plane->inner && plane->outer && poly_is_invariant(plane->rest);
}

/* Both counters start at 0, and only the inner one has a bound that varies. */
static bool is_triangle(Algebra *algebra, const Scope *scope, const Plane *plane) {
    for (const Scope *link = scope; link; link = link->parent)
        if (link->kind == FACT_TESTED && link->subject && link->subject != plane->inner &&
            !poly_is_invariant(link->bound))
            return false;
    return poly_is(variable_bound(algebra, scope, plane->outer, false), 0) &&
           poly_is(variable_bound(algebra, scope, plane->inner, false), 0);
}

bool triangles_make_square(Algebra *algebra, const Scope *scope, const Poly *a, const Poly *b,
                           Square *square) {
    Plane one, other;
    if (!read_plane(algebra, a, &one) || !read_plane(algebra, b, &other) ||
        one.outer != other.outer || one.inner != other.inner || one.rest != other.rest ||
        !is_triangle(algebra, scope, &one))
        return false;
    const Poly *outer = poly_of_atom(algebra, one.outer);
    const Poly *last = variable_bound(algebra, scope, one.outer, true);
    const Poly *inner_last = variable_bound(algebra, scope, one.inner, true);
    if (!poly_is_invariant(last) || !inner_last)
        return false;
    *square = (Square){one.rest, {one.by_inner, other.by_inner}, last};
    if (inner_last == outer)
        return one.by_outer == other.by_inner && other.by_outer == one.by_inner;
    /* The inner loop starts on the diagonal, so the outer counter moves along both axes. */
    const Poly *diagonal = poly_add(algebra, one.by_inner, other.by_inner);
    return inner_last == poly_subtract(algebra, last, outer) && one.by_outer == diagonal &&
           other.by_outer == diagonal;
}
