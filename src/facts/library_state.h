/* What libm and floating-point arithmetic leave behind on the host, and a kernel does not.
 *
 * It follows the unit's functions and their visible callees, and errs towards a read along any
 * path. But errno is taken to be about the last call whose result was used, unless it is compared
 * with EDOM or ERANGE. */
#pragma once

#include "facts/compiler.h"

typedef enum { STATE_ERRNO, STATE_SIGNGAM, STATE_EXCEPTIONS, STATE_COUNT } LibraryState;

/* An expression, in the launch or after it, that may read what the launch has set; or NULL. */
const Expr *library_state_read(Compiler *compiler, const Nest *launch, LibraryState state);

bool is_lgamma_call(const Expr *expr);
