/* Diagnostics: "file:line:col: error: text", the source line and a caret. */
#pragma once

#include "base/source.h"

#include <stdio.h>

typedef struct Diags Diags;

/* With no stream, errors are only counted. */
Diags *diags_new(Arena *arena, FILE *stream, bool colour, bool warnings_are_errors);
/* Keeps what it is told, for diags_replay. */
Diags *diags_deferred(Arena *arena);
void diags_replay(const Diags *deferred, Diags *to);
/* The first error among those, or NULL. */
const char *diags_first_error(const Diags *deferred, Place *place);
void diags_ignore_warnings(Diags *diags);
size_t diags_error_count(const Diags *diags);

/* A repeat of an error or warning (same place, same text) is counted, but is printed only if its
 * notes differ. With no place, the program's name stands in front. */
void diag_error(Diags *diags, Place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void diag_warning(Diags *diags, Place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void diag_note(Diags *diags, Place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
