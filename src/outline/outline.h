/* The passes that bring a launch into the form that the later stages rely on. Each leaves what it
 * is given as it is, and returns that if it has nothing to do. After an error the result is of no
 * use. A form that a pass does not recognise is an error or stays as written, and is never guessed.
 */
#pragma once

#include "facts/compiler.h"

/* The launch and its callees call only by name, allocate nothing, and hold no other launch, as far
 * as that can be arranged. Only the launch itself has variable-length arrays. */
const Nest *prepare_calls(Compiler *compiler, const Nest *given);
/* No callee holds a gpu_loop: it is the launch's own, or a plain loop. */
const Nest *inline_gpu_loops(Compiler *compiler, const Nest *given);

/* The function's const integers with known values are constants. */
const Nest *fold_constants(Compiler *compiler, const Nest *given);

/* Each covered loop has one counter, and a header that a stub can evaluate. Fills in `loops`. */
const Nest *normalise_headers(Compiler *compiler, const Nest *given);

/* Where signgam is read, each call of lgamma is one of lgamma_r that stores to it. */
const Nest *store_signs(Compiler *compiler, const Nest *given);

/* The size of each variable-length array is in terms of variables from outside the launch. */
const Nest *resolve_array_sizes(Compiler *compiler, const Nest *given);

/* Each target of a `reduce` or `private` clause is a variable. Fills in `reductions`. */
const Nest *name_clause_targets(Compiler *compiler, const Nest *given);

/* Each use of a reduction's target is an update that a thread can make on its own copy. */
const Nest *lower_reductions(Compiler *compiler, const Nest *given);

/* Each gpu_atomic is a STMT_ATOMIC, in copies of the callees too. */
const Nest *lower_atomics(Compiler *compiler, const Nest *given);

/* What is declared between collapsed loops, but only the body needs, is declared in the body. */
const Nest *sink_declarations(Compiler *compiler, const Nest *given);

/* The members, and bounds in memory, that the launch cannot change are variables that its stub
 * loads. Needs the roles. */
const Nest *hoist_members(Compiler *compiler, const Nest *given);

/* Says which outer variables must keep their addresses, and no longer embeds such constants. */
const Nest *keep_identities(Compiler *compiler, const Nest *given);
