/* Source files and places in them. */
#pragma once

#include "base/arena.h"

#include "base/vec.h"

#include <stdbool.h>

typedef struct Passage Passage;

typedef struct {
    const char *path; /* as the user or the #include spelt it */
    const char *text; /* the file's own bytes, with a zero after them */
    size_t size;
    /* Of a text into which headers and macros have been written out. */
    const Passage *passages;
    size_t passage_count;
} SourceFile;

/* From `offset` on, the text stands for the lines of another file. That shares the text. */
struct Passage {
    unsigned offset, line;
    const SourceFile *file;
};

/* Where the user would look: for code from a macro, where the macro or its argument is written. */
typedef struct {
    const SourceFile *file; /* NULL for no place */
    unsigned offset, line, column;
} Place;

#define NO_PLACE ((Place){0})

typedef VEC(Place) PlaceVec;

/* Bytes [begin, end) that hold one construct and nothing else, so that text may be put around it.
 * Empty for a construct that is only part of a macro's expansion. */
typedef struct {
    unsigned begin, end;
} Span;

static inline bool span_is_empty(Span span) { return span.begin == span.end; }

/* Whether the place's offset counts in this file's text. */
static inline bool place_is_in(Place place, const SourceFile *file) {
    return place.file && place.file->text == file->text;
}

/* NULL if the file has none, or none so early. */
const Passage *source_passage(const SourceFile *file, unsigned offset);
/* Without a column. It takes time in proportion to the lines before it. */
Place source_place(const SourceFile *file, unsigned offset);
