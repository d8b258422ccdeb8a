/* A folder for temporary files, which is removed whatever happens. */
#pragma once

#include "base/diag.h"

/* Calls `work` in a child process, with a new folder that is also TMPDIR there, and removes the
 * folder however the child ends. Gives what `work` returns, unless a signal ends both processes. */
int run_with_scratch(Arena *arena, Diags *diags, int (*work)(void *context, const char *scratch),
                     void *context);

/* Has a temporary file that must lie outside the scratch folder removed along with it. */
bool remove_with_scratch(Arena *arena, Diags *diags, const char *scratch, const char *path);
