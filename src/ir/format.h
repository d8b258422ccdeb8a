/* Constant text: the format of a call to printf, and the strings that initialise arrays. */
#pragma once

#include "ir/ir.h"

/* Plain text, then at most one conversion, such as "%-*.3lld". */
typedef struct {
    const char *text; /* "%%" stays as it is */
    char conversion;  /* 0 in the last piece */
    const char *flags, *length;
    const char *width, *precision; /* digits or ""; a width may be "*", a precision has its '.' */
    const Expr *width_argument, *argument;
} FormatPiece;

typedef struct {
    VEC(FormatPiece) pieces;
    ExprVec unused;      /* arguments that no conversion takes */
    const char *problem; /* why a kernel cannot print it, as a sentence; or NULL */
} Format;

/* The string literal that a character array's initialiser was made from, or NULL. */
const Expr *initializer_as_string(Arena *arena, const Expr *initializer);

/* `call` is to a LIBRARY_PRINT function; puts and putchar read as the printf that does the same. */
Format format_read(Arena *arena, const Expr *call);
