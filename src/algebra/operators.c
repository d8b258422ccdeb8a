#include "algebra/operators.h"

#include "algebra/outline.h"
#include "ir/expr.h"

const Poly *poly_input(Algebra *algebra, Expr *expr) {
    const bool is_truth = expr->kind == EXPR_BINARY && binary_op_compares(expr->binary.op);
    return poly_intern_atom(
        algebra,
        (Atom){.kind = ATOM_INPUT, .type = is_truth ? &type_bool : expr->type, .expr = expr});
}

const Poly *poly_unknown(Algebra *algebra, const Type *type) {
    return poly_intern_atom(algebra, (Atom){.kind = ATOM_UNKNOWN, .type = type});
}

static const Poly *plain(Algebra *algebra, AtomKind kind, const Poly *a, const Poly *b) {
    return poly_intern_atom(algebra, (Atom){.kind = kind, .operands = {a, b}});
}

static bool is_boolean(const Poly *a) { return a->outline.low >= 0 && a->outline.high <= 1; }

static Wide common_factor(const Poly *a, const Poly *b) {
    return wide_gcd(wide_gcd(poly_content(a), poly_constant_term(a)),
                    wide_gcd(poly_content(b), poly_constant_term(b)));
}

static const Poly *fold_extreme(Algebra *algebra, AtomKind kind, const Poly *a, const Poly *b) {
    const Poly *gap = poly_subtract(algebra, a, b);
    if (!gap)
        return NULL;
    if (gap->outline.low >= 0 || gap->outline.high <= 0)
        return (gap->outline.low >= 0) == (kind == ATOM_MAX) ? a : b;
    const Wide factor = common_factor(a, b);
    a = poly_divided(algebra, a, factor);
    b = poly_divided(algebra, b, factor);
    const bool is_in_order = gap->terms[0].coefficient > 0;
    return poly_times(algebra, plain(algebra, kind, is_in_order ? a : b, is_in_order ? b : a),
                      factor);
}

static const Poly *fold_floor(Algebra *algebra, const Poly *a, const Poly *b) {
    if (poly_is(a, 0))
        return a;
    if (!poly_is_constant(b) || poly_constant_term(b) <= 0)
        return plain(algebra, ATOM_FLOOR, a, b);
    const Wide factor = wide_gcd(poly_content(a), poly_constant_term(b));
    const Wide divisor = poly_constant_term(b) / factor;
    a = poly_divided(algebra, a, factor);
    if (divisor == 1)
        return a;
    return plain(algebra, ATOM_FLOOR, a, poly_constant(algebra, divisor));
}

static const Poly *fold_division(Algebra *algebra, AtomKind kind, const Poly *a, const Poly *b) {
    const Wide divisor = poly_is_constant(b) ? poly_constant_term(b) : 0;
    if (divisor != 0 && poly_is_constant(a)) {
        const Wide dividend = poly_constant_term(a);
        return poly_constant(algebra,
                             kind == ATOM_QUOTIENT ? dividend / divisor : dividend % divisor);
    }
    if (divisor != 0 && poly_is_multiple(a, divisor)) {
        const Poly *quotient = poly_divided(algebra, a, wide_abs(divisor));
        return poly_times(algebra, quotient, kind == ATOM_REMAINDER ? 0 : divisor < 0 ? -1 : 1);
    }
    const Poly *whole = kind == ATOM_QUOTIENT && divisor == 0 && b->count == 1
                            ? poly_nearest_quotient(algebra, a, &b->terms[0])
                            : NULL;
    if (whole && poly_multiply(algebra, whole, b) == a)
        return whole;
    if (divisor < 0 && kind == ATOM_QUOTIENT)
        return poly_apply(algebra, kind, poly_times(algebra, a, -1), poly_times(algebra, b, -1));
    return poly_is(a, 0) ? a : plain(algebra, kind, a, b);
}

static const Poly *fold_bits(Algebra *algebra, AtomKind kind, const Poly *a, const Poly *b) {
    if (poly_is_constant(a) && poly_is_constant(b)) {
        const Wide x = poly_constant_term(a), y = poly_constant_term(b);
        return poly_constant(algebra, kind == ATOM_BIT_AND  ? x & y
                                      : kind == ATOM_BIT_OR ? x | y
                                                            : x ^ y);
    }
    if (kind != ATOM_BIT_XOR && is_boolean(a) && is_boolean(b))
        return kind == ATOM_BIT_AND ? poly_and(algebra, a, b) : poly_or(algebra, a, b);
    return plain(algebra, kind, a, b);
}

static const Poly *fold_zero(Algebra *algebra, const Poly *a) {
    if (a->count == 0 || a->outline.low > 0 || a->outline.high < 0)
        return poly_constant(algebra, a->count == 0);
    const Atom *atom = poly_atom(a);
    if (atom && atom->kind == ATOM_NONNEGATIVE)
        return poly_compare(algebra, BINARY_LESS, atom->operands[0], poly_constant(algebra, 0));
    if (atom && atom->kind == ATOM_ZERO && is_boolean(atom->operands[0]))
        return atom->operands[0];
    return plain(algebra, ATOM_ZERO, a, NULL);
}

