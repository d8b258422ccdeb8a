/* Writes down that the two accesses meet, the second in a later iteration, and shows that this has
 * no solution. An equation such as n * di + dj = 0 is not linear, but if |dj| < n it is the two
 * equations di = 0 and dj = 0. What the solver leaves of a system is a hazard. */
#include "dependence/separate.h"

#include "algebra/prove.h"
#include "algebra/system.h"
#include "facts/trace/rows.h"

enum {
    MOST_STRIDES_TRIED = 3,
    MOST_HAZARDS = 6,
    /* A condition that a loop has fewer trips than this is not worth a test. */
    FEW_TRIPS = 16,
    SHORT_ROW = 8, /* the same, for a condition that it stays within a row */
    /* So much of Algebra.effort counts as one more system. */
    EFFORT_OF_SYSTEM = 4096,
    /* A bound beyond this comes from a type, and only clutters the conditions. */
    LARGEST_USEFUL_BOUND = 1 << 16,
};

/* low <= gap <= high */
typedef struct {
    const Poly *gap, *low, *high;
} Meeting;

typedef VEC(Meeting) Meetings;

typedef struct {
    Algebra *algebra;
    unsigned level; /* the id of the oldest variable that the two accesses do not share */
    int *budget;
    Map renamed;     /* the second access's own variables */
    Map described;   /* atoms */
    PolyVec context; /* both run, the second later */
    PolyVec divisors;
    bool needs_rows_apart;
    bool is_within; /* one iteration, where the only hazard is that an index leaves its row */
} Problem;

static PolyVec shared_copy(const PolyVec *facts) {
    return (PolyVec){facts->items, facts->count, facts->count};
}

static const Poly *rename_atom(const Atom *atom, void *context) {
    Problem *problem = context;
    Algebra *algebra = problem->algebra;
    if (atom->outline.level < problem->level || atom->kind == ATOM_ROW)
        return poly_of_atom(algebra, atom);
    if (atom->kind != ATOM_COUNTER && atom->kind != ATOM_UNKNOWN)
        return atom_map_operands(algebra, atom, rename_atom, context);
    if (!map_get(&problem->renamed, atom))
        map_put(algebra->arena, &problem->renamed, atom, (void *)poly_intern_atom(algebra, *atom));
    return map_get(&problem->renamed, atom);
}

static const Poly *later(Problem *problem, const Poly *poly) {
    return poly_map(problem->algebra, poly, rename_atom, problem);
}

static void describe_atoms(Problem *problem, const Poly *poly);

static void state(Problem *problem, const Poly *fact) {
    if (!fact)
        return;
    describe_atoms(problem, fact);
    VEC_PUSH(problem->algebra->arena, problem->context, fact);
}

static void state_order(Problem *problem, const Poly *lower, const Poly *higher) {
    state(problem, poly_subtract(problem->algebra, higher, lower));
}

static bool is_known(const Problem *problem, const Poly *claim) {
    return claim &&
           (claim->outline.low >= 0 || system_implies(problem->algebra, &problem->context, claim));
}

/* a = b * quotient + remainder */
static void describe_division(Problem *problem, const Poly *a, const Poly *b, bool rounds_down) {
    Algebra *algebra = problem->algebra;
    const Poly *most = poly_plus(algebra, b, -1);
    if (!is_known(problem, most))
        return;
    const bool is_natural = is_known(problem, a);
    const Poly *quotient =
        poly_apply(algebra, rounds_down || is_natural ? ATOM_FLOOR : ATOM_QUOTIENT, a, b);
    const Poly *rest = poly_subtract(algebra, a, poly_multiply(algebra, b, quotient));
    state_order(problem, rest, most);
    state(problem, rounds_down || is_natural ? rest : poly_add(algebra, rest, most));
    if (!poly_is_constant(b))
        VEC_PUSH(algebra->arena, problem->divisors, b);
}

static void state_equal(Problem *problem, const Poly *a, const Poly *b) {
    state_order(problem, a, b);
    state_order(problem, b, a);
}

