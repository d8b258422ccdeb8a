#include "algebra/scope.h"

#include "algebra/outline.h"
#include "algebra/prove.h"

/* Further guards are only doubts, so that the cost of a proof stays constant. */
enum { MAX_LENGTH = 96 };
/* Unsigned arithmetic with larger factors is a hash, which is meant to wrap. */
enum { LARGEST_STRIDE = 1 << 16 };

static const Scope *extended(Algebra *algebra, const Scope *parent, Scope added) {
    Scope *scope = ARENA_NEW(algebra->arena, Scope);
    *scope = added;
    scope->parent = parent;
    scope->within = added.within ? added.within : parent;
    if (parent) {
        scope->is_doubtful |= parent->is_doubtful;
        scope->has_assumptions = parent->has_assumptions || added.kind == FACT_ASSUMED;
        scope->length = parent->length + 1;
    }
    return scope;
}

const Scope *scope_everywhere(Algebra *algebra) { return extended(algebra, NULL, (Scope){0}); }

const Scope *scope_doubting(Algebra *algebra, const Scope *scope) {
    if (!scope)
        return NULL;
    return extended(algebra, scope->kind == FACT_NONE ? scope->parent : scope,
                    (Scope){.within = scope, .is_doubtful = true});
}

bool scope_encloses(const Scope *outer, const Scope *inner) {
    while (inner && inner != outer)
        inner = inner->within;
    return inner != NULL;
}

/* Finding that code never runs may rest on an assumption, which must then not be lost. */
static const Scope *nowhere(Algebra *algebra, const Scope *scope) {
    return scope->has_assumptions ? scope_doubting(algebra, scope) : NULL;
}

/* Restates a fact on a minimum, a maximum or a quotient as one or two facts on its operands. */
static int restate(Algebra *algebra, const Scope *scope, const Poly *fact, const Poly *parts[2]) {
    for (const Term *term = fact->terms; term < fact->terms + fact->count; term++) {
        const Atom *atom = term->degree == 1 ? term->factors[0] : NULL;
        if (!atom || atom->outline.level != fact->outline.level)
            continue;
        const Split split = poly_split(algebra, fact, atom);
        const Poly *a = atom->operands[0], *b = atom->operands[1];
        if (!poly_is_constant(split.slope))
            continue;
        if (atom->kind == (term->coefficient > 0 ? ATOM_MIN : ATOM_MAX)) {
            parts[0] = split_at(algebra, split, a);
            parts[1] = split_at(algebra, split, b);
            return 2;
        }
        if (atom->kind == ATOM_FLOOR && wide_abs(term->coefficient) == 1 &&
            proves_positive(algebra, scope, b)) {
            const Poly *scaled = poly_multiply(algebra, split.rest, b);
            if (term->coefficient < 0)
                scaled = poly_add(algebra, scaled, poly_plus(algebra, b, -1));
            parts[0] = poly_add(algebra, scaled, poly_times(algebra, a, term->coefficient));
            return 1;
        }
    }
    return 0;
}

/* Fills in the subject and its bound, if the fact is one. */
static void solve(Algebra *algebra, const Scope *scope, Scope *added) {
    const Atom *top = poly_top(added->fact);
    const Split split = poly_split(algebra, added->fact, top);
    const unsigned level = top->outline.level;
    if (level ? level != top->id || poly_mentions(split.slope, top)
              : !poly_is(split.slope, 1) && !poly_is(split.slope, -1))
        return;
    const Poly *slope = split.slope;
    added->is_upper = !proves_positive(algebra, scope, slope);
    if (added->is_upper) {
        slope = poly_times(algebra, slope, -1);
        if (!proves_positive(algebra, scope, slope))
            return;
    }
    added->bound = poly_times(algebra, poly_apply(algebra, ATOM_FLOOR, split.rest, slope),
                              added->is_upper ? 1 : -1);
    added->subject = added->bound ? top : NULL;
}

static const Scope *with_consequences(Algebra *algebra, const Scope *added) {
    const Scope *scope = added;
    const FactKind kind = poly_is_invariant(added->fact) ? FACT_IMPLIED : added->kind;
    for (const Scope *other = added->parent; other && scope; other = other->parent)
        if (other->subject == added->subject && other->is_upper != added->is_upper) {
            const Poly *room = poly_subtract(algebra, added->bound, other->bound);
            scope = scope_with(algebra, scope, kind,
                               poly_times(algebra, room, added->is_upper ? 1 : -1));
        }
    return scope;
}

/* An assumption also serves as a fact, but does not narrow a counter. */
static const Scope *assuming(Algebra *algebra, const Scope *scope, const Poly *fact) {
    Scope added = {.kind = FACT_ASSUMED, .fact = fact};
    if (poly_is_invariant(fact) && !poly_is_constant(fact))
        solve(algebra, scope, &added);
    return extended(algebra, scope, added);
}

