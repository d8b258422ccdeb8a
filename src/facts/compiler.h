/* What the stages share while they translate one unit, and what they make of each launch. */
#pragma once

#include "base/backend.h"
#include "base/diag.h"
#include "facts/nest.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    const Unit *unit;
    Backend backend;
    bool is_plain;            /* --plain */
    bool may_lack_directives; /* the front end drops those that it reports */

    /* Facts about code that does not change, worked out when they are first asked for. */
    Calls *calls;
    struct Flow *flow;
    struct Liveness *liveness;
    bool *reads_library_state; /* by LibraryState */

    /* By function, so that a callee is looked at once however many launches reach it. */
    Map prepared, inspected, lowered, checked;
    Map dispatchers, address_symbols; /* see outline/dispatch.h */
} Compiler;

/* Whether another launch of the same loop follows, for the calls that this one declines. */
typedef enum { OFFER_NONE, OFFER_IF_RIGHT, OFFER_IF_LONG } Offer;

typedef struct {
    const Nest *nest;
    /* Of the code as it was when they were made; later passes leave its accesses as they are. */
    const struct Trace *trace;
    const struct Dependence *dependence;
    const struct Checker *checker; /* or NULL */
    const struct Footprint *footprint;
    const struct Strides *strides;
    Offer offer;
} Launch;

typedef VEC(Launch) LaunchVec;
