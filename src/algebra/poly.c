#include "algebra/poly.h"

#include "algebra/outline.h"
#include "ir/expr.h"

#include <string.h>

#define MAX_COEFFICIENT ((Wide)1 << 80)
enum { MAX_WEIGHT = 300 };

typedef struct InternEntry {
    uint64_t hash;
    const void *item;
    struct InternEntry *next;
} InternEntry;

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32);
}

static InternEntry *chain_of(const InternTable *table, uint64_t hash) {
    return table->capacity ? table->buckets[hash % table->capacity] : NULL;
}

static void link_entry(InternTable *table, InternEntry *entry) {
    InternEntry **bucket = &table->buckets[entry->hash % table->capacity];
    entry->next = *bucket;
    *bucket = entry;
}

static void table_add(Arena *arena, InternTable *table, uint64_t hash, const void *item) {
    if (table->count == table->capacity) {
        const InternTable old = *table;
        table->capacity = old.capacity ? 2 * old.capacity : 64;
        table->buckets = (InternEntry **)arena_alloc(arena, table->capacity * sizeof(void *));
        for (size_t i = 0; i < old.capacity; i++)
            for (InternEntry *entry = old.buckets[i], *next; entry; entry = next) {
                next = entry->next;
                link_entry(table, entry);
            }
    }
    InternEntry *entry = ARENA_NEW(arena, InternEntry);
    *entry = (InternEntry){hash, item, NULL};
    link_entry(table, entry);
    table->count++;
}

Wide wide_gcd(Wide a, Wide b) { return b == 0 ? wide_abs(a) : wide_gcd(b, a % b); }

Wide wide_floor(Wide dividend, Wide divisor) {
    const bool rounded_up = dividend % divisor != 0 && (dividend < 0) != (divisor < 0);
    return dividend / divisor - rounded_up;
}

/* Higher degrees first, then older atoms. */
static int compare_factors(const Term *a, const Term *b) {
    if (a->degree != b->degree)
        return b->degree - a->degree;
    for (int i = 0; i < a->degree; i++)
        if (a->factors[i] != b->factors[i])
            return a->factors[i]->id < b->factors[i]->id ? -1 : 1;
    return 0;
}

typedef struct {
    Term terms[MAX_TERMS];
    int count;
    bool is_too_large;
} Sum;

static void sum_start(Sum *sum) {
    sum->count = 0;
    sum->is_too_large = false;
}

static void sum_add(Sum *sum, const Term *term) {
    int at = 0;
    while (at < sum->count && compare_factors(&sum->terms[at], term) < 0)
        at++;
    Term *place = &sum->terms[at];
    if (wide_abs(term->coefficient) > MAX_COEFFICIENT) {
        sum->is_too_large = true;
    } else if (at < sum->count && compare_factors(place, term) == 0) {
        place->coefficient += term->coefficient;
        if (place->coefficient == 0)
            memmove(place, place + 1, (size_t)(--sum->count - at) * sizeof *place);
    } else if (term->coefficient != 0) {
        if (sum->count == MAX_TERMS) {
            sum->is_too_large = true;
            return;
        }
        memmove(place + 1, place, (size_t)(sum->count++ - at) * sizeof *place);
        *place = *term;
    }
}

static bool sum_equals(const Sum *sum, const Poly *poly) {
    if (sum->count != poly->count)
        return false;
    for (int i = 0; i < sum->count; i++)
        if (sum->terms[i].coefficient != poly->terms[i].coefficient ||
            compare_factors(&sum->terms[i], &poly->terms[i]) != 0)
            return false;
    return true;
}

static const Poly *sum_finish(Algebra *algebra, const Sum *sum) {
    if (sum->is_too_large)
        return NULL;
    uint64_t hash = 1;
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++) {
        hash = mix(hash, (uint64_t)term->coefficient);
        for (int i = 0; i < term->degree; i++)
            hash = mix(hash, term->factors[i]->id);
    }
    for (InternEntry *entry = chain_of(&algebra->polys, hash); entry; entry = entry->next)
        if (entry->hash == hash && sum_equals(sum, entry->item))
            return entry->item;

    const Outline outline = terms_outline(sum->terms, sum->count);
    if (outline.weight > MAX_WEIGHT)
        return NULL;
    const size_t bytes = (size_t)sum->count * sizeof(Term);
    Poly *poly = arena_alloc(algebra->arena, sizeof(Poly) + bytes);
    poly->outline = outline;
    poly->count = sum->count;
    memcpy(poly->terms, sum->terms, bytes);
    table_add(algebra->arena, &algebra->polys, hash, poly);
    return poly;
}

const Poly *poly_of_terms(Algebra *algebra, const Term *terms, int count) {
    Sum sum;
    sum_start(&sum);
    for (int i = 0; i < count; i++)
        sum_add(&sum, &terms[i]);
    return sum_finish(algebra, &sum);
}

const Poly *poly_constant(Algebra *algebra, Wide value) {
    return poly_of_terms(algebra, &(Term){.coefficient = value}, 1);
}

const Poly *poly_of_atom(Algebra *algebra, const Atom *atom) {
    return poly_of_terms(algebra, &(Term){1, 1, {atom}}, 1);
}