const Scope *scope_with(Algebra *algebra, const Scope *scope, FactKind kind, const Poly *fact) {
    if (fact)
        fact = poly_divided(algebra, fact, poly_content(fact));
    if (!scope || proves(algebra, scope, fact))
        return scope;
    if (kind == FACT_ASSUMED)
        return assuming(algebra, scope, fact);
    if (proves_positive(algebra, scope, poly_times(algebra, fact, -1)))
        return nowhere(algebra, scope);
    if (!fact || scope->length > MAX_LENGTH)
        return kind == FACT_TESTED ? scope_doubting(algebra, scope) : scope;

    const Poly *parts[2];
    const int part_count = restate(algebra, scope, fact, parts);
    for (int i = 0; i < part_count; i++)
        scope = scope_with(algebra, scope, kind, parts[i]);
    if (part_count)
        return scope;

    Scope added = {.kind = kind, .fact = fact, .is_doubtful = poly_has(fact, ATOM_UNKNOWN)};
    if (kind == FACT_IMPLIED && !poly_is_invariant(fact))
        return scope;
    solve(algebra, scope, &added);
    if (added.subject)
        return with_consequences(algebra, extended(algebra, scope, added));
    return poly_is_invariant(fact) ? extended(algebra, scope, added)
                                   : scope_doubting(algebra, scope);
}

static bool may_be_trusted(const Atom *atom) {
    return atom->kind == ATOM_WRAP && atom->type->size >= 4 && atom->outline.level > 0 &&
           !poly_has(atom->operands[0], ATOM_UNKNOWN);
}

static const Scope *assuming_fit(Algebra *algebra, const Scope *scope, const Poly *value,
                                 const Type *type) {
    scope = scope_with(algebra, scope, FACT_ASSUMED, poly_plus(algebra, value, -type_lowest(type)));
    return scope_with(algebra, scope, FACT_ASSUMED,
                      poly_plus(algebra, poly_times(algebra, value, -1), type_highest(type)));
}

typedef struct {
    Algebra *algebra;
    const Scope *scope;
    bool is_wary; /* a guard can do without trust, so it gives none to what is likely to wrap */
} Truster;

static bool is_likely_to_wrap(const Truster *truster, const Atom *wrap) {
    const Poly *value = wrap->operands[0];
    for (int i = 0; i < value->count; i++)
        if (wide_abs(value->terms[i].coefficient) > LARGEST_STRIDE)
            return true;
    return !wrap->type->is_signed && !proves(truster->algebra, truster->scope, value);
}

static const Poly *trust(const Atom *atom, void *context) {
    Truster *truster = context;
    if (atom->kind == ATOM_MIN || atom->kind == ATOM_MAX)
        return atom_map_operands(truster->algebra, atom, trust, context);
    if (!may_be_trusted(atom) || (truster->is_wary && is_likely_to_wrap(truster, atom)))
        return poly_of_atom(truster->algebra, atom);
    truster->scope = assuming_fit(truster->algebra, truster->scope, atom->operands[0], atom->type);
    return atom->operands[0];
}

static const Poly *trusted(Algebra *algebra, const Scope **scope, const Poly *value, bool is_wary) {
    if (!*scope || !poly_has(value, ATOM_WRAP) || (*scope)->length > MAX_LENGTH)
        return value;
    Truster truster = {algebra, *scope, is_wary};
    value = poly_map(algebra, value, trust, &truster);
    *scope = truster.scope;
    return value;
}

const Poly *scope_trust(Algebra *algebra, const Scope **scope, const Poly *value) {
    return trusted(algebra, scope, value, false);
}

static const Scope *where_nonzero(Algebra *algebra, const Scope *scope, const Poly *value) {
    for (int sign = 1; sign >= -1; sign -= 2) {
        const Poly *turned = poly_times(algebra, value, sign);
        if (proves(algebra, scope, turned))
            return scope_with(algebra, scope, FACT_TESTED, poly_plus(algebra, turned, -1));
    }
    if (!poly_is_invariant(value))
        return scope_doubting(algebra, scope);
    return scope_with(algebra, scope, FACT_TESTED,
                      poly_plus(algebra, poly_truth(algebra, value), -1));
}

const Scope *scope_where(Algebra *algebra, const Scope *scope, const Poly *condition, bool truth) {
    if (!scope || !condition)
        return scope_doubting(algebra, scope);
    if (poly_is_constant(condition))
        return poly_is(condition, 0) == truth ? NULL : scope;
    const Atom *atom = poly_atom(condition);
    if (atom && atom->kind == ATOM_ZERO)
        return scope_where(algebra, scope, atom->operands[0], !truth);
    if (atom && atom->kind == ATOM_NONNEGATIVE) {
        const Poly *fact = trusted(algebra, &scope, atom->operands[0], true);
        return scope_with(algebra, scope, FACT_TESTED,
                          truth ? fact : poly_plus(algebra, poly_times(algebra, fact, -1), -1));
    }
    if (atom && atom->kind == ATOM_BOTH && truth)
        return scope_where(algebra, scope_where(algebra, scope, atom->operands[0], true),
                           atom->operands[1], true);

    condition = trusted(algebra, &scope, condition, true);
    if (truth)
        return where_nonzero(algebra, scope, condition);
    scope = scope_with(algebra, scope, FACT_TESTED, condition);
    return scope_with(algebra, scope, FACT_TESTED, poly_times(algebra, condition, -1));
}

