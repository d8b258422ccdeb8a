/* Finding pragmas in every spelling. A #pragma line is read from the text. A _Pragma, which may
 * come from any macro, is read from the warning that clang gives for a pragma it does not know. */
#pragma once

#include "directive/operands.h"
#include "directive/parse.h"
#include "front/source/reader.h"

typedef enum {
    PRAGMA_DIRECTIVE,
    PRAGMA_LOOP_HINT,  /* another compiler's, that must stand right before its loop */
    PRAGMA_CONSTRUCT,  /* OpenMP's or OpenACC's, on any statement */
    PRAGMA_STANDALONE, /* likewise, and a statement itself: omp barrier */
    PRAGMA_OTHER,
} PragmaKind;

/* Where an operand stands in a probe's text. */
typedef struct {
    unsigned begin, end;
    Place place;
} ProbeOperand;

struct Pragma {
    PragmaKind kind;
    File *file;
    Span span;    /* the line, the operator, or the macro call that it comes from */
    size_t order; /* among those of one macro call */
    PragmaText text;
    const char *line; /* the text on one line */
    bool is_operator;
    bool is_embedded; /* in the middle of a macro's body */
    bool is_claimed;  /* by a statement */

    Directive *directive; /* NULL if it is faulty */
    DirectiveFault fault;
    Insertion *probe;
    bool stands_alone; /* the probe is a statement of its own */
    VEC(ProbeOperand) operands;
};

/* Splits the file, lists its #pragma lines, and notes the edits that it needs. */
void pragmas_scan(Reader *reader, File *file);
/* Adds the _Pragma operators that the current parse has met. */
void pragmas_find_operators(Reader *reader);

bool pragma_is_active(const Pragma *pragma);
/* The index of the first of a file's pragmas that starts at or after `offset`. */
size_t pragma_index(const File *file, unsigned offset);
/* Whether `line` starts with these whole words. */
bool pragma_starts_with(const char *line, const char *words);
