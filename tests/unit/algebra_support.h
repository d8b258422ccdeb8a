/* Short ways to write polynomials, and their values by plain arithmetic. */
#pragma once

#include "algebra/operators.h"

/* A fixture. `n` and `m` are inputs of type int. */
extern Algebra *algebra;
extern const Poly *n, *m;
void algebra_set_up(void);
void algebra_tear_down(void);

const Poly *input(const char *name, const Type *type);

static inline const Poly *number(Wide value) { return poly_constant(algebra, value); }
static inline const Poly *sum(const Poly *a, const Poly *b) { return poly_add(algebra, a, b); }
static inline const Poly *plus(const Poly *a, Wide b) { return poly_plus(algebra, a, b); }
static inline const Poly *times(const Poly *a, Wide b) { return poly_times(algebra, a, b); }

static inline const Poly *minus(const Poly *a, const Poly *b) {
    return poly_subtract(algebra, a, b);
}

static inline const Poly *product(const Poly *a, const Poly *b) {
    return poly_multiply(algebra, a, b);
}

static inline const Poly *apply(AtomKind kind, const Poly *a, const Poly *b) {
    return poly_apply(algebra, kind, a, b);
}

static inline const Poly *less(const Poly *a, const Poly *b) {
    return poly_compare(algebra, BINARY_LESS, a, b);
}

/* Counters are i, j, k and so on, in the order of `counters`; any other variable is "?". */
const char *poly_text(Arena *arena, const Poly *poly, const PolyVec *counters);

/* What an operator gives where C leaves it undefined, as in a division by 0. It is passed on. */
#define UNDEFINED ((Wide)1 << 126)

Wide operator_value(AtomKind kind, Wide a, Wide b);
Wide wrapped_value(const Type *type, Wide value);

/* `leaf_value` serves the atoms that are not operators. */
typedef Wide LeafValue(const Atom *atom);
Wide poly_value(const Poly *poly, LeafValue *leaf_value);