static void describe_remainder(Problem *problem, const Poly *value, const Poly *a, const Poly *b,
                               bool rounds_down) {
    Algebra *algebra = problem->algebra;
    if (!is_known(problem, poly_plus(algebra, b, -1)))
        return;
    const bool is_floor = rounds_down || is_known(problem, a);
    const Poly *quotient = poly_apply(algebra, is_floor ? ATOM_FLOOR : ATOM_QUOTIENT, a, b);
    state_equal(problem, value, poly_subtract(algebra, a, poly_multiply(algebra, b, quotient)));
    state_order(problem, value, poly_plus(algebra, b, -1));
    if (is_floor)
        state(problem, value);
}

static bool is_low_mask(const Poly *mask) {
    const Wide bits = poly_is_constant(mask) ? poly_constant_term(mask) : -1;
    return bits > 0 && (bits & (bits + 1)) == 0;
}

/* What is linear about an operator. */
static void describe_atom(Problem *problem, const Atom *atom) {
    Algebra *algebra = problem->algebra;
    const Poly *value = poly_of_atom(algebra, atom), *a = atom->operands[0], *b = atom->operands[1];
    if (wide_abs(atom->outline.low) <= LARGEST_USEFUL_BOUND)
        state(problem, poly_plus(algebra, value, -atom->outline.low));
    if (wide_abs(atom->outline.high) <= LARGEST_USEFUL_BOUND)
        state_order(problem, value, poly_constant(algebra, atom->outline.high));
    switch (atom->kind) {
    case ATOM_MIN:
    case ATOM_MAX:
        for (int i = 0; i < 2; i++)
            state_order(problem, atom->kind == ATOM_MIN ? value : atom->operands[i],
                        atom->kind == ATOM_MIN ? atom->operands[i] : value);
        break;
    case ATOM_FLOOR:
    case ATOM_QUOTIENT: describe_division(problem, a, b, atom->kind == ATOM_FLOOR); break;
    case ATOM_REMAINDER: describe_remainder(problem, value, a, b, false); break;
    case ATOM_BIT_AND:
        if (is_low_mask(b))
            describe_remainder(problem, value, a, poly_plus(algebra, b, 1), true);
        break;
    default: break;
    }
}

static void describe_atoms(Problem *problem, const Poly *poly) {
    for (int i = 0; poly && i < poly->count; i++)
        for (int k = 0; k < poly->terms[i].degree; k++)
            if (map_add(problem->algebra->arena, &problem->described, poly->terms[i].factors[k]))
                describe_atom(problem, poly->terms[i].factors[k]);
}

/* From the outside in, so that what an operator needs is known when it is described. */
static void state_scope(Problem *problem, const Scope *scope, bool is_later) {
    if (!scope)
        return;
    state_scope(problem, scope->parent, is_later);
    if (scope->fact && scope->kind != FACT_ASSUMED)
        state(problem, is_later ? later(problem, scope->fact) : scope->fact);
}

/* As in `width >= 2`, where `width` bounds a loop. */
static bool asks_for_few_trips(const Problem *problem, const Poly *fact, Wide few) {
    const Poly *size = poly_plus(problem->algebra, fact, -poly_constant_term(fact));
    if (!poly_atom(size) || poly_constant_term(fact) < -few)
        return false;
    VEC_EACH (known, problem->context)
        if (!poly_is_invariant(*known) &&
            poly_is(poly_split(problem->algebra, *known, poly_atom(size)).slope, 1))
            return true;
    return false;
}

/* Returns whether the facts contradict the context, or do so but for a hazard, which it adds
 * to `hazards` unless that is NULL. */
static bool refute(Problem *problem, const PolyVec *facts, Wide few_trips, Hazards *hazards) {
    Algebra *algebra = problem->algebra;
    PolyVec left = {0}, known = {0}, hazard = {0};
    if (--*problem->budget < 0)
        return false;
    if (!system_may_hold(algebra, facts, &left))
        return true;
    if (!hazards)
        return false;
    system_may_hold(algebra, &problem->context, &known);
    for (size_t i = 0; i < left.count; i++) {
        PolyVec others = shared_copy(&known);
        VEC_EACH (kept, hazard)
            VEC_PUSH(algebra->arena, others, *kept);
        for (size_t k = i + 1; k < left.count; k++)
            VEC_PUSH(algebra->arena, others, left.items[k]);
        if (!system_implies(algebra, &others, left.items[i]) &&
            !asks_for_few_trips(problem, left.items[i], few_trips))
            VEC_PUSH(algebra->arena, hazard, left.items[i]);
    }
    if (hazard.count > 0)
        hazards_add(algebra, hazards, &(Hazards){&hazard, 1, 1});
    return hazard.count > 0 && hazards->count <= MOST_HAZARDS;
}

