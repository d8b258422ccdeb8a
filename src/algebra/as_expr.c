#include "algebra/as_expr.h"

#include "ir/build.h"
#include "ir/clone.h"

enum { HEAVIEST = 60 };

static Expr *number(Arena *arena, Wide value, Place place) {
    return expr_integer(arena, value == (int32_t)value ? &type_int : &type_long, (int64_t)value,
                        place);
}

static Expr *rounded_down(Arena *arena, Expr *dividend, Wide divisor, Place place) {
    Expr *is_negative =
        expr_arithmetic(arena, BINARY_LESS, expr_clone(arena, dividend), number(arena, 0, place));
    Expr *lowering =
        expr_long(arena, BINARY_MULTIPLY, is_negative, number(arena, divisor - 1, place));
    return expr_long(arena, BINARY_DIVIDE, expr_long(arena, BINARY_SUBTRACT, dividend, lowering),
                     number(arena, divisor, place));
}

static Expr *atom_as_expr(Arena *arena, const Atom *atom, Place place) {
    if (atom->kind == ATOM_INPUT)
        return type_is_integer(atom->expr->type) ? expr_clone(arena, atom->expr) : NULL;
    Expr *operands[COUNT_OF(atom->operands)] = {0};
    for (size_t i = 0; i < COUNT_OF(operands) && atom->operands[i]; i++)
        if (!(operands[i] = poly_as_expr(arena, atom->operands[i], place)))
            return NULL;
    Expr *a = operands[0], *b = operands[1];
    const Poly *second = atom->operands[1];
    const Wide divisor = second && poly_is_constant(second) ? second->outline.low : 0;
    switch (atom->kind) {
    case ATOM_MIN:
    case ATOM_MAX:
        return expr_choice(arena,
                           expr_arithmetic(arena,
                                           atom->kind == ATOM_MIN ? BINARY_LESS : BINARY_GREATER,
                                           expr_clone(arena, a), expr_clone(arena, b)),
                           a, b);
    case ATOM_FLOOR: return divisor > 0 ? rounded_down(arena, a, divisor, place) : NULL;
    case ATOM_QUOTIENT: return divisor > 0 ? expr_arithmetic(arena, BINARY_DIVIDE, a, b) : NULL;
    case ATOM_REMAINDER: return divisor > 0 ? expr_arithmetic(arena, BINARY_REMAINDER, a, b) : NULL;
    case ATOM_WRAP: return expr_cast(arena, atom->type, a);
    case ATOM_NONNEGATIVE:
        return expr_arithmetic(arena, BINARY_GREATER_EQUAL, a, number(arena, 0, place));
    case ATOM_ZERO: return expr_not(arena, a);
    case ATOM_BOTH: return expr_both(arena, a, b);
    case ATOM_SELECT: return expr_choice(arena, a, b, operands[2]);
    default: return NULL;
    }
}

Expr *poly_as_expr(Arena *arena, const Poly *poly, Place place) {
    if (!poly_is_invariant(poly) || poly->outline.weight > HEAVIEST)
        return NULL;
    Expr *sum = expr_convert(arena, &type_long, number(arena, 0, place));
    for (const Term *term = poly->terms; term < poly->terms + poly->count; term++) {
        const bool subtracts = term > poly->terms && term->coefficient < 0;
        if (term->coefficient != (int64_t)term->coefficient)
            return NULL;
        Expr *product = number(arena, subtracts ? -term->coefficient : term->coefficient, place);
        for (int i = 0; i < term->degree; i++) {
            Expr *factor = atom_as_expr(arena, term->factors[i], place);
            if (!factor)
                return NULL;
            product = expr_long(arena, BINARY_MULTIPLY, product, factor);
        }
        sum = expr_long(arena, subtracts ? BINARY_SUBTRACT : BINARY_ADD, sum, product);
    }
    return sum;
}
