/* Chooses where a kernel must know the place of an array on the device: to check an access whose
 * range is not proved, or to convert a pointer back to the host's.
 *
 * It errs towards checks. Where an access is bounded but not certain, and is left unchecked, the
 * runtime copies all that the bounds allow. */
#pragma once

#include "footprint/footprint.h"

/* `roots` has 1 + the number of each root, by object. Needs their extents and clauses.
 * A kernel that `guesses` may run iterations that the serial loop never reaches. */
void choose_windows(Arena *arena, const struct Trace *trace, const Map *roots, bool guesses,
                    Footprint *footprint);
