#include "algebra/notation.h"

#include "base/text.h"

/* Which terms of a polynomial are written. */
typedef enum { ALL_TERMS, POSITIVE_TERMS, NEGATED_NEGATIVE_TERMS } Part;

static const char *notate_part(const Notation *notation, const Poly *poly, Part part, bool is_wide);

static const char *widened(const Notation *notation, const char *text) {
    return notation->widen ? arena_printf(notation->arena, "%s(%s)", notation->widen, text) : text;
}

static const char *notate_number(const Notation *notation, Wide magnitude) {
    if (magnitude <= INT64_MAX)
        return arena_printf(notation->arena, "%lld", (long long)magnitude);
    const char *high = widened(notation, notate_number(notation, magnitude >> 32));
    return arena_printf(notation->arena, "(%s * 4294967296 + %lld)", high,
                        (long long)(magnitude & UINT32_MAX));
}

static const char *notate_operand(const Notation *notation, const Poly *poly, bool is_wide) {
    const char *text = notate_part(notation, poly, ALL_TERMS, is_wide);
    const bool is_simple = poly_atom(poly) || (poly_is_constant(poly) && poly->outline.low >= 0);
    return is_simple ? text : arena_printf(notation->arena, "(%s)", text);
}

static const char *notate_comparison(const Notation *notation, const Poly *gap, const char *op) {
    return arena_printf(notation->arena, "%s %s %s",
                        notate_part(notation, gap, POSITIVE_TERMS, true), op,
                        notate_part(notation, gap, NEGATED_NEGATIVE_TERMS, false));
}

static bool is_truth(const Atom *atom) {
    return atom &&
           (atom->kind == ATOM_NONNEGATIVE || atom->kind == ATOM_ZERO || atom->kind == ATOM_BOTH ||
            (atom->kind == ATOM_INPUT && atom->type->kind == TYPE_BOOL));
}

static const char *notate_atom_truth(const Notation *notation, const Atom *atom, bool truth);

static const char *notate_truth(const Notation *notation, const Poly *value, bool truth) {
    if (is_truth(poly_atom(value)))
        return notate_atom_truth(notation, poly_atom(value), truth);
    return notate_comparison(notation, value, truth ? "!=" : "==");
}

static const char *notate_atom_truth(const Notation *notation, const Atom *atom, bool truth) {
    if (atom->kind == ATOM_ZERO)
        return notate_truth(notation, atom->operands[0], !truth);
    if (atom->kind == ATOM_NONNEGATIVE)
        return notate_comparison(notation, atom->operands[0], truth ? ">=" : "<");
    if (atom->kind == ATOM_INPUT)
        return arena_printf(notation->arena, "%s%s", truth ? "" : "!",
                            notation->spell_input(atom, notation->context));
    return arena_printf(notation->arena, "(%s %s %s)",
                        notate_truth(notation, atom->operands[0], truth), truth ? "&&" : "||",
                        notate_truth(notation, atom->operands[1], truth));
}

static const char *notate_call(const Notation *notation, const char *name, const Atom *atom) {
    StringVec operands = {0};
    for (size_t i = 0; i < COUNT_OF(atom->operands) && atom->operands[i]; i++)
        VEC_PUSH(notation->arena, operands,
                 atom->kind == ATOM_SELECT && i == 0
                     ? notate_truth(notation, atom->operands[0], true)
                     : notate(notation, atom->operands[i]));
    return arena_printf(notation->arena, "%s%s(%s)", notation->prefix, name,
                        string_join(notation->arena, &operands, ", "));
}

static const char *notate_infix(const Notation *notation, const char *op, const Atom *atom) {
    return arena_printf(notation->arena, "(%s %s %s)",
                        notate_operand(notation, atom->operands[0], true), op,
                        notate_operand(notation, atom->operands[1], false));
}