static Meeting reduced(Algebra *algebra, Meeting meeting) {
    const Wide factor = meeting.gap ? poly_content(meeting.gap) : 0;
    const Poly *rest = meeting.gap ? poly_constant(algebra, poly_constant_term(meeting.gap)) : NULL;
    const Poly *low = poly_subtract(algebra, meeting.low, rest);
    const Poly *high = poly_subtract(algebra, meeting.high, rest);
    if (factor <= 1 || !low || !high || poly_content(low) % factor != 0 ||
        poly_content(high) % factor != 0)
        return meeting;
    return (Meeting){poly_divided(algebra, poly_subtract(algebra, meeting.gap, rest), factor),
                     poly_divided(algebra, poly_plus(algebra, low, factor - 1), factor),
                     poly_divided(algebra, high, factor)};
}

static void add_meeting(const Problem *problem, PolyVec *facts, Meeting meeting) {
    Algebra *algebra = problem->algebra;
    VEC_PUSH(algebra->arena, *facts, poly_subtract(algebra, meeting.gap, meeting.low));
    VEC_PUSH(algebra->arena, *facts, poly_subtract(algebra, meeting.high, meeting.gap));
    /* The solver does not know that equal quotients have equal products. */
    if (meeting.low != meeting.high)
        return;
    VEC_EACH (divisor, problem->divisors)
        for (int sign = 1; sign >= -1; sign -= 2)
            VEC_PUSH(algebra->arena, *facts,
                     poly_multiply(algebra, poly_times(algebra, *divisor, sign),
                                   poly_subtract(algebra, meeting.gap, meeting.low)));
}

/* The factors by which the variables of the loop move the gap, other than 1; the finest first. */
static PolyVec strides_of(const Problem *problem, const Poly *gap) {
    Algebra *algebra = problem->algebra;
    PolyVec strides = {0};
    for (int i = 0; i < gap->count; i++)
        for (int k = 0; k < gap->terms[i].degree; k++) {
            const Atom *atom = gap->terms[i].factors[k];
            const Poly *slope = poly_split(algebra, gap, atom).slope;
            const bool picks_row =
                problem->is_within && atom->kind == ATOM_COUNTER && poly_is_invariant(slope);
            if ((atom->outline.level < problem->level && !picks_row) || !slope ||
                slope->outline.level >= problem->level)
                continue;
            slope = poly_times(algebra, slope, slope->terms[0].coefficient < 0 ? -1 : 1);
            bool is_new = !poly_is(slope, 1);
            VEC_EACH (known, strides)
                is_new &= *known != slope;
            if (!is_new)
                continue;
            VEC_PUSH(algebra->arena, strides, slope);
            for (const Poly **at = &strides.items[strides.count - 1];
                 at > strides.items &&
                 (poly_is_finer(slope, at[-1]) ||
                  (!poly_is_finer(at[-1], slope) && slope->count < at[-1]->count));
                 at--) {
                at[0] = at[-1];
                at[-1] = slope;
            }
        }
    return strides;
}

/* The multiple of the stride that is nearest to the dividend, term by term. */
static const Poly *quotient_by(Algebra *algebra, const Poly *dividend, const Poly *stride) {
    const Poly *quotient = poly_constant(algebra, 0);
    for (int round = 0; round <= MAX_DEGREE && dividend; round++) {
        const Poly *part = poly_nearest_quotient(algebra, dividend, &stride->terms[0]);
        quotient = poly_add(algebra, quotient, part);
        dividend = poly_subtract(algebra, dividend, poly_multiply(algebra, part, stride));
    }
    return dividend ? quotient : NULL;
}

static bool exclude(Problem *problem, PolyVec facts, Meetings pending, Hazards *hazards);

static bool exclude_parts(Problem *problem, PolyVec facts, Meetings pending, const Poly *whole,
                          Meeting rest, Hazards *hazards) {
    const Poly *zero = poly_constant(problem->algebra, 0);
    pending.capacity = pending.count;
    VEC_PUSH(problem->algebra->arena, pending, (Meeting){whole, zero, zero});
    VEC_PUSH(problem->algebra->arena, pending, rest);
    return exclude(problem, facts, pending, hazards);
}

