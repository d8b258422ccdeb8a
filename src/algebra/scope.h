/* When a piece of code runs, as inequalities on loop counters and invariants.
 *
 * A scope is a list that shares its tail with the scopes around it. NULL is code that never runs.
 * Each inequality bounds its newest variable in terms of older ones, and the list also holds what
 * every pair of opposite bounds implies for those. So any choice of values, oldest first, that
 * keeps each within its bounds can be completed to a point at which the code runs.
 *
 * It errs towards more points: a guard that it cannot state or has no room for becomes a doubt. */
#pragma once

#include "algebra/operators.h"

typedef enum {
    FACT_NONE,
    FACT_TESTED,  /* the code runs only where it holds */
    FACT_IMPLIED, /* by the others, or by the program's being free of undefined behaviour */
    FACT_ASSUMED, /* unless it holds all over the parent scope, the rest of the list means nothing
                   */
} FactKind;

typedef struct Scope {
    const struct Scope *parent;
    const struct Scope *within; /* the one that it was made from, which `parent` may pass over */
    FactKind kind;
    const Poly *fact;    /* is at least 0 */
    const Atom *subject; /* if not NULL, the fact as a bound on this */
    const Poly *bound;
    bool is_upper;
    bool is_doubtful;     /* the code may also depend on something that the list leaves out */
    bool has_assumptions; /* anywhere in the list */
    unsigned length;
} Scope;

const Scope *scope_everywhere(Algebra *algebra);
/* Always a new scope. */
const Scope *scope_doubting(Algebra *algebra, const Scope *scope);
/* Where `fact` is at least 0. */
const Scope *scope_with(Algebra *algebra, const Scope *scope, FactKind kind, const Poly *fact);
/* Where `condition` is true, or false. */
const Scope *scope_where(Algebra *algebra, const Scope *scope, const Poly *condition, bool truth);

/* Whether code in `outer` runs whenever that in `inner` does. */
bool scope_encloses(const Scope *outer, const Scope *inner);

/* The value as if its wide types never wrapped, which is added to the scope's assumptions. */
const Poly *scope_trust(Algebra *algebra, const Scope **scope, const Poly *value);

/* Adds a loop to the scope; `*counter` receives its counter, which has no upper bound yet. */
const Scope *scope_with_counter(Algebra *algebra, const Scope *scope, const Poly **counter);
/* The iterations that run if the loop ends as soon as `condition` is false. `must_end` says that
 * nothing else ends it. */
const Scope *scope_while(Algebra *algebra, const Scope *scope, const Atom *counter,
                         const Poly *condition, bool must_end);