static const char *notate_atom(const Notation *notation, const Atom *atom, bool is_wide) {
    Arena *arena = notation->arena;
    switch (atom->kind) {
    case ATOM_MIN: return notate_call(notation, "least", atom);
    case ATOM_MAX: return notate_call(notation, "greatest", atom);
    case ATOM_FLOOR: return notate_call(notation, "floor_divide", atom);
    case ATOM_POWER: return notate_call(notation, "power_of_two", atom);
    case ATOM_SELECT: return notate_call(notation, "choose", atom);
    case ATOM_WRAP:
        if (!notation->widen)
            return notate_operand(notation, atom->operands[0], false);
        if (notation->is_c)
            return widened(notation,
                           arena_printf(arena, "(%s)%s", atom->type->spelling,
                                        notate_operand(notation, atom->operands[0], true)));
        return notate_call(notation, arena_printf(arena, "wrapped<%s>", atom->type->spelling),
                           atom);
    case ATOM_QUOTIENT:
        return notation->is_c ? notate_call(notation, "quotient", atom)
                              : notate_infix(notation, "/", atom);
    case ATOM_REMAINDER:
        return notation->is_c ? notate_call(notation, "remainder", atom)
                              : notate_infix(notation, "%", atom);
    case ATOM_BIT_AND: return notate_infix(notation, "&", atom);
    case ATOM_BIT_OR: return notate_infix(notation, "|", atom);
    case ATOM_BIT_XOR: return notate_infix(notation, "^", atom);
    case ATOM_NONNEGATIVE:
    case ATOM_ZERO:
    case ATOM_BOTH:
        return arena_printf(arena, "%s(%s)", notation->widen ? notation->widen : "",
                            notate_atom_truth(notation, atom, true));
    default: {
        const char *text = notation->spell_input(atom, notation->context);
        return is_wide ? widened(notation, text) : text;
    }
    }
}

/* Without its sign. */
static const char *notate_term(const Notation *notation, const Term *term, bool is_wide) {
    const Wide magnitude = wide_abs(term->coefficient);
    is_wide |= term->degree + (magnitude != 1) > 1;
    StringVec factors = {0};
    for (int i = 0; i < term->degree; i++)
        VEC_PUSH(notation->arena, factors,
                 notate_atom(notation, term->factors[i], is_wide && i == 0));
    if (term->degree == 0 || magnitude != 1) {
        const char *number = notate_number(notation, magnitude);
        VEC_PUSH(notation->arena, factors,
                 is_wide && term->degree == 0 ? widened(notation, number) : number);
    }
    return string_join(notation->arena, &factors, " * ");
}

static const char *notate_part(const Notation *notation, const Poly *poly, Part part,
                               bool is_wide) {
    const Term *terms[MAX_TERMS];
    int count = 0;
    for (int sign = 1; sign >= -1; sign -= 2)
        for (int i = 0; i < poly->count; i++)
            if (poly->terms[i].coefficient * sign > 0 &&
                (part == ALL_TERMS || (part == POSITIVE_TERMS) == (sign > 0)))
                terms[count++] = &poly->terms[i];
    if (count == 0)
        return is_wide ? widened(notation, "0") : "0";

    Text text = text_new(notation->arena);
    for (int i = 0; i < count; i++) {
        const bool is_subtracted = part == ALL_TERMS && terms[i]->coefficient < 0;
        const bool leads =
            i == 0 && (is_wide || count > 1 || (is_subtracted && terms[i]->degree > 0));
        text_append(&text, i == 0 ? (is_subtracted ? "-" : "") : is_subtracted ? " - " : " + ");
        text_append(&text, notate_term(notation, terms[i], leads));
    }
    return text_string(&text);
}

const char *notate(const Notation *notation, const Poly *poly) {
    return notate_part(notation, poly, ALL_TERMS, false);
}

const char *notate_fact(const Notation *notation, const Poly *fact) {
    const Term *first = fact->count ? &fact->terms[0] : NULL;
    const Atom *atom = first && first->degree == 1 ? first->factors[0] : NULL;
    const bool says_true =
        fact->count == 2 && first->coefficient == 1 && poly_constant_term(fact) == -1;
    const bool says_false = fact->count == 1 && first->coefficient == -1;
    if (is_truth(atom) && (says_true || says_false))
        return notate_atom_truth(notation, atom, says_true);
    return notate_comparison(notation, fact, ">=");
}

static bool are_opposite(const Poly *a, const Poly *b) {
    if (a->count != b->count)
        return false;
    for (const Term *x = a->terms, *y = b->terms; x < a->terms + a->count; x++, y++) {
        if (x->coefficient != -y->coefficient || x->degree != y->degree)
            return false;
        for (int i = 0; i < x->degree; i++)
            if (x->factors[i] != y->factors[i])
                return false;
    }
    return true;
}

const char *notate_facts(const Notation *notation, const PolyVec *facts) {
    StringVec parts = {0};
    for (size_t i = 0; i < facts->count; i++) {
        const Poly *fact = facts->items[i];
        const bool is_equation = i + 1 < facts->count && are_opposite(fact, facts->items[i + 1]);
        VEC_PUSH(notation->arena, parts,
                 is_equation ? notate_comparison(notation, fact, "==")
                             : notate_fact(notation, fact));
        i += is_equation;
    }
    return string_join(notation->arena, &parts, " && ");
}
