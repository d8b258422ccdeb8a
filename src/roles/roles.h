/* Gives each variable from outside a launch, or outside one of its gpu_loops, its role. Where the
 * flow of a value is not known, it is taken to be carried, or read afterwards, which is an error.
 */
#pragma once

#include "facts/compiler.h"

/* The same code, with `variables` and `effects` filled in and the ragged loops marked. */
const Nest *assign_roles(Compiler *compiler, const Nest *given);
