/* What the front end is asked to read. */
#pragma once

#include "base/dialect.h"
#include "base/vec.h"

#include <stdbool.h>

typedef struct {
    const char *path;
    StringVec flags;    /* those that change what the preprocessor or the parser sees */
    bool is_translated; /* false for --with: it only lends its functions */
    /* The host compiler's -E output for this file, or NULL. Where that compiler reads a loop
     * differently from libclang, translating the loop would change the program. */
    const char *host_view;
    Dialect dialect;
} Input;

typedef VEC(Input) InputVec;
