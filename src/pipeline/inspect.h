/* Looks at a launch between two stages. */
#pragma once

#include "facts/compiler.h"

/* As C, with its callees and what is known about it so far. */
const char *launch_text(Compiler *compiler, const Nest *launch);

/* Reports a fault of gpupp unless `result` is a well-formed tree that shares no node with another
 * launch's, and `given` still reads as `given_text`. */
void verify_stage(Compiler *compiler, const char *stage, const Nest *given, const char *given_text,
                  const Nest *result);
