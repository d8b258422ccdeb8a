/* Proves that what an iteration uses, it has written itself. It errs towards no proof. */
#pragma once

#include "dependence/separate.h"

/* Of one object. */
typedef struct {
    const Trace *trace;
    const TracedLoop *loop; /* whose iterations are meant; NULL for the launch's */
    int64_t bytes;          /* or -1 */
    Hazards hazards;        /* the exceptions to the proofs so far */
    int budget;
} Coverage;

/* Whether each byte of `access` is among those that `writes` are then sure to have stored in the
 * same iteration; with `is_any_time`, or are sure to store later. The accesses must be the trace's
 * own, and lie in the loop. */
bool access_is_covered(Coverage *coverage, const Access *access, const AccessVec *writes,
                       bool is_any_time);

/* Whether every iteration makes it, and at the same offsets. */
bool access_is_uniform(const Access *access);
