/* libclang in, IR out. Nothing outside this folder sees libclang. */
#pragma once

#include "base/diag.h"
#include "front/source/flatten.h"
#include "front/source/request.h"
#include "ir/ir.h"

/* Refuses macros that would expand for ever, before a preprocessor meets them. Without a host view
 * it knows the file's own macros; with one it knows them all, and looks at the directives alone. */
bool front_check_macros(Arena *arena, Diags *diags, const char *path, const char *host_view);

/* A unit per input, in order; NULL for one that is not translated, or is not valid C. A faulty
 * directive is reported and left out, so that the others can still be checked. */
UnitVec front_parse(Arena *arena, Diags *diags, const InputVec *inputs);

/* Has the next parse of the input see the code at these places of its unit as the file's own text.
 * False if it does so already, or cannot. */
bool front_write_out(Arena *arena, Input *input, Flattening *so_far, const Unit *unit,
                     const PlaceVec *hidden);

/* The paths of all its sources, as seen from the current folder. */
StringVec front_list_database(Arena *arena, Diags *diags, const char *folder);

typedef struct {
    const char *directory; /* what its relative paths start from */
    StringVec arguments;   /* without the compiler's name */
} DatabaseEntry;

/* Finds the source's command in `folder`/compile_commands.json. */
bool front_read_database(Arena *arena, Diags *diags, const char *folder, const char *source,
                         DatabaseEntry *entry);

const char *front_version(Arena *arena);