const Poly *poly_apply(Algebra *algebra, AtomKind kind, const Poly *a, const Poly *b) {
    if (!a || (!b && kind != ATOM_POWER && kind != ATOM_NONNEGATIVE && kind != ATOM_ZERO))
        return NULL;
    switch (kind) {
    case ATOM_MIN:
    case ATOM_MAX: return fold_extreme(algebra, kind, a, b);
    case ATOM_FLOOR: return fold_floor(algebra, a, b);
    case ATOM_QUOTIENT:
    case ATOM_REMAINDER: return fold_division(algebra, kind, a, b);
    case ATOM_BIT_AND:
    case ATOM_BIT_OR:
    case ATOM_BIT_XOR: return fold_bits(algebra, kind, a, b);
    case ATOM_POWER:
        if (a->outline.low >= 64)
            return NULL;
        if (poly_is_constant(a) && a->outline.low >= 0)
            return poly_constant(algebra, (Wide)1 << poly_constant_term(a));
        break;
    case ATOM_NONNEGATIVE:
        if (a->outline.low >= 0 || a->outline.high < 0)
            return poly_constant(algebra, a->outline.low >= 0);
        break;
    case ATOM_ZERO: return fold_zero(algebra, a);
    case ATOM_BOTH:
        if (poly_is(a, 0) || poly_is(b, 1) || a == b)
            return a;
        if (poly_is(b, 0) || poly_is(a, 1))
            return b;
        break;
    default: break;
    }
    return plain(algebra, kind, a, b);
}

typedef struct {
    Algebra *algebra;
    int bits;
} Unwrapping;

static const Poly *unwrap(const Atom *atom, void *context) {
    const Unwrapping *unwrapping = context;
    if (atom->kind == ATOM_WRAP && 8 * atom->type->size >= unwrapping->bits)
        return atom->operands[0];
    return poly_of_atom(unwrapping->algebra, atom);
}

const Poly *poly_modulo_bits(Algebra *algebra, const Poly *a, int bits) {
    if (poly_has(a, ATOM_WRAP))
        a = poly_map(algebra, a, unwrap, &(Unwrapping){algebra, bits});
    if (!a)
        return NULL;
    const Wide modulus = (Wide)1 << bits;
    Term terms[MAX_TERMS];
    for (int i = 0; i < a->count; i++) {
        terms[i] = a->terms[i];
        terms[i].coefficient -= modulus * wide_floor(terms[i].coefficient + modulus / 2, modulus);
    }
    return poly_of_terms(algebra, terms, a->count);
}

static bool fits(const Poly *a, const Type *type) {
    return outline_is_bounded(&a->outline) && a->outline.low >= type_lowest(type) &&
           a->outline.high <= type_highest(type);
}

const Poly *poly_wrap(Algebra *algebra, const Type *type, const Poly *a) {
    if (!a || fits(a, type))
        return a;
    if (type->size > type_long.size) /* a Wide cannot hold its modulus */
        return NULL;
    const int bits = 8 * (int)type->size;
    a = poly_modulo_bits(algebra, a, bits);
    if (!a || fits(a, type))
        return a;
    if (poly_is_constant(a))
        return poly_plus(algebra, a, (Wide)1 << bits);
    return poly_intern_atom(algebra, (Atom){.kind = ATOM_WRAP, .operands = {a}, .type = type});
}

/* The terms that both have. */
static const Poly *shared_terms(Algebra *algebra, const Poly *a, const Poly *b) {
    Term terms[MAX_TERMS];
    int count = 0;
    for (int i = 0; i < a->count && a->terms[i].degree > 0; i++) {
        const Poly *without = poly_subtract(algebra, b, poly_of_terms(algebra, &a->terms[i], 1));
        if (without && without->count < b->count)
            terms[count++] = a->terms[i];
    }
    return poly_of_terms(algebra, terms, count);
}

/* The minimum or maximum that `test >= 0 ? then : otherwise` is, or NULL. */
static const Poly *as_extreme(Algebra *algebra, const Poly *test, const Poly *then,
                              const Poly *otherwise) {
    const Poly *gap = poly_subtract(algebra, then, otherwise);
    for (int sign = 1; sign >= -1; sign -= 2) {
        const Poly *slack = poly_subtract(algebra, poly_times(algebra, gap, sign), test);
        if (poly_is(slack, 0) || poly_is(slack, 1))
            return poly_apply(algebra, sign > 0 ? ATOM_MAX : ATOM_MIN, then, otherwise);
    }
    return NULL;
}

