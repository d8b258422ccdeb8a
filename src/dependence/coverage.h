/* Proves that what an iteration of a launch uses, it has written itself. It errs towards no proof.
 */
#pragma once

#include "dependence/separate.h"

/* Whether each byte of `access` is among those that `writes` are then sure to have stored in the
 * same iteration; with `is_any_time`, or are sure to store later. Adds the exceptions to `hazards`.
 * `bytes` is the size of the object, or -1. The accesses must be those of `trace` itself. */
bool access_is_covered(const Trace *trace, const Access *access, const AccessVec *writes,
                       bool is_any_time, int64_t bytes, Hazards *hazards, int *budget);

/* Whether every iteration makes it, and at the same offsets. */
bool access_is_uniform(const Access *access);
