/* A proof replaces the newest atom by one of its bounds, again and again, until the sign shows. */
#include "algebra/prove.h"

#include "algebra/outline.h"

enum { STEPS_PER_PROOF = 120, ANSWERS_KEPT = 1021 };

typedef struct Answer {
    const Scope *scope;
    const Poly *claim;
    bool holds;
} Answer;

typedef struct {
    Algebra *algebra;
    const Scope *scope;
    int steps_left;
} Proof;

static bool holds(Proof *proof, const Poly *claim);

static bool holds_at(Proof *proof, Split claim, const Poly *value) {
    return holds(proof, split_at(proof->algebra, claim, value));
}

static bool is_positive(Proof *proof, const Poly *poly) {
    return holds(proof, poly_plus(proof->algebra, poly, -1));
}

static bool holds_for_floor(Proof *proof, Split claim, const Atom *atom, bool needs_upper) {
    Algebra *algebra = proof->algebra;
    const Poly *a = atom->operands[0], *b = atom->operands[1];
    if (!is_positive(proof, b))
        return false;
    /* b * floor(a / b) lies in (a - b, a], and the claim need only exceed -1. */
    const Poly *slack = poly_plus(algebra, b, -1);
    const Split scaled = {claim.slope,
                          poly_add(algebra, poly_multiply(algebra, claim.rest, b), slack)};
    if (holds_at(proof, scaled, needs_upper ? a : poly_subtract(algebra, a, slack)))
        return true;
    return holds(proof, a) && holds_at(proof, claim, needs_upper ? a : poly_constant(algebra, 0));
}

/* For operators that stay between 0 and something simple while their first operand is not below 0.
 */
static bool holds_for_reduction(Proof *proof, Split claim, const Atom *atom, bool needs_upper) {
    Algebra *algebra = proof->algebra;
    const Poly *a = atom->operands[0], *b = atom->operands[1];
    if (atom->kind == ATOM_REMAINDER && needs_upper && is_positive(proof, b) &&
        holds_at(proof, claim, poly_plus(algebra, b, -1)))
        return true;
    if (atom->kind == ATOM_BIT_AND && holds(proof, b) &&
        holds_at(proof, claim, needs_upper ? b : poly_constant(algebra, 0)))
        return true;
    if (atom->kind == ATOM_WRAP && atom->type->is_signed && !needs_upper)
        return false;
    return holds(proof, a) && holds_at(proof, claim, needs_upper ? a : poly_constant(algebra, 0));
}

static bool holds_for_operator(Proof *proof, Split claim, const Atom *atom, bool needs_upper) {
    const Poly *a = atom->operands[0], *b = atom->operands[1];
    switch (atom->kind) {
    case ATOM_MIN:
    case ATOM_MAX:
        if ((atom->kind == ATOM_MIN) == needs_upper)
            return holds_at(proof, claim, a) || holds_at(proof, claim, b);
        return holds_at(proof, claim, a) && holds_at(proof, claim, b);
    case ATOM_SELECT: return holds_at(proof, claim, b) && holds_at(proof, claim, atom->operands[2]);
    case ATOM_FLOOR: return holds_for_floor(proof, claim, atom, needs_upper);
    case ATOM_QUOTIENT:
        return is_positive(proof, b) && holds(proof, a) &&
               holds_for_floor(proof, claim, atom, needs_upper);
    case ATOM_REMAINDER:
    case ATOM_BIT_AND:
    case ATOM_WRAP: return holds_for_reduction(proof, claim, atom, needs_upper);
    case ATOM_BIT_OR:
    case ATOM_BIT_XOR:
        return holds(proof, a) && holds(proof, b) &&
               holds_at(proof, claim,
                        needs_upper ? poly_add(proof->algebra, a, b)
                                    : poly_constant(proof->algebra, 0));
    default: return false;
    }
}

static bool holds_by_bound(Proof *proof, Split claim, const Atom *atom, bool needs_upper) {
    for (const Scope *scope = proof->scope; scope; scope = scope->parent)
        if (scope->subject == atom && scope->is_upper == needs_upper &&
            holds_at(proof, claim, scope->bound))
            return true;
    return holds_for_operator(proof, claim, atom, needs_upper) ||
           holds_at(
               proof, claim,
               poly_constant(proof->algebra, needs_upper ? atom->outline.high : atom->outline.low));
}