const Scope *scope_with_counter(Algebra *algebra, const Scope *scope, const Poly **counter) {
    *counter = poly_intern_atom(algebra, (Atom){.kind = ATOM_COUNTER});
    if (!scope)
        return NULL;
    return extended(algebra, scope,
                    (Scope){.kind = FACT_TESTED,
                            .fact = *counter,
                            .subject = poly_atom(*counter),
                            .bound = poly_constant(algebra, 0)});
}

/* One comparison in a loop's condition, with its wraps taken out. */
typedef struct {
    Algebra *algebra;
    const Atom *counter;
    VEC(const Atom *) wraps;
} LoopTest;

static const Poly *take_wrap(const Atom *atom, void *context) {
    LoopTest *test = context;
    if (atom->kind != ATOM_WRAP || atom->outline.level != test->counter->id)
        return poly_of_atom(test->algebra, atom);
    VEC_PUSH(test->algebra->arena, test->wraps, atom);
    return atom->operands[0];
}

/* By induction nothing wraps, if it fits at first and after each iteration that runs. */
static const Scope *assuming_no_wrap(const LoopTest *test, const Scope *scope, const Poly *when) {
    VEC_EACH (wrap, test->wraps) {
        const Poly *value =
            poly_substitute(test->algebra, (*wrap)->operands[0], test->counter, when);
        scope = assuming_fit(test->algebra, scope, value, (*wrap)->type);
    }
    return scope;
}

static const Scope *while_nonnegative(Algebra *algebra, const Scope *scope, const Poly *counter,
                                      Split gap, FactKind progress) {
    scope = scope_with(algebra, scope, FACT_TESTED, gap.rest);
    if (!scope || proves(algebra, scope, gap.slope))
        return scope;
    const Poly *fall = poly_times(algebra, gap.slope, -1);
    scope = scope_with(algebra, scope, progress, poly_plus(algebra, fall, -1));
    return scope_with(algebra, scope, FACT_TESTED, split_at(algebra, gap, counter));
}

static const Scope *while_nonzero(Algebra *algebra, const Scope *scope, const Poly *counter,
                                  Split gap, FactKind progress) {
    const Poly *fall = poly_times(algebra, gap.slope, -1);
    const Poly *trips = poly_apply(algebra, ATOM_QUOTIENT, gap.rest, fall);
    /* A loop that ends at once may have a step of 0, and then the quotient says nothing. */
    if (!poly_is_constant(fall))
        scope = scope_where(algebra, scope, gap.rest, true);
    if (progress == FACT_ASSUMED) {
        const Poly *miss = poly_apply(algebra, ATOM_REMAINDER, gap.rest, fall);
        scope = scope_with(algebra, scope, progress, trips);
        scope = scope_with(algebra, scope, progress, miss);
        scope = scope_with(algebra, scope, progress, poly_times(algebra, miss, -1));
    }
    return scope_with(algebra, scope, FACT_TESTED,
                      poly_plus(algebra, poly_subtract(algebra, trips, counter), -1));
}

const Scope *scope_while(Algebra *algebra, const Scope *scope, const Atom *counter,
                         const Poly *condition, bool must_end) {
    if (!scope || !condition || condition->outline.level < counter->id)
        return scope_where(algebra, scope, condition, true);
    const Atom *atom = poly_atom(condition);
    if (atom && atom->kind == ATOM_BOTH) {
        scope = scope_while(algebra, scope, counter, atom->operands[0], false);
        return scope_while(algebra, scope, counter, atom->operands[1], false);
    }
    const Atom *inner = atom && atom->kind == ATOM_ZERO ? poly_atom(atom->operands[0]) : NULL;
    const bool is_ordering = atom && atom->kind == ATOM_NONNEGATIVE;
    const Poly *gap = is_ordering                         ? atom->operands[0]
                      : inner && inner->kind == ATOM_ZERO ? inner->operands[0]
                                                          : condition;

    LoopTest test = {algebra, counter, {0}};
    const Split split = poly_split(algebra, poly_map(algebra, gap, take_wrap, &test), counter);
    if (!split.slope || !split.rest || split.slope->outline.level >= counter->id ||
        split.rest->outline.level >= counter->id)
        return scope_doubting(algebra, scope);

    const Poly *count = poly_of_atom(algebra, counter);
    const FactKind progress = must_end && test.wraps.count == 0 ? FACT_IMPLIED : FACT_ASSUMED;
    scope = assuming_no_wrap(&test, scope, poly_constant(algebra, 0));
    const Scope *inside = is_ordering ? while_nonnegative(algebra, scope, count, split, progress)
                                      : while_nonzero(algebra, scope, count, split, progress);
    return assuming_no_wrap(&test, inside, poly_plus(algebra, count, 1));
}
