/* gpupp edits only a file's own text. To edit a header or what a macro gives, it writes that out in
 * the file, under #line, and reads the file again. */
#pragma once

#include "base/map.h"
#include "base/source.h"
#include "front/source/request.h"

/* What is written out. It starts zeroed. */
typedef struct {
    bool has_headers;
    Map lines; /* whose macros are: a set of "line path" */
} Flattening;

/* Adds what hides the code at these places of `parsed`, and returns whether any of that is new. */
bool flattening_add(Arena *arena, Flattening *flattening, const SourceFile *parsed,
                    const PlaceVec *hidden);
/* NULL if that might change the program. */
const SourceFile *flatten(Arena *arena, const Input *input, const Flattening *flattening);
