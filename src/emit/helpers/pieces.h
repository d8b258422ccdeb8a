/* The device headers, cut into their definitions. It relies on their being laid out by
 * clang-format. */
#pragma once

#include "base/diag.h"
#include "base/map.h"
#include "base/text.h"

typedef struct Header {
    const char *path; /* from the folder gpupp/ */
    Map visible;      /* itself, and the headers that it includes in any way */
    StringVec system_includes;
    bool has_c_meaning; /* it gives C's own types and functions, which a stub may need too */
} Header;

typedef struct {
    const Header *header;
    const char *space; /* its namespace, as "gpupp::detail"; or "" */
    const char *text;  /* with its comment */
    StringVec names;
    bool is_function;
    bool is_for_complex; /* an overload that only complex numbers need */
} Piece;
typedef VEC(Piece *) PieceVec;

typedef struct Helpers {
    PieceVec pieces; /* in an order that compiles */
    Map by_name;     /* PieceVec */
    Map spaces;      /* the last word of each namespace */
} Helpers;

typedef bool FileReader(const char *path, Text *text);

/* NULL after an error. */
const Helpers *read_helpers(Arena *arena, Diags *diags, const char *include_folder,
                            FileReader *read);
