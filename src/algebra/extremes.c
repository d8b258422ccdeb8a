/* Takes the variables out one by one, the newest first. A value that is monotonic in a variable has
 * its extremes at that variable's bounds; any other is first replaced by a simpler bound on it. */
#include "algebra/extremes.h"

#include "algebra/prove.h"

enum { STEPS_PER_EXTREME = 400 };

typedef enum { STAYS = 0, RISES = 1, FALLS = 2, WANDERS = RISES | FALLS } Trend;

/* The removal of the newest variable. */
typedef struct {
    Algebra *algebra;
    const Scope *scope;
    const Atom *variable;
    const Poly *ends[2]; /* its lower and upper bound */
    bool is_reached;
    int steps_left;
} Sweep;

static bool moves(const Sweep *sweep, const Poly *poly) {
    return poly->outline.level == sweep->variable->id;
}

static int sign_of(const Sweep *sweep, const Poly *poly) {
    return proved_sign(sweep->algebra, sweep->scope, poly);
}

static Trend scaled(Trend trend, int sign) {
    if (sign > 0 || trend == STAYS)
        return trend;
    return sign < 0 && trend != WANDERS ? (Trend)(trend ^ WANDERS) : WANDERS;
}

static Trend trend_of(Sweep *sweep, const Poly *poly);

static Trend joint_trend(Sweep *sweep, const Poly *a, const Poly *b) {
    return (Trend)(trend_of(sweep, a) | trend_of(sweep, b));
}

static Trend atom_trend(Sweep *sweep, const Atom *atom) {
    const Poly *a = atom->operands[0], *b = atom->operands[1];
    switch (atom->kind) {
    case ATOM_MIN:
    case ATOM_MAX: return joint_trend(sweep, a, b);
    case ATOM_FLOOR:
    case ATOM_QUOTIENT:
        return moves(sweep, b) ? WANDERS : scaled(trend_of(sweep, a), sign_of(sweep, b));
    case ATOM_POWER:
    case ATOM_NONNEGATIVE: return trend_of(sweep, a);
    case ATOM_SELECT: return moves(sweep, a) ? WANDERS : joint_trend(sweep, b, atom->operands[2]);
    default: return atom == sweep->variable ? RISES : WANDERS;
    }
}

static bool is_min_or_max(const Atom *atom) {
    return atom->kind == ATOM_MIN || atom->kind == ATOM_MAX;
}

static Trend trend_of(Sweep *sweep, const Poly *poly) {
    Algebra *algebra = sweep->algebra;
    if (poly && !moves(sweep, poly))
        return STAYS;
    if (!poly || sweep->steps_left-- <= 0)
        return WANDERS;
    const Atom *top = poly_top(poly);
    const Split split = poly_split(algebra, poly, top);
    if (moves(sweep, split.slope)) {
        if (top != sweep->variable)
            return WANDERS;
        const Poly *next =
            poly_substitute(algebra, poly, top, poly_plus(algebra, poly_of_atom(algebra, top), 1));
        return scaled(RISES, sign_of(sweep, poly_subtract(algebra, next, poly)));
    }
    const Trend trend = (Trend)(scaled(atom_trend(sweep, top), sign_of(sweep, split.slope)) |
                                trend_of(sweep, split.rest));
    if (trend == WANDERS && is_min_or_max(top))
        return joint_trend(sweep, split_at(algebra, split, top->operands[0]),
                           split_at(algebra, split, top->operands[1]));
    return trend;
}

static const Poly *further(const Sweep *sweep, bool is_upper, const Poly *a, const Poly *b) {
    return poly_apply(sweep->algebra, is_upper ? ATOM_MAX : ATOM_MIN, a, b);
}

static const Poly *at_end(Sweep *sweep, const Poly *poly, bool is_upper) {
    const Poly *end = sweep->ends[is_upper];
    if (!end) {
        const Outline *outline = &sweep->variable->outline;
        end = poly_constant(sweep->algebra, is_upper ? outline->high : outline->low);
        sweep->is_reached = false;
    }
    return poly_substitute(sweep->algebra, poly, sweep->variable, end);
}

