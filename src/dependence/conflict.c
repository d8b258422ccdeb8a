/* Takes any iteration of one access, solves for an iteration of the other that has the same offset,
 * and shows that this one runs too, without asking anything new of the invariants. */
#include "dependence/conflict.h"

#include "algebra/prove.h"

/* How many further trips a loop is taken to have where its bound does not tell. */
enum { CARRIER_ROOM = 8, OTHER_ROOM = 1, MAX_COUNTERS = 16 };

/* A counter of the second access, and its value in terms of the first's. */
typedef struct {
    const Atom *counter;
    const Poly *stride, *value;
} Binding;

typedef struct {
    Algebra *algebra;
    const ParallelLoop *first, *carrier;
    const Access *given, *sought;
    Wide room; /* of the carrier */
    Binding bindings[MAX_COUNTERS];
    int count;
} Attempt;

static bool is_own_counter(const Attempt *attempt, const Atom *atom) {
    return atom && atom->kind == ATOM_COUNTER && atom->id >= attempt->first->counter->id;
}

static Binding *binding_of(Attempt *attempt, const Atom *counter) {
    for (int i = 0; i < attempt->count; i++)
        if (attempt->bindings[i].counter == counter)
            return &attempt->bindings[i];
    return NULL;
}

static const Poly *bind(const Atom *atom, void *context) {
    Attempt *attempt = context;
    const Binding *binding = binding_of(attempt, atom);
    return binding ? binding->value : atom_map_operands(attempt->algebra, atom, bind, context);
}

static bool has_counter(const Scope *scope, const Atom *counter) {
    while (scope && scope->subject != counter)
        scope = scope->parent;
    return scope != NULL;
}

/* Starts from the same iteration of each loop that both are in, and the first of any other. */
static bool list_counters(Attempt *attempt) {
    Algebra *algebra = attempt->algebra;
    for (const Scope *scope = attempt->sought->scope; scope; scope = scope->parent) {
        const Atom *counter = scope->subject;
        if (!is_own_counter(attempt, counter) || binding_of(attempt, counter))
            continue;
        if (attempt->count == MAX_COUNTERS)
            return false;
        const bool is_shared = has_counter(attempt->given->scope, counter);
        attempt->bindings[attempt->count++] = (Binding){
            counter, NULL, is_shared ? poly_of_atom(algebra, counter) : poly_constant(algebra, 0)};
    }
    return binding_of(attempt, attempt->carrier->counter) &&
           has_counter(attempt->given->scope, attempt->carrier->counter);
}

/* A constant is rounded to the nearest, so that a[i - 1][j + 1] is one row up, not most of one. */
static const Poly *quotient_of(Algebra *algebra, const Poly *dividend, const Term *divisor,
                               bool is_finest) {
    Term terms[MAX_TERMS];
    int count = 0;
    const Wide size = wide_abs(divisor->coefficient), sign = divisor->coefficient / size;
    for (int i = 0; i < dividend->count; i++) {
        Term term = dividend->terms[i];
        if (!term_divide(&term, divisor) || (term.degree > 0 && term.coefficient % size != 0))
            continue;
        term.coefficient = sign * wide_floor(term.coefficient + (is_finest ? 0 : size / 2), size);
        terms[count++] = term;
    }
    return poly_of_terms(algebra, terms, count);
}

/* False unless the sought offset is linear in its counters. */
static bool solve_linear(Attempt *attempt) {
    Algebra *algebra = attempt->algebra;
    Binding *order[MAX_COUNTERS];
    int count = 0;
    const Poly *rest = attempt->sought->offset;
    for (int i = 0; i < attempt->count; i++) {
        Binding *binding = &attempt->bindings[i];
        const Split split = poly_split(algebra, rest, binding->counter);
        binding->stride = split.slope;
        rest = split.rest;
        if (poly_mentions(rest, binding->counter))
            return false;
        for (int j = 0; j < attempt->count; j++)
            if (poly_mentions(split.slope, attempt->bindings[j].counter))
                return false;
        if (poly_is(split.slope, 0))
            continue;
        int at = count++;
        for (; at > 0 && poly_is_finer(order[at - 1]->stride, binding->stride); at--)
            order[at] = order[at - 1];
        order[at] = binding;
    }
    const Poly *left = poly_subtract(algebra, attempt->given->offset, rest);
    for (int i = 0; left && i < count; i++) {
        order[i]->value = quotient_of(algebra, left, &order[i]->stride->terms[0], i + 1 == count);
        left =
            poly_subtract(algebra, left, poly_multiply(algebra, order[i]->value, order[i]->stride));
    }
    /* No subscript leads from one row to another. */
    for (int i = 0; i < count; i++)
        if (poly_has(order[i]->value, ATOM_ROW))
            order[i]->value = NULL;
    Binding *carrier = binding_of(attempt, attempt->carrier->counter);
    if (poly_is(carrier->stride, 0))
        carrier->value = poly_plus(algebra, carrier->value, 1);
    return true;
}

