/* The macros of a parse, and where the user's files call them. */
#pragma once

#include "front/source/reader.h"

typedef struct {
    const char *name;
    CXCursor cursor;
    bool is_read, is_function_like;
    StringVec parameters, body;
    CXSourceLocation body_start;
    enum { SILENCE_UNKNOWN, SILENCE_NO, SILENCE_YES } silence;
} Macro;

/* A call that is written in a file, perhaps in the arguments of another. */
typedef struct Expansion {
    File *file;
    unsigned begin, end;
    CXCursor cursor;
} Expansion;

/* Lists the declarations, macros and macro calls of the current parse, and marks the tokens of the
 * scanned files to match. */
void macros_index(Reader *reader);

/* Both give NULL for none, and for a macro that is built into the preprocessor. */
Macro *macro_named(Reader *reader, const char *name);
Macro *macro_called(Reader *reader, const Expansion *expansion);
/* The object-like macro whose whole body is this token, or NULL. */
Macro *macro_of_token(Reader *reader, SpeltToken token);

Expansion *expansion_starting_at(Position position); /* or NULL */
Expansion *expansion_ending_at(Position position);

/* Whether these tokens expand to nothing but pragmas. */
bool words_are_silent(Reader *reader, const StringVec *words, const StringVec *parameters);
/* ';' or '}' if that is the last token that the call gives; else 0. */
char expansion_terminator(Reader *reader, const Expansion *expansion);
