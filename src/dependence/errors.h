/* The errors for iterations that are proved to depend on each other.
 * Only the check of headers errs towards an error: it reports what it cannot prove apart. */
#pragma once

#include "dependence/dependence.h"

/* `write` and `other` meet in different iterations of `carrier`. */
void report_conflict(Diags *diags, const Dependence *dependence, const ParallelLoop *carrier,
                     const Access *write, const Access *other);

/* Reports what is read between collapsed loops and may be changed by the inner ones. */
bool report_overwritten_header(Diags *diags, Algebra *algebra, const Traffic *traffic);
