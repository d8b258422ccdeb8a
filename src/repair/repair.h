/* Rewrites the accesses and pointers that would not give the serial result as they are.
 * Each pass leaves the launch's nest as it is, and returns that if it has nothing to do. */
#pragma once

#include "facts/compiler.h"

/* Makes the updates atomic. An array that is only updated, with one operator, is reduced. */
const Nest *repair_updates(Compiler *compiler, const Launch *launch);

/* Lets only the last of the iterations that store to an element do so. Leaves out a store
 * that changes nothing, if other iterations may read there. */
const Nest *repair_stores(Compiler *compiler, const Launch *launch);

/* Converts the kernel's pointers to the host's where they meet those, or become integers. */
const Nest *repair_addresses(Compiler *compiler, const Launch *launch);

/* Checks the accesses whose range was not proved. */
const Nest *check_bounds(Compiler *compiler, const Launch *launch);
