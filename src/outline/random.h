/* erand48, nrand48 and jrand48, whose state is three elements. They are written out as functions,
 * so that the analyses see each of those read and stored. */
#pragma once

#include "facts/compiler.h"

bool is_rand48_call(const Expr *call);
Function *rand48_function(Compiler *compiler, const Expr *call);
