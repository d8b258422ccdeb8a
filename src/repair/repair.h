/* Rewrites the accesses through which iterations may meet, so that the result is the serial one.
 * Each pass leaves the launch's nest as it is, and returns that if it has nothing to do. */
#pragma once

#include "facts/compiler.h"

/* Makes the updates atomic. An array that is only updated, with one operator, is reduced. */
const Nest *repair_updates(Compiler *compiler, const Launch *launch);

/* Lets only the last of the iterations that store to an element do so. */
const Nest *repair_stores(Compiler *compiler, const Launch *launch);
