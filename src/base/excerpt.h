/* The piece of a source line that is shown under a diagnostic. */
#pragma once

#include "base/source.h"

typedef struct {
    const char *line;   /* printable UTF-8 and tabs, with "..." where a long line is cut */
    const char *indent; /* blanks that reach the place when printed below `line` */
} Excerpt;

Excerpt excerpt_at(Arena *arena, const SourceFile *file, size_t offset);
