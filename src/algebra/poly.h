/* Polynomials with integer coefficients, over atoms that stand for whole numbers.
 *
 * Their arithmetic is mathematics: where C would wrap, an ATOM_WRAP says so. Both are interned, so
 * equal means the same address. NULL is a value too large to keep; every function accepts it, and
 * passes it on. */
#pragma once

#include "ir/ir.h"

__extension__ typedef __int128 Wide;
typedef struct Poly Poly;

typedef enum {
    /* Known before the code runs. */
    ATOM_INPUT,       /* the value of `expr` */
    ATOM_TRIPS,       /* of the launch's loop number operands[0] */
    ATOM_LOAD,        /* the `type` at operands[0] bytes from the pointer `expr` */
    ATOM_STRING_SIZE, /* the bytes of the string there, with its zero */
    /* Variables. */
    ATOM_COUNTER, /* how many iterations of a loop came before this one */
    ATOM_UNKNOWN, /* any value of `type`; if it has an `expr`, one that the order of threads decides
                   */
    ATOM_ROW,     /* scales where a pointer was loaded from, so that rows have distinct offsets */
    /* Operators. */
    ATOM_MIN,
    ATOM_MAX,
    ATOM_FLOOR,    /* division that rounds down */
    ATOM_QUOTIENT, /* C's, which rounds towards zero */
    ATOM_REMAINDER,
    ATOM_POWER, /* of two, for exponents from 0 to 63 */
    ATOM_BIT_AND,
    ATOM_BIT_OR,
    ATOM_BIT_XOR,
    ATOM_WRAP,        /* converted to `type` */
    ATOM_NONNEGATIVE, /* this and the next two are 1 or 0 */
    ATOM_ZERO,
    ATOM_BOTH,
    ATOM_SELECT,
} AtomKind;

/* What is known of a value from its form alone. */
typedef struct {
    unsigned level;  /* the id of the newest variable in it; 0 if it is invariant */
    unsigned weight; /* its size as a tree */
    unsigned kinds;  /* a bit for each AtomKind in it */
    Wide low, high;  /* saturating */
} Outline;

typedef struct {
    AtomKind kind;
    unsigned id; /* rises with the time of creation */
    const Poly *operands[3];
    const Type *type;
    Expr *expr;
    Outline outline;
} Atom;

enum { MAX_DEGREE = 5, MAX_TERMS = 32 };

typedef struct {
    Wide coefficient;
    int degree;
    const Atom *factors[MAX_DEGREE]; /* by id */
} Term;

struct Poly {
    Outline outline;
    int count;
    Term terms[]; /* the constant comes last */
};

typedef VEC(const Poly *) PolyVec;

typedef struct {
    struct InternEntry **buckets;
    size_t count, capacity;
} InternTable;

/* Owns atoms and polynomials. Zeroed but for the arena, it is ready. */
typedef struct {
    Arena *arena;
    InternTable atoms, polys;
    struct Answer *answers; /* the latest of prove.c */
    unsigned last_id;
    uint64_t effort; /* the entries that systems have gone through */
} Algebra;

const Poly *poly_constant(Algebra *algebra, Wide value);
/* The atom with this kind, operands, type and expression, as it is. Each variable is a new one. */
const Poly *poly_intern_atom(Algebra *algebra, Atom atom);
const Poly *poly_of_atom(Algebra *algebra, const Atom *atom);
const Poly *poly_of_terms(Algebra *algebra, const Term *terms, int count);

const Poly *poly_add(Algebra *algebra, const Poly *a, const Poly *b);
const Poly *poly_subtract(Algebra *algebra, const Poly *a, const Poly *b);
const Poly *poly_multiply(Algebra *algebra, const Poly *a, const Poly *b);
const Poly *poly_plus(Algebra *algebra, const Poly *a, Wide amount);
const Poly *poly_times(Algebra *algebra, const Poly *a, Wide factor);
/* Each coefficient divided by a positive number, rounding down. */
const Poly *poly_divided(Algebra *algebra, const Poly *a, Wide divisor);

/* The terms that have the divisor's factors, without those, each rounded to the nearest. */
const Poly *poly_nearest_quotient(Algebra *algebra, const Poly *dividend, const Term *divisor);

/* Takes the divisor's factors out of the term. Returns whether it had them all. */
bool term_divide(Term *term, const Term *divisor);

bool poly_is_constant(const Poly *poly);
bool poly_is(const Poly *poly, Wide value);
/* By the outline of their difference, which is not kept. Neither may be NULL. */
bool poly_is_plainly_at_least(const Poly *a, const Poly *b);
bool poly_is_invariant(const Poly *poly);
bool poly_has(const Poly *poly, AtomKind kind);
bool poly_mentions(const Poly *poly, const Atom *variable);
Wide poly_constant_term(const Poly *poly);
/* The greatest common divisor of the other coefficients; 0 for a constant. */
Wide poly_content(const Poly *poly);
bool poly_is_multiple(const Poly *poly, Wide divisor);
/* Orders strides, which are not 0, by their first terms: 8 before 64 before n * 8. */
bool poly_is_finer(const Poly *a, const Poly *b);
const Atom *poly_atom(const Poly *poly); /* if it is just that */
/* Of its factors, one with the highest level, which is part of no other. NULL for a constant. */
const Atom *poly_top(const Poly *poly);
const Atom *poly_newest_variable(const Poly *poly); /* at any depth; NULL if it is invariant */

/* poly = slope * atom + rest. A square leaves the atom in the slope. */
typedef struct {
    const Poly *slope, *rest;
} Split;

Split poly_split(Algebra *algebra, const Poly *poly, const Atom *atom);
const Poly *split_at(Algebra *algebra, Split split, const Poly *value);

Wide wide_gcd(Wide a, Wide b);
Wide wide_floor(Wide dividend, Wide divisor);
static inline Wide wide_abs(Wide value) { return value < 0 ? -value : value; }
