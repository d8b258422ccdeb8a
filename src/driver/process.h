/* Running other programs. They are ended if this one is. */
#pragma once

#include "base/diag.h"
#include "base/text.h"

typedef struct {
    StringVec words;
    const char *directory; /* where it runs, or NULL */
    const char *input;     /* a file to be its standard input, or NULL */
} Command;
typedef VEC(Command) CommandVec;

/* These give the exit status. A program that cannot start or is killed is reported, and gives 1. */
int run_command(Arena *arena, Diags *diags, const Command *command);
int capture_command(Arena *arena, Diags *diags, const Command *command, Text *output, Text *errors);

/* Several at a time. Gives the status of one that failed, if any did. */
int run_commands(Arena *arena, Diags *diags, const CommandVec *commands);

/* Calls `work` in a child process, with a new folder that is also TMPDIR there, and removes the
 * folder however the child ends. Gives what `work` returns, unless a signal ends both processes. */
int run_with_scratch(Arena *arena, Diags *diags, int (*work)(void *context, const char *scratch),
                     void *context);