static uint64_t expr_hash(const Expr *expr) {
    switch (expr->kind) {
    case EXPR_SYMBOL: return (uintptr_t)expr->symbol;
    case EXPR_CONVERT: return expr_hash(expr->convert.operand);
    case EXPR_UNARY: return expr_hash(expr->unary.operand);
    case EXPR_BINARY: return mix(expr_hash(expr->binary.left), expr_hash(expr->binary.right));
    case EXPR_MEMBER: return mix(expr_hash(expr->member.object), (uintptr_t)expr->member.field);
    case EXPR_FLOATING: {
        uint64_t bits;
        memcpy(&bits, &expr->number.floating, sizeof bits);
        return bits;
    }
    default: return expr->kind;
    }
}

static bool atoms_equal(const Atom *a, const Atom *b) {
    for (size_t i = 0; i < COUNT_OF(a->operands); i++)
        if (a->operands[i] != b->operands[i])
            return false;
    return a->kind == b->kind && expr_equal(a->expr, b->expr) &&
           (!a->type || (type_lowest(a->type) == type_lowest(b->type) &&
                         type_highest(a->type) == type_highest(b->type)));
}

const Poly *poly_intern_atom(Algebra *algebra, Atom atom) {
    uint64_t hash = mix(atom.kind, atom.expr ? expr_hash(atom.expr) : 0);
    for (size_t i = 0; i < COUNT_OF(atom.operands); i++)
        hash = mix(hash, (uintptr_t)atom.operands[i]);
    for (InternEntry *entry = chain_of(&algebra->atoms, hash); entry; entry = entry->next)
        if (entry->hash == hash && atoms_equal(&atom, entry->item))
            return poly_of_atom(algebra, entry->item);

    Atom *kept = ARENA_NEW(algebra->arena, Atom);
    *kept = atom;
    kept->id = ++algebra->last_id;
    kept->outline = atom_outline(kept);
    if (kept->outline.level != kept->id)
        table_add(algebra->arena, &algebra->atoms, hash, kept);
    return poly_of_atom(algebra, kept);
}

static void sum_of_two(Sum *sum, const Poly *a, const Poly *b, int sign) {
    sum_start(sum);
    sum->count = a->count;
    memcpy(sum->terms, a->terms, (size_t)a->count * sizeof(Term));
    for (int i = 0; i < b->count; i++) {
        Term term = b->terms[i];
        term.coefficient *= sign;
        sum_add(sum, &term);
    }
}

static const Poly *add_multiple(Algebra *algebra, const Poly *a, const Poly *b, int sign) {
    if (!a || !b)
        return NULL;
    if (b->count == 0)
        return a;
    Sum sum;
    sum_of_two(&sum, a, b, sign);
    return sum_finish(algebra, &sum);
}

bool poly_is_plainly_at_least(const Poly *a, const Poly *b) {
    Sum sum;
    sum_of_two(&sum, a, b, -1);
    return !sum.is_too_large && terms_outline(sum.terms, sum.count).low >= 0;
}

const Poly *poly_add(Algebra *algebra, const Poly *a, const Poly *b) {
    return add_multiple(algebra, a, b, 1);
}

const Poly *poly_subtract(Algebra *algebra, const Poly *a, const Poly *b) {
    return add_multiple(algebra, a, b, -1);
}

static bool multiply_terms(const Term *a, const Term *b, Term *product) {
    Wide coefficient;
    if (a->degree + b->degree > MAX_DEGREE ||
        __builtin_mul_overflow(a->coefficient, b->coefficient, &coefficient) ||
        coefficient < -MAX_COEFFICIENT)
        return false;
    *product = (Term){coefficient, a->degree + b->degree, {NULL}};
    for (int i = 0, j = 0; i + j < product->degree;) {
        const Atom **next = &product->factors[i + j];
        if (j == b->degree || (i < a->degree && a->factors[i]->id < b->factors[j]->id))
            *next = a->factors[i++];
        else
            *next = b->factors[j++];
    }
    return true;
}

const Poly *poly_multiply(Algebra *algebra, const Poly *a, const Poly *b) {
    if (!a || !b)
        return NULL;
    Sum sum;
    sum_start(&sum);
    for (int i = 0; i < a->count; i++)
        for (int j = 0; j < b->count; j++) {
            Term product;
            if (!multiply_terms(&a->terms[i], &b->terms[j], &product))
                return NULL;
            sum_add(&sum, &product);
        }
    return sum_finish(algebra, &sum);
}

const Poly *poly_plus(Algebra *algebra, const Poly *a, Wide amount) {
    return poly_add(algebra, a, poly_constant(algebra, amount));
}

const Poly *poly_times(Algebra *algebra, const Poly *a, Wide factor) {
    return factor == 1 ? a : poly_multiply(algebra, a, poly_constant(algebra, factor));
}

const Poly *poly_divided(Algebra *algebra, const Poly *a, Wide divisor) {
    if (!a || divisor <= 1)
        return a;
    Sum sum;
    sum_start(&sum);
    for (int i = 0; i < a->count; i++) {
        Term term = a->terms[i];
        term.coefficient = wide_floor(term.coefficient, divisor);
        sum_add(&sum, &term);
    }
    return sum_finish(algebra, &sum);
}

