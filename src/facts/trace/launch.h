/* The trace of what a launch's kernel does. */
#pragma once

#include "facts/compiler.h"
#include "facts/trace/trace.h"

/* Fills in launch->trace, or reports that the pointers are too tangled. Needs the roles. */
void trace_launch(Compiler *compiler, Launch *launch);

Entry launch_entry(const Nest *launch, const Symbol *symbol);
