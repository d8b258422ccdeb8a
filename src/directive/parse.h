/* The text of a pragma in, a Directive out. */
#pragma once

#include "directive/directive.h"

/* A pragma from its first word on. It may hold comments and continued lines. */
typedef struct {
    const char *text;
    size_t size;
    Place place;      /* of the first word */
    bool is_in_place; /* the file has this very text there; else all of it is at `place` */
} PragmaText;

typedef struct {
    Place place;
    const char *message;
    const char *note; /* or NULL */
} DirectiveFault;

/* Whether it is a gpu_ directive, or a misspelling of one. */
bool pragma_is_directive(Arena *arena, PragmaText pragma);
/* Without comments, and with single spaces. */
const char *pragma_one_line(Arena *arena, PragmaText pragma);

/* NULL, with *fault filled in, if it is faulty. Operands are left untyped. */
Directive *directive_parse(Arena *arena, PragmaText pragma, DirectiveFault *fault);
