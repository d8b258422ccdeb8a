/* Proves that two accesses meet in different iterations of a parallel loop, or never meet. */
#pragma once

#include "facts/trace/trace.h"

/* True only if they do so in every run whose loops are more than a few iterations long. `first` is
 * the outermost loop of the nest, and `carrier` the one in which the iterations differ. */
bool accesses_conflict(Algebra *algebra, const ParallelLoop *first, const ParallelLoop *carrier,
                       const Access *a, const Access *b);

/* Whether the offset goes by `i % n` or `i & mask`, which has a point only if it repeats. Unlike
 * that, `(i + 1) % n` may just turn the array round. */
bool folds_counter(const Poly *offset, const ParallelLoop *loop);