static bool exclude_by_stride(Problem *problem, PolyVec facts, Meetings pending, Meeting meeting,
                              const Poly *stride, Hazards *hazards) {
    Algebra *algebra = problem->algebra;
    const Poly *gap = poly_subtract(algebra, meeting.gap, meeting.low);
    const Poly *whole = quotient_by(algebra, gap, stride);
    const Poly *rest = poly_subtract(algebra, gap, poly_multiply(algebra, whole, stride));
    const Poly *width = poly_subtract(algebra, meeting.high, meeting.low);
    const Poly *carries[] = {poly_subtract(algebra, rest, stride),
                             poly_subtract(algebra, poly_subtract(algebra, width, rest), stride)};
    for (size_t i = 0; i < COUNT_OF(carries); i++) {
        PolyVec carrying = shared_copy(&facts);
        VEC_PUSH(algebra->arena, carrying, carries[i]);
        if (!carries[i] || !refute(problem, &carrying, SHORT_ROW, hazards))
            return false;
    }
    return exclude_parts(problem, facts, pending, whole,
                         (Meeting){rest, poly_constant(algebra, 0), width}, hazards);
}

/* Whether the meetings cannot all happen. It prefers a proof without a hazard. */
static bool exclude(Problem *problem, PolyVec facts, Meetings pending, Hazards *hazards) {
    Algebra *algebra = problem->algebra;
    if (pending.count == 0)
        return refute(problem, &facts, FEW_TRIPS, problem->is_within ? NULL : hazards);
    const Meeting meeting = reduced(algebra, pending.items[--pending.count]);
    if (!meeting.gap || !meeting.low || !meeting.high || *problem->budget < 0)
        return false;
    const Atom *row = newest_row(meeting.gap);
    if (row) {
        const Split split = poly_split(algebra, meeting.gap, row);
        problem->needs_rows_apart = true;
        return exclude_parts(problem, facts, pending, split.slope,
                             (Meeting){split.rest, meeting.low, meeting.high}, hazards);
    }

    facts = shared_copy(&facts);
    const PolyVec before = shared_copy(&facts);
    add_meeting(problem, &facts, meeting);
    --*problem->budget;
    if (!system_may_hold(algebra, &facts, NULL))
        return true;
    const PolyVec strides = strides_of(problem, meeting.gap);
    Hazards best = {0};
    bool is_excluded = false;
    for (size_t i = 0; i <= strides.count && i <= MOST_STRIDES_TRIED; i++) {
        Hazards found = {0};
        const bool is_last = i == strides.count || i == MOST_STRIDES_TRIED;
        if (is_last
                ? !exclude(problem, facts, pending, &found)
                : !exclude_by_stride(problem, before, pending, meeting, strides.items[i], &found))
            continue;
        best = is_excluded && found.count > 0 ? best : found;
        is_excluded = true;
        if (found.count == 0)
            break;
    }
    hazards_add(algebra, hazards, &best);
    return is_excluded;
}

static void state_cursors(Problem *problem, const Cursors *first, const Cursors *second) {
    VEC_EACH (fact, first->facts)
        state(problem, *fact);
    VEC_EACH (fact, second->facts)
        state(problem, later(problem, *fact));
    VEC_EACH (cursor, first->all)
        if (cursor->start->outline.level >= problem->level)
            state_order(problem, cursor->end, later(problem, cursor->start));
}