/* Facts that bound nothing, such as n * m >= 1, can only be matched. */
static bool is_stated(const Proof *proof, const Poly *claim) {
    for (const Scope *scope = proof->scope; scope; scope = scope->parent)
        if (scope->fact && !scope->subject && scope->fact->outline.level == claim->outline.level &&
            poly_is_plainly_at_least(claim, scope->fact))
            return true;
    return false;
}

static bool holds(Proof *proof, const Poly *claim) {
    if (!claim || claim->outline.low >= 0 || claim->outline.high < 0)
        return claim && claim->outline.low >= 0;
    if (proof->steps_left-- <= 0)
        return false;
    claim = poly_divided(proof->algebra, claim, poly_content(claim));
    if (is_stated(proof, claim))
        return true;
    const Atom *top = poly_top(claim);
    const Split split = poly_split(proof->algebra, claim, top);
    if (holds(proof, split.slope))
        return holds_by_bound(proof, split, top, false);
    if (holds(proof, poly_times(proof->algebra, split.slope, -1)))
        return holds_by_bound(proof, split, top, true);
    /* The slope may have either sign, so both ends count. */
    return holds_by_bound(proof, split, top, false) && holds_by_bound(proof, split, top, true);
}

bool proves(Algebra *algebra, const Scope *scope, const Poly *at_least_zero) {
    if (!at_least_zero || at_least_zero->outline.low >= 0 || at_least_zero->outline.high < 0)
        return at_least_zero && at_least_zero->outline.low >= 0;
    if (!algebra->answers)
        algebra->answers = arena_alloc(algebra->arena, ANSWERS_KEPT * sizeof(Answer));
    Answer *answer =
        &algebra->answers[((uintptr_t)scope * 31 + (uintptr_t)at_least_zero) % ANSWERS_KEPT];
    if (answer->scope != scope || answer->claim != at_least_zero)
        *answer = (Answer){scope, at_least_zero,
                           holds(&(Proof){algebra, scope, STEPS_PER_PROOF}, at_least_zero)};
    return answer->holds;
}

bool proves_positive(Algebra *algebra, const Scope *scope, const Poly *poly) {
    return proves(algebra, scope, poly_plus(algebra, poly, -1));
}

bool proves_order(Algebra *algebra, const Scope *scope, const Poly *lower, const Poly *higher) {
    return proves(algebra, scope, poly_subtract(algebra, higher, lower));
}

int proved_sign(Algebra *algebra, const Scope *scope, const Poly *poly) {
    if (proves(algebra, scope, poly))
        return 1;
    return proves(algebra, scope, poly_times(algebra, poly, -1)) ? -1 : 0;
}

static const Poly *simplify(const Atom *original, void *context) {
    const Proof *proof = context;
    Algebra *algebra = proof->algebra;
    if (original->kind == ATOM_MIN || original->kind == ATOM_MAX) {
        const Poly *a = poly_map(algebra, original->operands[0], simplify, context);
        const Poly *b = poly_map(algebra, original->operands[1], simplify, context);
        const int sign = proved_sign(algebra, proof->scope, poly_subtract(algebra, a, b));
        if (sign)
            return (sign > 0) == (original->kind == ATOM_MAX) ? a : b;
        return poly_apply(algebra, original->kind, a, b);
    }
    if (original->kind == ATOM_WRAP) {
        const Poly *value = poly_map(algebra, original->operands[0], simplify, context);
        const Type *type = original->type;
        const bool fits =
            proves_order(algebra, proof->scope, poly_constant(algebra, type_lowest(type)), value) &&
            proves_order(algebra, proof->scope, value, poly_constant(algebra, type_highest(type)));
        return fits ? value : poly_wrap(algebra, type, value);
    }
    return atom_map_operands(algebra, original, simplify, context);
}

const Poly *simplified(Algebra *algebra, const Scope *scope, const Poly *poly) {
    if (!poly_has(poly, ATOM_MIN) && !poly_has(poly, ATOM_MAX) && !poly_has(poly, ATOM_WRAP))
        return poly;
    return poly_map(algebra, poly, simplify, &(Proof){algebra, scope, 0});
}
