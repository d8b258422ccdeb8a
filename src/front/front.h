/* libclang in, IR out. Nothing outside this folder sees libclang. */
#pragma once

#include "base/diag.h"
#include "front/source/request.h"
#include "ir/ir.h"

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