static const Poly *swept(Sweep *sweep, const Poly *poly, bool is_upper);

static const Poly *quotient_bound(Sweep *sweep, const Atom *atom, bool is_upper) {
    Algebra *algebra = sweep->algebra;
    const Poly *a = atom->operands[0], *b = atom->operands[1];
    if (sign_of(sweep, b) <= 0)
        return poly_times(algebra, poly_abs(algebra, a), is_upper ? 1 : -1);
    if (moves(sweep, b))
        return further(sweep, is_upper, a, poly_constant(algebra, 0));
    return poly_apply(algebra, atom->kind, swept(sweep, a, is_upper), b);
}

static const Poly *remainder_bound(const Sweep *sweep, const Atom *atom, bool is_upper) {
    Algebra *algebra = sweep->algebra;
    const Poly *zero = poly_constant(algebra, 0);
    const Poly *limit = poly_plus(algebra, poly_abs(algebra, atom->operands[1]), -1);
    const Poly *by_dividend = further(sweep, is_upper, atom->operands[0], zero);
    limit = poly_times(algebra, limit, is_upper ? 1 : -1);
    return is_upper && poly_has(by_dividend, ATOM_UNKNOWN)
               ? limit
               : further(sweep, !is_upper, limit, by_dividend);
}

/* A bound on the atom that has fewer operators around the variable; or NULL. */
static const Poly *operator_bound(Sweep *sweep, const Atom *atom, bool is_upper) {
    Algebra *algebra = sweep->algebra;
    const Poly *a = atom->operands[0], *b = atom->operands[1], *zero = poly_constant(algebra, 0);
    switch (atom->kind) {
    case ATOM_MIN:
    case ATOM_MAX:
        return poly_apply(algebra, atom->kind, swept(sweep, a, is_upper),
                          swept(sweep, b, is_upper));
    case ATOM_SELECT: return further(sweep, is_upper, b, atom->operands[2]);
    case ATOM_FLOOR:
    case ATOM_QUOTIENT: return quotient_bound(sweep, atom, is_upper);
    case ATOM_REMAINDER: return remainder_bound(sweep, atom, is_upper);
    case ATOM_BIT_AND: {
        /* A mask that is negative at run time keeps the other operand's high bits. */
        const Poly *mask = moves(sweep, a) ? b : a, *other = mask == a ? b : a;
        const Poly *loose =
            poly_constant(algebra, is_upper ? atom->outline.high : atom->outline.low);
        if (sign_of(sweep, other) > 0)
            loose = is_upper ? other : zero;
        return poly_select(algebra, poly_apply(algebra, ATOM_NONNEGATIVE, mask, NULL),
                           is_upper ? mask : zero, loose);
    }
    case ATOM_BIT_OR:
    case ATOM_BIT_XOR:
        if (sign_of(sweep, a) > 0 && sign_of(sweep, b) > 0)
            return is_upper ? poly_add(algebra, a, b) : zero;
        return NULL;
    case ATOM_WRAP:
        if (is_upper && sign_of(sweep, a) > 0)
            return further(sweep, false, a, poly_constant(algebra, atom->outline.high));
        return NULL;
    default: return NULL;
    }
}

static const Poly *atom_bound(Sweep *sweep, const Atom *atom, bool is_upper) {
    const Poly *itself = poly_of_atom(sweep->algebra, atom);
    if (atom_trend(sweep, atom) != WANDERS)
        return swept(sweep, itself, is_upper);
    const Poly *bound = operator_bound(sweep, atom, is_upper);
    if (!bound)
        return poly_constant(sweep->algebra, is_upper ? atom->outline.high : atom->outline.low);
    return simplified(sweep->algebra, sweep->scope, bound);
}

