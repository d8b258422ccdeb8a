/* Source files and places in them. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
    const char *path; /* as the user or the #include spelt it */
    const char *text; /* the file's own bytes, with a zero after them */
    size_t size;
} SourceFile;

/* Where the user would look: for code from a macro, where the macro or its argument is written. */
typedef struct {
    const SourceFile *file; /* NULL for no place */
    unsigned offset, line, column;
} Place;

#define NO_PLACE ((Place){0})

/* Bytes [begin, end) that hold one construct and nothing else, so that text may be put around it.
 * Empty for a construct that is only part of a macro's expansion. */
typedef struct {
    unsigned begin, end;
} Span;

static inline bool span_is_empty(Span span) { return span.begin == span.end; }
