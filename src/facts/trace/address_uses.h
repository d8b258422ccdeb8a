/* Makes pointers compare and subtract as they do on the host.
 *
 * A stored pointer that the kernel does not follow stays the host's, so the kernel converts its own
 * pointers back where they meet one. It cannot convert a stored pointer that it follows, so all
 * that such a one meets must be followed too. It errs towards following, and then an error. */
#pragma once

#include "facts/compiler.h"
#include "facts/trace/trace.h"

/* Sets `is_on_host` in the trace's address uses, and marks links as read. */
void settle_address_uses(Compiler *compiler, const Nest *launch, const Trace *trace);
