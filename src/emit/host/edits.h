/* Insertions into the user's file. Nothing is removed, and every token keeps its line. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "ir/ir.h"

typedef struct {
    Arena *arena;
    const SourceFile *file;
    VEC(struct Insertion) insertions;
    Map neighbours;
} Edits;

/* What -Wdeclaration-after-statement would say of an insertion before a statement of a block. */
typedef struct {
    bool follows_statement;
    bool precedes_declaration; /* with only gpu_update directives between */
} Neighbours;

void edits_survey(Edits *edits, Stmt *body);
Neighbours edits_neighbours(const Edits *edits, Span statement);

/* Puts text around a span. Wraps nest as their spans do; of equal spans the earlier is outside.
 * A text that ends in a newline gets lines of its own, so it may stand next to a directive. */
void edits_wrap(Edits *edits, Span span, const char *before, const char *after);

/* Puts a declaration on a line of its own before a statement, indented as the line of `like`. */
void edits_precede(Edits *edits, Span statement, Place like, const char *declaration);

void edits_apply(Edits *edits, Text *out);

/* The white space that the line with this offset starts with. */
const char *edits_indentation(const Edits *edits, unsigned offset);