bool poly_is_constant(const Poly *poly) {
    return poly && (poly->count == 0 || poly->terms[0].degree == 0);
}

bool poly_is(const Poly *poly, Wide value) {
    return poly_is_constant(poly) && poly_constant_term(poly) == value;
}

bool poly_is_invariant(const Poly *poly) { return poly && poly->outline.level == 0; }

bool poly_has(const Poly *poly, AtomKind kind) {
    return poly && (poly->outline.kinds >> kind & 1U);
}

static bool atom_mentions(const Atom *atom, const Atom *variable) {
    return atom == variable || poly_mentions(atom->operands[0], variable) ||
           poly_mentions(atom->operands[1], variable) || poly_mentions(atom->operands[2], variable);
}

bool poly_mentions(const Poly *poly, const Atom *variable) {
    if (!poly || poly->outline.level <= variable->id)
        return poly && poly->outline.level == variable->id;
    for (const Term *term = poly->terms; term < poly->terms + poly->count; term++)
        for (int i = 0; i < term->degree; i++)
            if (atom_mentions(term->factors[i], variable))
                return true;
    return false;
}

Wide poly_constant_term(const Poly *poly) {
    const Term *last = poly->count ? &poly->terms[poly->count - 1] : NULL;
    return last && last->degree == 0 ? last->coefficient : 0;
}

Wide poly_content(const Poly *poly) {
    Wide content = 0;
    for (int i = 0; i < poly->count && poly->terms[i].degree > 0; i++)
        content = wide_gcd(content, poly->terms[i].coefficient);
    return content;
}

bool poly_is_multiple(const Poly *poly, Wide divisor) {
    return poly && poly_content(poly) % divisor == 0 && poly_constant_term(poly) % divisor == 0;
}

bool poly_is_finer(const Poly *a, const Poly *b) {
    const Term *x = &a->terms[0], *y = &b->terms[0];
    return x->degree != y->degree ? x->degree < y->degree
                                  : wide_abs(x->coefficient) < wide_abs(y->coefficient);
}

const Atom *poly_atom(const Poly *poly) {
    const bool is_atom =
        poly && poly->count == 1 && poly->terms[0].degree == 1 && poly->terms[0].coefficient == 1;
    return is_atom ? poly->terms[0].factors[0] : NULL;
}

const Atom *poly_top(const Poly *poly) {
    const Atom *top = NULL;
    for (const Term *term = poly->terms; term < poly->terms + poly->count; term++)
        for (int i = 0; i < term->degree; i++) {
            const Atom *atom = term->factors[i];
            if (atom->outline.level == poly->outline.level && (!top || atom->id > top->id))
                top = atom;
        }
    return top;
}

const Atom *poly_newest_variable(const Poly *poly) {
    if (!poly || poly->outline.level == 0)
        return NULL;
    const Atom *top = poly_top(poly);
    for (size_t i = 0; i < COUNT_OF(top->operands) && top->operands[i]; i++)
        if (top->operands[i]->outline.level == poly->outline.level)
            return poly_newest_variable(top->operands[i]);
    return top;
}

Split poly_split(Algebra *algebra, const Poly *poly, const Atom *atom) {
    if (!poly)
        return (Split){NULL, NULL};
    Sum slope, rest;
    sum_start(&slope);
    sum_start(&rest);
    for (int i = 0; i < poly->count; i++) {
        Term term = poly->terms[i];
        int at = 0;
        while (at < term.degree && term.factors[at] != atom)
            at++;
        const bool has_atom = at < term.degree;
        for (term.degree -= has_atom; at < term.degree; at++)
            term.factors[at] = term.factors[at + 1];
        sum_add(has_atom ? &slope : &rest, &term);
    }
    return (Split){sum_finish(algebra, &slope), sum_finish(algebra, &rest)};
}

const Poly *split_at(Algebra *algebra, Split split, const Poly *value) {
    return poly_add(algebra, poly_multiply(algebra, split.slope, value), split.rest);
}

bool term_divide(Term *term, const Term *divisor) {
    int kept = 0, matched = 0;
    for (int i = 0; i < term->degree; i++)
        if (matched < divisor->degree && term->factors[i] == divisor->factors[matched])
            matched++;
        else
            term->factors[kept++] = term->factors[i];
    term->degree = kept;
    return matched == divisor->degree;
}

const Poly *poly_nearest_quotient(Algebra *algebra, const Poly *dividend, const Term *divisor) {
    Sum sum;
    sum_start(&sum);
    const Wide size = wide_abs(divisor->coefficient), sign = divisor->coefficient / size;
    for (int i = 0; i < dividend->count; i++) {
        Term term = dividend->terms[i];
        const Wide nearest = (wide_abs(term.coefficient) + (size - 1) / 2) / size;
        term.coefficient = term.coefficient < 0 ? -sign * nearest : sign * nearest;
        if (term_divide(&term, divisor))
            sum_add(&sum, &term);
    }
    return sum_finish(algebra, &sum);
}
