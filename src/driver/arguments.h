/* A C compiler's command line, with gpupp's additions, sorted by what each argument is for. */
#pragma once

#include "base/diag.h"
#include "base/vec.h"

typedef enum {
    ROLE_INPUT = 1 << 0,
    ROLE_INPUT_LANGUAGE = 1 << 1, /* -x */
    ROLE_OUTPUT = 1 << 2,
    ROLE_STAGE = 1 << 3,      /* where to stop: -c, -S, -E ... */
    ROLE_SEARCH = 1 << 4,     /* macros and headers */
    ROLE_DIALECT = 1 << 5,    /* anything else that changes how the source is read */
    ROLE_COMPILE = 1 << 6,    /* warnings, debugging and code generation */
    ROLE_LISTING = 1 << 7,    /* would spoil output that gpupp reads: -P, -v ... */
    ROLE_DEPENDENCY = 1 << 8, /* -MD and its kin */
    ROLE_LINK = 1 << 9,
    ROLE_UNKNOWN = 1 << 10,
    ROLE_OWN = 1 << 11, /* gpupp's, unknown to a C compiler */

    ROLES_PREPROCESS = ROLE_SEARCH | ROLE_DIALECT | ROLE_COMPILE | ROLE_UNKNOWN,
    ROLES_ANY = ~0,
} Role;

typedef struct {
    Role role;
    const char *name;     /* "-I" for both "-Idir" and "-I dir"; the whole word if it has no value */
    const char *value;    /* an option's value or an input's path, or NULL */
    const char *language; /* of an input: the -x in force, or NULL */
    StringVec words;      /* as given */
} Argument;
typedef VEC(Argument) Arguments;

typedef enum { PROGRAM_GPUPP, PROGRAM_CC } Program;

/* Reports an option that lacks its value, and leaves it out. */
Arguments parse_arguments(Arena *arena, Diags *diags, Program program, const StringVec *words);

/* The last option whose name is one of `names` (see is_one_of), or NULL; and its value. */
const Argument *last_option(const Arguments *arguments, const char *names);
const char *last_value(const Arguments *arguments, const char *names);

/* Append the words of the arguments that have one of the roles, or one of the names. */
void add_by_role(Arena *arena, StringVec *words, const Arguments *arguments, int roles);
void add_by_name(Arena *arena, StringVec *words, const Arguments *arguments, const char *names);