/* Gives up on reaching the bound, and replaces one occurrence of an atom. */
static const Poly *relaxed(Sweep *sweep, Split split, const Atom *atom, bool is_upper) {
    Algebra *algebra = sweep->algebra;
    sweep->is_reached = false;
    const int sign = sign_of(sweep, split.slope);
    const Poly *divisor = atom->kind == ATOM_FLOOR ? atom->operands[1] : NULL;
    if (sign && divisor && poly_is_constant(divisor) && divisor->outline.low > 0 &&
        poly_is_multiple(split.slope, divisor->outline.low)) {
        /* The last value of a counter with a step: rounding takes off less than one step. */
        const Wide step = divisor->outline.low;
        split.slope = poly_divided(algebra, split.slope, step);
        const Poly *unrounded =
            poly_plus(algebra, atom->operands[0], (sign > 0) == is_upper ? 0 : 1 - step);
        return swept(sweep, split_at(algebra, split, unrounded), is_upper);
    }
    const Poly *bounds[2] = {NULL, NULL};
    for (int end = 0; end < 2; end++)
        if (sign == 0 || end == ((sign > 0) == is_upper))
            bounds[end] =
                swept(sweep, split_at(algebra, split, atom_bound(sweep, atom, end)), is_upper);
    return sign ? bounds[(sign > 0) == is_upper] : further(sweep, is_upper, bounds[0], bounds[1]);
}

static const Poly *swept(Sweep *sweep, const Poly *poly, bool is_upper) {
    Algebra *algebra = sweep->algebra;
    if (!poly || !moves(sweep, poly))
        return poly;
    if (sweep->steps_left-- <= 0)
        return NULL;
    const Trend trend = trend_of(sweep, poly);
    if (trend != WANDERS)
        return at_end(sweep, poly, (trend == RISES) == is_upper);

    const Atom *top = poly_top(poly);
    const Split split = poly_split(algebra, poly, top);
    if (!moves(sweep, split.slope) && !moves(sweep, split.rest) &&
        atom_trend(sweep, top) != WANDERS) {
        /* A stride of either sign. */
        const Poly *part = poly_subtract(algebra, poly, split.rest);
        return poly_add(
            algebra, split.rest,
            further(sweep, is_upper, at_end(sweep, part, false), at_end(sweep, part, true)));
    }
    const int sign = is_min_or_max(top) ? sign_of(sweep, split.slope) : 0;
    if (sign) {
        const bool is_maximum = (top->kind == ATOM_MAX) == (sign > 0);
        sweep->is_reached &= is_maximum == is_upper;
        return further(sweep, is_maximum,
                       swept(sweep, split_at(algebra, split, top->operands[0]), is_upper),
                       swept(sweep, split_at(algebra, split, top->operands[1]), is_upper));
    }
    return relaxed(sweep, split, top, is_upper);
}

const Poly *variable_bound(Algebra *algebra, const Scope *scope, const Atom *variable,
                           bool is_upper) {
    const Poly *bound = NULL;
    for (const Scope *link = scope; link; link = link->parent)
        if (link->subject == variable && link->is_upper == is_upper) {
            bound = bound ? poly_apply(algebra, is_upper ? ATOM_MIN : ATOM_MAX, bound, link->bound)
                          : link->bound;
            if (!bound)
                return NULL;
        }
    return simplified(algebra, scope, bound);
}

const Poly *extreme_in(Algebra *algebra, const Scope *scope, const Poly *poly, bool is_upper,
                       bool *is_reached) {
    Sweep sweep = {algebra, scope, .is_reached = true, .steps_left = STEPS_PER_EXTREME};
    while ((sweep.variable = poly_newest_variable(poly))) {
        for (int end = 0; end < 2; end++)
            sweep.ends[end] = variable_bound(algebra, scope, sweep.variable, end);
        sweep.is_reached &= sweep.variable->kind == ATOM_COUNTER;
        poly = simplified(algebra, scope, swept(&sweep, poly, is_upper));
    }
    *is_reached &= sweep.is_reached;
    return poly;
}
