/* libclang in, IR out. Nothing outside this folder sees libclang. */
#pragma once

#include "base/diag.h"
#include "ir/ir.h"

typedef struct {
    const char *path;
    StringVec flags;    /* those that change what the preprocessor or the parser sees */
    bool is_translated; /* false for --with: it only lends its functions */
    /* The host compiler's -E output for this file, or NULL. Where that compiler reads a loop
     * differently from libclang, translating the loop would change the program. */
    const char *host_view;
} Input;

typedef VEC(Input) InputVec;
typedef VEC(Unit *) UnitVec;

/* Refuses macros that would expand for ever, before a preprocessor meets them. Without a host view
 * it knows the file's own macros; with one it knows them all, and looks at the directives alone. */
bool front_check_macros(Arena *arena, Diags *diags, const char *path, const char *host_view);

/* A unit per translated input, in order; NULL for one that is not valid C. A faulty directive is
 * reported and left out, so that the others can still be checked. */
UnitVec front_parse(Arena *arena, Diags *diags, const InputVec *inputs);

typedef struct {
    const char *directory; /* what its relative paths start from */
    StringVec arguments;   /* without the compiler's name */
} DatabaseEntry;

/* Finds the source's command in `folder`/compile_commands.json. */
bool front_read_database(Arena *arena, Diags *diags, const char *folder, const char *source,
                         DatabaseEntry *entry);

const char *front_version(Arena *arena);
