/* What the front end is asked to read. */
#pragma once

#include "base/dialect.h"
#include "base/source.h"
#include "base/vec.h"

#include <stdbool.h>

typedef struct {
    const char *path;
    const char *folder; /* from which its paths start; NULL for the current one */
    StringVec flags;    /* those that change what the preprocessor or the parser sees */
    bool is_translated; /* false for --with: it only lends its functions */
    /* The host compiler's -E output for this file, or NULL. Where that compiler reads a loop
     * differently from libclang, translating the loop would change the program. */
    const char *host_view;
    Dialect dialect;
    bool launches_openmp_loops;
    bool is_searched; /* for loops to suggest */
    bool is_linked;   /* see Surroundings */
    bool is_optional; /* it has no directive, so if it has errors it is left out in silence */
    const SourceFile *flattened; /* stands for the file's text, or NULL */
    size_t number;               /* the front end's own */
} Input;

typedef VEC(Input) InputVec;
