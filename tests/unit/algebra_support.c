#include "algebra_support.h"

#include "algebra/notation.h"
#include "ir/expr.h"

Algebra *algebra;
const Poly *n, *m;

const Poly *input(const char *name, const Type *type) {
    Symbol *symbol = symbol_new(algebra->arena, name, type, NO_PLACE);
    return poly_input(algebra, expr_symbol(algebra->arena, symbol, NO_PLACE));
}

void algebra_set_up(void) {
    Arena *arena = arena_new();
    algebra = ARENA_NEW(arena, Algebra);
    algebra->arena = arena;
    n = input("n", &type_int);
    m = input("m", &type_int);
}

void algebra_tear_down(void) { arena_free(algebra->arena); }

typedef struct {
    Arena *arena;
    const PolyVec *counters;
} Names;

static const char *name_of(const Atom *atom, void *context) {
    const Names *names = context;
    for (size_t i = 0; i < names->counters->count; i++)
        if (poly_atom(names->counters->items[i]) == atom)
            return arena_printf(names->arena, "%c", 'i' + (int)i);
    if (atom->kind == ATOM_LOAD)
        return arena_printf(names->arena, "load(%s, %s)", expr_describe(names->arena, atom->expr),
                            poly_text(names->arena, atom->operands[0], names->counters));
    return atom->kind == ATOM_INPUT ? expr_describe(names->arena, atom->expr) : "?";
}

const char *poly_text(Arena *arena, const Poly *poly, const PolyVec *counters) {
    Names names = {arena, counters};
    return poly ? notate(&(Notation){arena, name_of, &names, .prefix = ""}, poly) : "NULL";
}

static Wide rounded_down(Wide a, Wide b) {
    const Wide remainder = (a % b + b) % b;
    return (a - remainder) / b;
}

Wide operator_value(AtomKind kind, Wide a, Wide b) {
    if (a == UNDEFINED || b == UNDEFINED)
        return UNDEFINED;
    switch (kind) {
    case ATOM_MIN: return a < b ? a : b;
    case ATOM_MAX: return a > b ? a : b;
    case ATOM_FLOOR: return b ? rounded_down(a, b) : UNDEFINED;
    case ATOM_QUOTIENT: return b ? a / b : UNDEFINED;
    case ATOM_REMAINDER: return b ? a % b : UNDEFINED;
    case ATOM_POWER: return a >= 0 && a < 64 ? (Wide)1 << a : UNDEFINED;
    case ATOM_BIT_AND: return a & b;
    case ATOM_BIT_OR: return a | b;
    case ATOM_BIT_XOR: return a ^ b;
    case ATOM_NONNEGATIVE: return a >= 0;
    case ATOM_ZERO: return a == 0;
    case ATOM_BOTH: return a && b;
    default: return UNDEFINED;
    }
}

Wide wrapped_value(const Type *type, Wide value) {
    const Wide modulus = (Wide)1 << (8 * type->size), low_bits = value & (modulus - 1);
    if (value == UNDEFINED)
        return UNDEFINED;
    return type->is_signed && low_bits >= modulus / 2 ? low_bits - modulus : low_bits;
}

static Wide atom_value(const Atom *atom, LeafValue *leaf_value) {
    if (atom->kind < ATOM_MIN)
        return leaf_value(atom);
    const Wide a = poly_value(atom->operands[0], leaf_value);
    if (atom->kind == ATOM_WRAP)
        return wrapped_value(atom->type, a);
    if (atom->kind == ATOM_SELECT)
        return a == UNDEFINED ? a : poly_value(atom->operands[a ? 1 : 2], leaf_value);
    const Wide b = atom->operands[1] ? poly_value(atom->operands[1], leaf_value) : 0;
    return operator_value(atom->kind, a, b);
}

Wide poly_value(const Poly *poly, LeafValue *leaf_value) {
    Wide total = 0;
    for (const Term *term = poly->terms; term < poly->terms + poly->count; term++) {
        Wide value = term->coefficient;
        for (int i = 0; i < term->degree; i++) {
            const Wide factor = atom_value(term->factors[i], leaf_value);
            if (factor == UNDEFINED || __builtin_mul_overflow(value, factor, &value))
                return UNDEFINED;
        }
        if (__builtin_add_overflow(total, value, &total))
            return UNDEFINED;
    }
    return total;
}
