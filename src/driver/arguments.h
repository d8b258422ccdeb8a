/* A C compiler's command line, with gpupp's additions, sorted by what each argument is for. */
#pragma once

#include "base/diag.h"
#include "base/vec.h"

typedef enum {
    ARG_INPUT = 1 << 0,
    ARG_INPUT_LANGUAGE = 1 << 1, /* -x */
    ARG_OUTPUT = 1 << 2,
    ARG_STAGE = 1 << 3,      /* where to stop: -c, -S, -E ... */
    ARG_SEARCH = 1 << 4,     /* macros and headers */
    ARG_DIALECT = 1 << 5,    /* anything else that changes how the source is read */
    ARG_COMPILE = 1 << 6,    /* warnings, debugging and code generation */
    ARG_LISTING = 1 << 7,    /* would spoil output that gpupp reads: -P, -v ... */
    ARG_DEPENDENCY = 1 << 8, /* -MD and its kin */
    ARG_LINK = 1 << 9,
    ARG_UNKNOWN = 1 << 10,
    ARG_OWN = 1 << 11, /* gpupp's, unknown to a C compiler */

    ARGS_PREPROCESS = ARG_SEARCH | ARG_DIALECT | ARG_COMPILE | ARG_UNKNOWN,
} ArgumentRole;

typedef struct {
    ArgumentRole role;
    const char *name;  /* "-I" for both "-Idir" and "-I dir"; the whole word if it has no value */
    const char *value; /* an option's value or an input's path, or NULL */
    const char *language; /* of an input: the -x in force, or NULL */
    StringVec words;      /* as given */
} CommandArgument;
typedef VEC(CommandArgument) CommandArguments;

typedef enum { PROGRAM_GPUPP, PROGRAM_CC } Program;

/* Reports an option that lacks its value, and leaves it out. */
CommandArguments parse_arguments(Arena *arena, Diags *diags, Program program,
                                 const StringVec *words);

/* The last option whose name is one of `names` (see is_one_of), or NULL; and its value. */
const CommandArgument *last_option(const CommandArguments *arguments, const char *names);
const char *last_value(const CommandArguments *arguments, const char *names);

/* Append the words of the arguments that have one of the roles, or one of the names. */
void add_by_role(Arena *arena, StringVec *words, const CommandArguments *arguments, int roles);
void add_by_name(Arena *arena, StringVec *words, const CommandArguments *arguments,
                 const char *names);
