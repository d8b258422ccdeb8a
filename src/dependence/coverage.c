/* For each write, solves for the iteration of its loops that reaches the access, and lists what
 * must hold for that one to have run. Then no point may be left at which every list has a false
 * fact. */
#include "dependence/coverage.h"

#include "algebra/system.h"
#include "facts/flow/location.h"

enum { MOST_LOOPS = 8, MOST_WRITES = 12, LARGEST_STRUCT = 128 };

typedef struct {
    const Atom *counter;
    const Poly *stride, *value;
    bool is_shared; /* the access is in that loop too */
} Binding;

typedef struct {
    Algebra *algebra;
    const TracedLoop *loop; /* as in Coverage */
    const Access *write, *access;
    const Access *whole;          /* in the trace; `access` is that, or a piece of it */
    Binding bindings[MOST_LOOPS]; /* the innermost first */
    int count;
} Solution;

static const Poly *bind(const Atom *atom, void *context) {
    const Solution *solution = context;
    for (int i = 0; i < solution->count; i++)
        if (solution->bindings[i].counter == atom)
            return solution->bindings[i].value;
    return atom_map_operands(solution->algebra, atom, bind, context);
}

static bool is_in_loop(const Access *access, const TracedLoop *loop) {
    const TracedLoop *around = access->within;
    while (around && around != loop)
        around = around->outer;
    return around != NULL;
}

/* Takes the widest strides first. A loop that does not move the offset keeps its iteration. */
static bool solve(Solution *solution) {
    Algebra *algebra = solution->algebra;
    const Poly *rest = solution->write->offset;
    for (const TracedLoop *loop = solution->write->within; loop != solution->loop && !loop->marked;
         loop = loop->outer) {
        const Split split = poly_split(algebra, rest, loop->counter);
        const bool is_shared = is_in_loop(solution->access, loop);
        if (solution->count == MOST_LOOPS || !poly_is_invariant(split.slope))
            return false;
        solution->bindings[solution->count++] =
            (Binding){loop->counter, split.slope,
                      is_shared ? poly_of_atom(algebra, loop->counter) : poly_constant(algebra, 0),
                      is_shared};
        rest = split.rest;
    }
    const Poly *left = poly_subtract(algebra, solution->access->offset, rest);
    for (unsigned solved = 0; left;) {
        Binding *widest = NULL;
        for (Binding *binding = solution->bindings; binding < solution->bindings + solution->count;
             binding++)
            if (!(solved >> (binding - solution->bindings) & 1) && !poly_is(binding->stride, 0) &&
                (!widest || poly_is_finer(widest->stride, binding->stride)))
                widest = binding;
        if (!widest)
            return true;
        solved |= 1U << (widest - solution->bindings);
        const Term *stride = &widest->stride->terms[0];
        const Wide within =
            stride->degree == 0 ? poly_constant_term(left) % stride->coefficient : 0;
        const bool is_member = within > 0 && within < solution->write->size->outline.high;
        widest->value = poly_nearest_quotient(
            algebra, poly_plus(algebra, left, is_member ? -within : 0), stride);
        left = poly_subtract(algebra, left, poly_multiply(algebra, widest->value, widest->stride));
    }
    return false;
}

static bool comes_first(const Trace *trace, const Access *a, const Access *b) {
    VEC_EACH (access, trace->accesses)
        if (*access == a || *access == b)
            return *access == a;
    return false;
}

/* The outermost shared loop in which the write has another iteration; or NULL. */
static const Binding *outermost_change(const Solution *solution) {
    for (int i = solution->count; i-- > 0;) {
        const Binding *binding = &solution->bindings[i];
        if (binding->is_shared && poly_atom(binding->value) != binding->counter)
            return binding;
    }
    return NULL;
}

/* Those that both see are the same for both, up to the loop in which they differ. */
static bool has_own_unknown(const Poly *poly, const Binding *change) {
    for (int i = 0; poly_has(poly, ATOM_UNKNOWN) && i < poly->count; i++)
        for (int k = 0; k < poly->terms[i].degree; k++) {
            const Atom *atom = poly->terms[i].factors[k];
            if (atom->kind == ATOM_UNKNOWN && change && atom->id > change->counter->id)
                return true;
            for (size_t n = 0; n < COUNT_OF(atom->operands); n++)
                if (has_own_unknown(atom->operands[n], change))
                    return true;
        }
    return false;
}

/* The outermost loop around the write whose iteration is not simply the access's own. */
static const Binding *outermost_free(const Solution *solution) {
    for (int i = solution->count; i-- > 0;)
        if (poly_atom(solution->bindings[i].value) != solution->bindings[i].counter)
            return &solution->bindings[i];
    return NULL;
}

static bool add_scope(Solution *solution, PolyVec *needs) {
    const Binding *free = outermost_free(solution);
    bool is_past_free = !free;
    for (const Scope *scope = solution->write->scope;
         !is_past_free || !scope_encloses(scope, solution->access->scope); scope = scope->within) {
        if (!scope || !scope->within || scope->kind == FACT_NONE ||
            has_own_unknown(scope->fact, free))
            return false;
        if (scope->kind == FACT_TESTED)
            VEC_PUSH(solution->algebra->arena, *needs,
                     poly_map(solution->algebra, scope->fact, bind, solution));
        is_past_free |=
            free && poly_atom(scope->fact) == free->counter && scope->kind == FACT_TESTED;
    }
    return !has_own_unknown(solution->write->offset, free) &&
           !has_own_unknown(solution->write->size, free);
}