const Poly *poly_select(Algebra *algebra, const Poly *condition, const Poly *then,
                        const Poly *otherwise) {
    condition = poly_truth(algebra, condition);
    if (then == otherwise || poly_is(condition, 1))
        return then;
    if (poly_is(condition, 0))
        return otherwise;
    if (!condition || !then || !otherwise)
        return NULL;
    if (is_boolean(then) && poly_is(otherwise, 0))
        return poly_and(algebra, condition, then);
    if (poly_is(then, 0) && is_boolean(otherwise))
        return poly_and(algebra, poly_not(algebra, condition), otherwise);
    const Atom *test = poly_atom(condition);
    const Poly *extreme = test && test->kind == ATOM_NONNEGATIVE
                              ? as_extreme(algebra, test->operands[0], then, otherwise)
                              : NULL;
    if (extreme)
        return extreme;

    /* What the two share stays outside, where strides and members can be told from it. */
    const Poly *shared =
        poly_plus(algebra, shared_terms(algebra, then, otherwise), poly_constant_term(otherwise));
    then = poly_subtract(algebra, then, shared);
    otherwise = poly_subtract(algebra, otherwise, shared);
    if (!then || !otherwise)
        return NULL;
    const Wide factor = common_factor(then, otherwise);
    const Atom choice = {.kind = ATOM_SELECT,
                         .operands = {condition, poly_divided(algebra, then, factor),
                                      poly_divided(algebra, otherwise, factor)}};
    return poly_add(algebra, shared,
                    poly_times(algebra, poly_intern_atom(algebra, choice), factor));
}

const Poly *poly_abs(Algebra *algebra, const Poly *a) {
    return poly_apply(algebra, ATOM_MAX, a, poly_times(algebra, a, -1));
}

const Poly *poly_not(Algebra *algebra, const Poly *a) {
    return poly_apply(algebra, ATOM_ZERO, a, NULL);
}

const Poly *poly_truth(Algebra *algebra, const Poly *a) {
    return !a || is_boolean(a) ? a : poly_not(algebra, poly_not(algebra, a));
}

const Poly *poly_and(Algebra *algebra, const Poly *a, const Poly *b) {
    return poly_apply(algebra, ATOM_BOTH, poly_truth(algebra, a), poly_truth(algebra, b));
}

const Poly *poly_or(Algebra *algebra, const Poly *a, const Poly *b) {
    return poly_not(algebra, poly_and(algebra, poly_not(algebra, a), poly_not(algebra, b)));
}

const Poly *poly_compare(Algebra *algebra, BinaryOp op, const Poly *a, const Poly *b) {
    const bool is_less = op == BINARY_LESS || op == BINARY_LESS_EQUAL;
    const Poly *gap = is_less ? poly_subtract(algebra, b, a) : poly_subtract(algebra, a, b);
    if (op == BINARY_EQUAL || op == BINARY_NOT_EQUAL)
        return op == BINARY_EQUAL ? poly_not(algebra, gap) : poly_truth(algebra, gap);
    const bool is_strict = op == BINARY_LESS || op == BINARY_GREATER;
    return poly_apply(algebra, ATOM_NONNEGATIVE, poly_plus(algebra, gap, -(Wide)is_strict), NULL);
}

const Poly *poly_map(Algebra *algebra, const Poly *poly, AtomMapper *mapper, void *context) {
    if (!poly || poly_is_constant(poly))
        return poly;
    const Poly *sum = poly_constant(algebra, 0);
    for (const Term *term = poly->terms; sum && term < poly->terms + poly->count; term++) {
        const Poly *product = poly_constant(algebra, term->coefficient);
        for (int i = 0; i < term->degree; i++)
            product = poly_multiply(algebra, product, mapper(term->factors[i], context));
        sum = poly_add(algebra, sum, product);
    }
    return sum;
}

const Poly *atom_map_operands(Algebra *algebra, const Atom *atom, AtomMapper *mapper,
                              void *context) {
    if (atom->kind < ATOM_MIN)
        return poly_of_atom(algebra, atom);
    const Poly *operands[COUNT_OF(atom->operands)];
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        operands[i] = poly_map(algebra, atom->operands[i], mapper, context);
    if (atom->kind == ATOM_WRAP)
        return poly_wrap(algebra, atom->type, operands[0]);
    if (atom->kind == ATOM_SELECT)
        return poly_select(algebra, operands[0], operands[1], operands[2]);
    return poly_apply(algebra, atom->kind, operands[0], operands[1]);
}

typedef struct {
    Algebra *algebra;
    const Atom *variable;
    const Poly *value;
} Substitution;

static const Poly *substitute(const Atom *atom, void *context) {
    const Substitution *substitution = context;
    if (atom == substitution->variable)
        return substitution->value;
    if (atom->outline.level < substitution->variable->id)
        return poly_of_atom(substitution->algebra, atom);
    return atom_map_operands(substitution->algebra, atom, substitute, context);
}

const Poly *poly_substitute(Algebra *algebra, const Poly *poly, const Atom *variable,
                            const Poly *value) {
    if (!poly_mentions(poly, variable))
        return poly;
    return poly_map(algebra, poly, substitute, &(Substitution){algebra, variable, value});
}