/* With no counter, in one iteration. */
static bool exclude_order(Problem *problem, const Atom *counter, const Access *first,
                          const Access *second, Hazards *hazards) {
    Algebra *algebra = problem->algebra;
    const uint64_t effort = algebra->effort;
    state_scope(problem, first->scope, false);
    state_scope(problem, second->scope, true);
    if (counter) {
        const Poly *iteration = poly_of_atom(algebra, counter);
        state_order(problem, poly_plus(algebra, iteration, 1), later(problem, iteration));
    }
    if (counter && first->time && second->time && counter->id <= first->loop->counter->id)
        state_order(problem, later(problem, second->time), first->time);
    if (counter && first->cursors && second->cursors && counter->id <= first->loop->counter->id)
        state_cursors(problem, first->cursors, second->cursors);
    Meeting meeting = {poly_subtract(algebra, first->offset, later(problem, second->offset)),
                       poly_plus(algebra, poly_times(algebra, first->size, -1), 1),
                       poly_plus(algebra, later(problem, second->size), -1)};
    describe_atoms(problem, meeting.gap);
    describe_atoms(problem, meeting.low);
    describe_atoms(problem, meeting.high);
    const bool is_excluded =
        exclude(problem, problem->context, (Meetings){&meeting, 1, 1}, hazards);
    *problem->budget -= (int)((algebra->effort - effort) / EFFORT_OF_SYSTEM);
    return is_excluded;
}

/* As in `a[i]` and `a[i]`, which need no solver. */
static bool move_together(Algebra *algebra, const Atom *counter, const Access *a, const Access *b) {
    const Split split = poly_split(algebra, a->offset, counter);
    const Poly *gap = poly_subtract(algebra, b->offset, a->offset);
    if (!poly_is_constant(gap) || !poly_is_constant(split.slope) || !split.rest ||
        split.rest->outline.level >= counter->id)
        return false;
    const Wide stride = wide_abs(poly_constant_term(split.slope)), ahead = poly_constant_term(gap);
    return ahead + b->size->outline.high <= stride && a->size->outline.high - ahead <= stride;
}

Separation separate_in_order(Algebra *algebra, const Atom *counter, const Access *earlier,
                             const Access *later, int *budget) {
    Separation separation = {.is_proved = true};
    if (move_together(algebra, counter, earlier, later))
        return separation;
    Problem problem = {algebra, counter->id, .budget = budget};
    separation.is_proved =
        *budget > 0 && exclude_order(&problem, counter, earlier, later, &separation.hazards);
    separation.needs_rows_apart = problem.needs_rows_apart;
    return separation;
}

Separation separate(Algebra *algebra, const Atom *counter, const Access *a, const Access *b,
                    int *budget) {
    Separation one = separate_in_order(algebra, counter, a, b, budget);
    if (!one.is_proved || (a->offset == b->offset && a->size == b->size && a->scope == b->scope &&
                           a->time == b->time))
        return one;
    const Separation other = separate_in_order(algebra, counter, b, a, budget);
    hazards_add(algebra, &one.hazards, &other.hazards);
    return (Separation){other.is_proved, one.hazards,
                        one.needs_rows_apart || other.needs_rows_apart};
}

Separation separate_within(Algebra *algebra, const Atom *counter, const Access *a, const Access *b,
                           int *budget) {
    Problem problem = {algebra, counter->id + 1, .budget = budget, .is_within = true};
    Separation separation = {0};
    separation.is_proved = *budget > 0 && exclude_order(&problem, NULL, a, b, &separation.hazards);
    separation.needs_rows_apart = problem.needs_rows_apart;
    return separation;
}

PolyVec facts_of_access(Algebra *algebra, const Access *access) {
    Problem problem = {.algebra = algebra};
    state_scope(&problem, access->scope, false);
    describe_atoms(&problem, access->offset);
    return problem.context;
}

bool refute_facts(Algebra *algebra, const PolyVec *context, const PolyVec *facts, Hazards *hazards,
                  int *budget) {
    Problem problem = {algebra, .budget = budget, .context = shared_copy(context)};
    return refute(&problem, facts, FEW_TRIPS, hazards);
}

static bool follows_from(Algebra *algebra, const PolyVec *hazard, const PolyVec *premises) {
    VEC_EACH (fact, *hazard)
        if (!system_implies(algebra, premises, *fact))
            return false;
    return true;
}

void hazards_add(Algebra *algebra, Hazards *to, const Hazards *added) {
    VEC_EACH (hazard, *added) {
        bool is_covered = false;
        VEC_EACH (known, *to)
            is_covered = is_covered || follows_from(algebra, known, hazard);
        if (is_covered)
            continue;
        Hazards kept = {0};
        VEC_EACH (known, *to)
            if (!follows_from(algebra, hazard, known))
                VEC_PUSH(algebra->arena, kept, *known);
        VEC_PUSH(algebra->arena, kept, *hazard);
        *to = kept;
    }
}