/* What must be at least 0 for the write to have covered the access. */
static bool find_needs(const Trace *trace, Solution solution, bool is_any_time, PolyVec *needs) {
    Algebra *algebra = trace->algebra;
    const Access *write = solution.write, *access = solution.access;
    if (write->is_partial || write->is_detached || !solve(&solution) ||
        !add_scope(&solution, needs))
        return false;
    const Binding *change = outermost_change(&solution);
    if (change && !is_any_time) {
        const Poly *behind =
            poly_subtract(algebra, poly_of_atom(algebra, change->counter), change->value);
        VEC_PUSH(algebra->arena, *needs, poly_plus(algebra, behind, -1));
    } else if (!is_any_time && !comes_first(trace, write, solution.whole)) {
        return false;
    }
    const Poly *lead =
        poly_subtract(algebra, access->offset, poly_map(algebra, write->offset, bind, &solution));
    VEC_PUSH(algebra->arena, *needs, lead);
    VEC_PUSH(algebra->arena, *needs,
             poly_subtract(algebra, poly_map(algebra, write->size, bind, &solution),
                           poly_add(algebra, lead, access->size)));
    VEC_EACH (need, *needs)
        if (!*need)
            return false;
    return true;
}

typedef struct {
    Algebra *algebra;
    PolyVec context;
    VEC(PolyVec) needs;
    Hazards *hazards;
    int *budget;
} Proof;

/* As in `n <= 0` or `m > n`. One that only asks for large sizes would hold in most launches. */
static bool is_exception(const PolyVec *hazard) {
    VEC_EACH (fact, *hazard)
        for (int i = 0; i < (*fact)->count; i++)
            if ((*fact)->terms[i].degree > 0 && (*fact)->terms[i].coefficient < 0)
                return true;
    return false;
}

static bool leaves_nothing(const Proof *proof, PolyVec facts, size_t first) {
    Algebra *algebra = proof->algebra;
    if (--*proof->budget < 0)
        return false;
    if (!system_may_hold(algebra, &facts, NULL))
        return true;
    if (first == proof->needs.count) {
        Hazards found = {0};
        if (!refute_facts(algebra, &proof->context, &facts, &found, proof->budget) ||
            (found.count > 0 && !is_exception(&found.items[0])))
            return false;
        hazards_add(algebra, proof->hazards, &found);
        return true;
    }
    VEC_EACH (need, proof->needs.items[first]) {
        PolyVec failing = {facts.items, facts.count, facts.count};
        VEC_PUSH(algebra->arena, failing, fact_negated(algebra, *need));
        if (!leaves_nothing(proof, failing, first + 1))
            return false;
        facts.capacity = facts.count;
        VEC_PUSH(algebra->arena, facts, *need);
    }
    return true;
}

static bool piece_is_covered(Coverage *coverage, const Access *whole, const Access *access,
                             const AccessVec *writes, bool is_any_time) {
    const Trace *trace = coverage->trace;
    Algebra *algebra = trace->algebra;
    Proof proof = {algebra, facts_of_access(algebra, access), .hazards = &coverage->hazards,
                   .budget = &coverage->budget};
    if (coverage->bytes >= 0) {
        const Poly *end = poly_add(algebra, access->offset, access->size);
        VEC_PUSH(algebra->arena, proof.context, access->offset);
        VEC_PUSH(algebra->arena, proof.context,
                 poly_subtract(algebra, poly_constant(algebra, coverage->bytes), end));
    }
    VEC_EACH (write, *writes) {
        PolyVec needs = {0};
        if (proof.needs.count < MOST_WRITES &&
            find_needs(trace, (Solution){algebra, coverage->loop, *write, access, .whole = whole},
                       is_any_time, &needs))
            VEC_PUSH(algebra->arena, proof.needs, needs);
    }
    return !access->is_detached && proof.needs.count > 0 &&
           leaves_nothing(&proof, proof.context, 0);
}

/* A struct may be copied whole after it was set member by member. */
static bool members_are_covered(Coverage *coverage, const Access *access, const AccessVec *writes,
                                bool is_any_time) {
    Algebra *algebra = coverage->trace->algebra;
    const Type *type = access->expr ? access->expr->type : NULL;
    if (!type || type->kind != TYPE_RECORD || !poly_is(access->size, type->size) ||
        type->size > LARGEST_STRUCT)
        return false;
    int64_t unit = type->size;
    VEC_EACH (write, *writes)
        if (poly_is_constant((*write)->size))
            unit = (int64_t)wide_gcd(unit, poly_constant_term((*write)->size));
    Access piece = *access;
    piece.size = poly_constant(algebra, unit);
    for (int64_t at = 0; at < type->size; at += unit) {
        piece.offset = poly_plus(algebra, access->offset, at);
        if (bits_hold_data(type, (Bits){8 * at, 8 * (at + unit)}) &&
            !piece_is_covered(coverage, access, &piece, writes, is_any_time))
            return false;
    }
    return true;
}

bool access_is_covered(Coverage *coverage, const Access *access, const AccessVec *writes,
                       bool is_any_time) {
    return piece_is_covered(coverage, access, access, writes, is_any_time) ||
           members_are_covered(coverage, access, writes, is_any_time);
}

static bool varies(const Poly *poly, const ParallelLoop *loop) {
    bool is_varied = poly_has(poly, ATOM_UNKNOWN);
    for (; loop; loop = loop->outer)
        is_varied |= poly_mentions(poly, loop->counter);
    return is_varied;
}

bool access_is_uniform(const Access *access) {
    const ParallelLoop *loop = access->loop;
    if (access->scope->is_doubtful || access->is_partial || varies(access->offset, loop) ||
        varies(access->size, loop))
        return false;
    for (const Scope *scope = access->scope; scope && scope != loop->scope; scope = scope->within)
        if (scope->kind == FACT_TESTED && varies(scope->fact, loop))
            return false;
    return true;
}
