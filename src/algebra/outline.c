#include "algebra/outline.h"

/* A bound of this size stands for none. */
#define ENDLESS ((Wide)1 << 120)
/* No loop that ends has more trips. */
#define MOST_TRIPS ((Wide)1 << 62)

typedef struct {
    Wide low, high;
} Interval;

static Wide least(Wide a, Wide b) { return a < b ? a : b; }
static Wide most(Wide a, Wide b) { return a > b ? a : b; }
static Wide saturated(Wide value) { return most(-ENDLESS, least(value, ENDLESS)); }

static Wide product(Wide a, Wide b) {
    Wide result;
    if (__builtin_mul_overflow(a, b, &result))
        return (a < 0) == (b < 0) ? ENDLESS : -ENDLESS;
    return saturated(result);
}

static Interval interval_product(Interval a, Interval b) {
    const Wide corners[] = {product(a.low, b.low), product(a.low, b.high), product(a.high, b.low),
                            product(a.high, b.high)};
    return (Interval){least(least(corners[0], corners[1]), least(corners[2], corners[3])),
                      most(most(corners[0], corners[1]), most(corners[2], corners[3]))};
}

static Interval interval_sum(Interval a, Interval b) {
    return (Interval){least(a.low, b.low) == -ENDLESS ? -ENDLESS : saturated(a.low + b.low),
                      most(a.high, b.high) == ENDLESS ? ENDLESS : saturated(a.high + b.high)};
}

static Wide magnitude(Interval a) { return most(wide_abs(a.low), wide_abs(a.high)); }

bool outline_is_bounded(const Outline *outline) {
    return outline->low > -ENDLESS && outline->high < ENDLESS;
}

Wide type_lowest(const Type *type) {
    if (type->size > type_long.size)
        return type->is_signed ? -ENDLESS : 0;
    return type->is_signed ? -((Wide)1 << (8 * type->size - 1)) : 0;
}

Wide type_highest(const Type *type) {
    if (type->size > type_long.size)
        return ENDLESS;
    return type->kind == TYPE_BOOL ? 1 : ((Wide)1 << (8 * type->size - type->is_signed)) - 1;
}

static Interval quotient_interval(Interval a, Interval b) {
    if (b.low < 0 || magnitude(a) == ENDLESS)
        return (Interval){-magnitude(a), magnitude(a)};
    const Wide smallest = most(b.low, 1);
    return (Interval){least(wide_floor(a.low, smallest), 0), most(a.high / smallest, 0)};
}

static Interval remainder_interval(Interval a, Interval b) {
    const Wide limit = magnitude(b) == ENDLESS ? ENDLESS : most(magnitude(b) - 1, 0);
    return (Interval){most(-limit, least(a.low, 0)), least(limit, most(a.high, 0))};
}

static Interval bits_interval(AtomKind kind, Interval a, Interval b) {
    if (kind == ATOM_BIT_AND && (a.low >= 0 || b.low >= 0))
        return (Interval){0, least(a.low >= 0 ? a.high : ENDLESS, b.low >= 0 ? b.high : ENDLESS)};
    Wide power = 1;
    while (power < ENDLESS && (power <= most(a.high, b.high) || -power > least(a.low, b.low)))
        power *= 2;
    return (Interval){a.low >= 0 && b.low >= 0 ? 0 : -power, power == ENDLESS ? power : power - 1};
}

static Interval operand_interval(const Atom *atom, int number) {
    const Poly *operand = atom->operands[number];
    return operand ? (Interval){operand->outline.low, operand->outline.high} : (Interval){0, 0};
}

static Interval atom_interval(const Atom *atom) {
    const Interval a = operand_interval(atom, 0), b = operand_interval(atom, 1),
                   c = operand_interval(atom, 2);
    switch (atom->kind) {
    case ATOM_INPUT:
    case ATOM_LOAD:
    case ATOM_UNKNOWN:
    case ATOM_ROW:
    case ATOM_WRAP: return (Interval){type_lowest(atom->type), type_highest(atom->type)};
    case ATOM_TRIPS:
    case ATOM_COUNTER: return (Interval){0, MOST_TRIPS};
    case ATOM_STRING_SIZE: return (Interval){1, MOST_TRIPS};
    case ATOM_MIN: return (Interval){least(a.low, b.low), least(a.high, b.high)};
    case ATOM_MAX: return (Interval){most(a.low, b.low), most(a.high, b.high)};
    case ATOM_FLOOR:
    case ATOM_QUOTIENT: return quotient_interval(a, b);
    case ATOM_REMAINDER: return remainder_interval(a, b);
    case ATOM_POWER: return (Interval){1, (Wide)1 << least(most(a.high, 0), 63)};
    case ATOM_BIT_AND:
    case ATOM_BIT_OR:
    case ATOM_BIT_XOR: return bits_interval(atom->kind, a, b);
    case ATOM_NONNEGATIVE:
    case ATOM_ZERO:
    case ATOM_BOTH: return (Interval){0, 1};
    case ATOM_SELECT: return (Interval){least(b.low, c.low), most(b.high, c.high)};
    }
    return (Interval){-ENDLESS, ENDLESS};
}

static void include(Outline *whole, const Outline *part) {
    whole->level = (unsigned)most(whole->level, part->level);
    whole->weight += part->weight;
    whole->kinds |= part->kinds;
}

Outline atom_outline(const Atom *atom) {
    const Interval interval = atom_interval(atom);
    Outline outline = {0, 1, 1U << atom->kind, interval.low, interval.high};
    if (atom->kind == ATOM_COUNTER || atom->kind == ATOM_UNKNOWN || atom->kind == ATOM_ROW)
        outline.level = atom->id;
    for (size_t i = 0; i < COUNT_OF(atom->operands) && atom->operands[i]; i++)
        include(&outline, &atom->operands[i]->outline);
    return outline;
}

Outline terms_outline(const Term *terms, int count) {
    Outline outline = {.weight = (unsigned)count};
    Interval sum = {0, 0};
    for (const Term *term = terms; term < terms + count; term++) {
        Interval interval = {term->coefficient, term->coefficient};
        for (int i = 0; i < term->degree; i++) {
            const Outline *factor = &term->factors[i]->outline;
            include(&outline, factor);
            interval = interval_product(interval, (Interval){factor->low, factor->high});
        }
        sum = interval_sum(sum, interval);
    }
    outline.low = sum.low;
    outline.high = sum.high;
    return outline;
}
