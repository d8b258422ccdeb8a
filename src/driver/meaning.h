/* The compiler flags that change what C means: those that kernels follow, and those they cannot. */
#pragma once

#include "base/dialect.h"
#include "driver/host.h"

/* Adds those that the compiler proper gets without their being among the arguments: from a wrapper,
 * a specs file, or another spelling. */
void add_hidden_flags(const Invocation *run, const HostView *view, CommandArguments *arguments);

Dialect dialect_of(const CommandArguments *arguments);

/* Reports each flag under which the host would compute one thing and a kernel another. */
void refuse_flags(const Invocation *run, const Source *source);