static const Scope *with_room(const Attempt *attempt, const Scope *start) {
    Algebra *algebra = attempt->algebra;
    const Scope *scope = start;
    for (const Scope *link = start; link; link = link->parent) {
        if (!is_own_counter(attempt, link->subject) || !link->is_upper ||
            !poly_is_invariant(link->bound))
            continue;
        const Scope *roomy = NULL;
        if (link->subject == attempt->carrier->counter)
            roomy = scope_with(algebra, scope, FACT_IMPLIED,
                               poly_plus(algebra, link->bound, -attempt->room));
        if (!roomy || roomy->is_doubtful)
            roomy = scope_with(algebra, scope, FACT_IMPLIED,
                               poly_plus(algebra, link->bound, -OTHER_ROOM));
        scope = roomy && !roomy->is_doubtful ? roomy : scope;
    }
    return scope;
}

static const Scope *with_sought_facts(Attempt *attempt, const Scope *scope, const Scope *facts) {
    if (!facts)
        return scope;
    scope = with_sought_facts(attempt, scope, facts->parent);
    if (facts->kind != FACT_TESTED)
        return scope;
    return scope_with(attempt->algebra, scope, FACT_TESTED,
                      poly_map(attempt->algebra, facts->fact, bind, attempt));
}

static bool asks_nothing_new(const Scope *scope, const Scope *base) {
    if (!scope || scope->is_doubtful)
        return false;
    for (; scope && scope != base; scope = scope->parent)
        if (scope->kind == FACT_TESTED && poly_is_invariant(scope->fact))
            return false;
    return true;
}

static bool overlaps(const Attempt *attempt, const Poly *gap) {
    if (!poly_is_constant(gap))
        return false;
    const Wide distance = poly_constant_term(gap);
    return distance == 0 || (distance < attempt->sought->size->outline.low &&
                             -distance < attempt->given->size->outline.low);
}

/* If `pinned` is not NULL, only that iteration of the carrier is given. */
static bool both_run(Attempt *attempt, const Poly *pinned) {
    Algebra *algebra = attempt->algebra;
    const Atom *counter = attempt->carrier->counter;
    const Poly *gap = poly_subtract(algebra, attempt->given->offset,
                                    poly_map(algebra, attempt->sought->offset, bind, attempt));
    const Poly *distance =
        poly_subtract(algebra, binding_of(attempt, counter)->value, poly_of_atom(algebra, counter));
    if (poly_is(distance, 0) ||
        !overlaps(attempt, pinned ? poly_substitute(algebra, gap, counter, pinned) : gap))
        return false;
    const Scope *base = with_room(attempt, attempt->given->scope), *scope = base;
    if (pinned)
        scope = scope_where(algebra, scope,
                            poly_subtract(algebra, poly_of_atom(algebra, counter), pinned), false);
    scope = with_sought_facts(attempt, scope, attempt->sought->scope);
    for (int sign = 1; sign >= -1; sign -= 2) {
        const Poly *apart = poly_plus(algebra, poly_times(algebra, distance, sign), -1);
        if (asks_nothing_new(scope_with(algebra, scope, FACT_TESTED, apart), base))
            return true;
    }
    return false;
}

static bool is_periodic(const Atom *atom) {
    return atom && (atom->kind == ATOM_REMAINDER || atom->kind == ATOM_BIT_AND);
}

/* The period of i % 4 or i & 3, or 1. */
static Wide period_of(const Poly *offset) {
    const Atom *top = poly_top(offset);
    if (!is_periodic(top) || !poly_is_constant(top->operands[1]))
        return 1;
    return wide_abs(poly_constant_term(top->operands[1])) + (top->kind == ATOM_BIT_AND);
}

static bool attempt_conflict(Attempt attempt) {
    Algebra *algebra = attempt.algebra;
    if (!list_counters(&attempt))
        return false;
    if (solve_linear(&attempt))
        return both_run(&attempt, NULL);
    /* For a[i / 2] and the like, the first iterations are tried. */
    Binding *carrier = binding_of(&attempt, attempt.carrier->counter);
    const Wide period = period_of(attempt.sought->offset);
    carrier->value = poly_plus(algebra, carrier->value, period);
    if (period > 1)
        attempt.room =
            poly_atom(poly_top(attempt.sought->offset)->operands[0]) == attempt.carrier->counter
                ? period
                : OTHER_ROOM;
    return both_run(&attempt, poly_constant(algebra, 0)) ||
           both_run(&attempt, poly_constant(algebra, 1));
}

static bool is_exact(const Access *access) {
    return !access->scope->is_doubtful && !poly_has(access->offset, ATOM_UNKNOWN) &&
           !poly_has(access->size, ATOM_UNKNOWN);
}

bool accesses_conflict(Algebra *algebra, const ParallelLoop *first, const ParallelLoop *carrier,
                       const Access *a, const Access *b) {
    const bool is_one_field = a->expr->kind == EXPR_MEMBER && b->expr->kind == EXPR_MEMBER &&
                              a->expr->member.field == b->expr->member.field;
    return is_exact(a) && is_exact(b) && (is_one_field || (!a->is_partial && !b->is_partial)) &&
           (attempt_conflict((Attempt){algebra, first, carrier, a, b, .room = CARRIER_ROOM}) ||
            (a != b &&
             attempt_conflict((Attempt){algebra, first, carrier, b, a, .room = CARRIER_ROOM})));
}
