/* The bytes that accesses cover, as few ranges that can be evaluated before the code runs.
 * It errs towards more ranges, wider ones, and a weaker reach. */
#pragma once

#include "facts/trace/trace.h"

typedef enum {
    REACH_FILLED,   /* every byte is written */
    REACH_CERTAIN,  /* both ends lie in the object */
    REACH_POSSIBLE, /* the code may not get to the ends, which may then lie anywhere */
    REACH_ANYWHERE, /* there are no ends */
} Reach;

typedef struct {
    bool is_write;
    Reach reach;
    const Poly *begin, *end;
    bool is_fallback;   /* it stands for the others where a subscript wraps */
    PolyVec conditions; /* it applies where each of these is at least 0 */
} Extent;

typedef VEC(Extent) Extents;
typedef VEC(const Access *) AccessVec;

/* For accesses to one root. Nothing is said that follows from trace->launched. With `keeps_gaps`,
 * extents that are surely far apart are not joined. */
Extents extents_of(const Trace *trace, const AccessVec *accesses, bool keeps_gaps);

/* Extents whose conditions say when the accesses' offsets and scopes are not to be relied on,
 * because a number wraps. */
Extents broken_assumptions(const Trace *trace, const AccessVec *accesses);

/* The invariant conditions of a scope, but for those that hold in every launch. */
PolyVec scope_conditions(const Trace *trace, const Scope *scope);
