/* Running other programs. They are ended if this one is. */
#pragma once

#include "base/diag.h"
#include "base/text.h"

#include <sys/types.h>

typedef struct {
    StringVec words;
    const char *folder; /* to run in, or NULL */
    const char *input;  /* a file to be its standard input, or NULL */
    /* If not 0, it is stopped when its output or its memory grows beyond these. */
    size_t most_output_bytes, most_memory_bytes;
} Command;
typedef VEC(Command) CommandVec;

/* These give the exit status. A program that cannot start or is killed is reported, and gives 1. */
int run_command(Arena *arena, Diags *diags, const Command *command);
int capture_command(Arena *arena, Diags *diags, const Command *command, Text *output, Text *errors);

/* The words that a command prints, or none if it fails. Its list ends in NULL. */
StringVec ask_program(Arena *arena, const char *const *words);

/* Several at a time. Gives the status of one that failed, if any did. */
int run_commands(Arena *arena, Diags *diags, const CommandVec *commands);

/* Like fork, but the child gets SIGTERM when its parent ends. Reports a failure. */
pid_t fork_dependant(Diags *diags);
