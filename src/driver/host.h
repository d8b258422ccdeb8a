/* The user's C compiler, and what can be learnt from its preprocessor. */
#pragma once

#include "driver/invocation.h"
#include "driver/process.h"

/* False after reporting that there is no such program. */
bool require_host_compiler(const Invocation *run);

/* What every file gets, before the user's own flags: __GPUPP__ and gpupp's headers. */
void add_gpupp_flags(const Invocation *run, StringVec *words);

/* The compiler, gpupp's flags, and the arguments that have one of the roles. */
Command host_command(const Invocation *run, const CommandArguments *arguments, int roles);

typedef struct {
    const char *path;
    CommandArguments arguments;
    const char *language; /* as for -x; NULL is C */
} Source;
typedef VEC(Source) SourceVec;

typedef struct {
    const char *text;     /* the preprocessed source, or NULL if the compiler failed */
    const char *messages; /* what it printed meanwhile */
    /* Flags that make libclang look for headers where this compiler does; mpicc adds folders. */
    StringVec search_flags;
    StringVec compiler_words; /* the command by which its driver runs the compiler proper */
    bool is_too_large;        /* it failed at one of the limits below */
} HostView;

/* Where a limited view gives up, in case macros expand without end. */
enum { LARGEST_VIEW_MIB = 64, PREPROCESSOR_MEMORY_MIB = 1024 };

HostView host_view(const Invocation *run, const Source *source, bool is_limited);

/* The first pragma in preprocessed text that is gpupp's, or a misspelling of one; or NULL. */
const char *find_directive(const char *preprocessed);
/* Whether it has one of those, or under --openmp-loops one of OpenMP's. */
bool has_loops_to_launch(const Invocation *run, const char *preprocessed);

/* A line such as: # 12 "lib/config.h" 1 */
typedef struct {
    const char *path;
    unsigned line; /* of the text that follows */
    bool is_system;
} LineMarker;

/* Reads the next one at or after `*rest`, and moves that to the following line. */
bool next_line_marker(Arena *arena, const char **rest, LineMarker *marker);

/* Appends make rules by which the targets depend on the sources and their headers, following the
 * run's -MD or -MMD, and -MP. Its -MT and -MQ replace `targets`. False after an error. */
bool add_dependency_rules(const Invocation *run, const SourceVec *sources, const StringVec *targets,
                          Text *rules);
