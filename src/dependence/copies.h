/* Of a struct that is copied to a variable, only the members that the variable is used for count as
 * read: `Body other = bodies[j]` does not depend on a member that `other` never gives.
 * It errs towards reading the whole struct. */
#pragma once

#include "dependence/dependence.h"

/* From a load to its ByteRuns, for those that need less than all. */
Map narrow_copies(Compiler *compiler, const Nest *launch);
