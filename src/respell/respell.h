/* The loops inside a launch, in the one spelling that schedules can spread. Each rewrite keeps the
 * serial meaning, and code that it is not sure of stays as it is. */
#pragma once

#include "facts/compiler.h"

/* For a launch as it was parsed, and its callees. NULL if there is nothing to change. */
const Nest *respell_inner_loops(Compiler *compiler, const Nest *parsed);
