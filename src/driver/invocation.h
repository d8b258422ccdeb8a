/* What a run of gpupp or gpupp-cc is asked to do, from its arguments and its environment. */
#pragma once

#include "base/backend.h"
#include "driver/arguments.h"

enum { EXIT_USAGE = 2 };

typedef struct {
    Arena *arena;
    Diags *diags;
    CommandArguments
        arguments; /* the flags in GPUPP_CC, then the command line with @files expanded */
    StringVec host_compiler;
    Backend backend;
    bool backend_is_given;
    /* Found from this program's own path, so that an installation can be moved. */
    const char *program_folder, *library_folder, *include_folder;
} Invocation;

/* False after reporting wrong usage. */
bool read_invocation(Arena *arena, Program program, int count, char **words, Invocation *run);

/* The same for a command of the same program that was stored, without its name. */
bool read_stored_invocation(const Invocation *own, Program program, const StringVec *words,
                            Invocation *run);

/* The usual exit status: 0, or 1 once an error was reported. */
int exit_status(const Invocation *run);
