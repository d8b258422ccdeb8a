/* Proves that two accesses meet in different iterations of a parallel loop.
 * It errs towards no answer, and serves only for errors and for choosing among repairs. */
#pragma once

#include "facts/trace/trace.h"

/* True only if they do so in every run whose loops are more than a few iterations long. `first` is
 * the outermost loop of the nest, and `carrier` the one in which the iterations differ. */
bool accesses_conflict(Algebra *algebra, const ParallelLoop *first, const ParallelLoop *carrier,
                       const Access *a, const Access *b);
