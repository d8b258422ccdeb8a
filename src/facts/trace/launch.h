/* The trace of what a launch's kernel does. */
#pragma once

#include "facts/compiler.h"
#include "facts/trace/trace.h"

/* Fills in launch->trace, or reports that the pointers are too tangled. Needs the roles. */
void trace_launch(Compiler *compiler, Launch *launch);

/* The same trace, with nothing reported. */
Trace *launch_trace(Compiler *compiler, const Nest *launch);

const Move *first_move(const Trace *trace, const Symbol *carried); /* or NULL */
/* Whether its offset depends on a value of that variable. */
bool access_follows(const Trace *trace, const Access *access, const Symbol *carried);
void note_cursors(const Trace *trace, const Idioms *idioms);

Entry launch_entry(const Nest *launch, const Symbol *symbol);
