/* What the host compiler's `-E -dD` output says about the user's files. */
#pragma once

#include "front/source/reader.h"

typedef enum { HOST_NOTHING, HOST_CODE, HOST_DIRECTIVE } HostLine;

typedef struct {
    Map lines;             /* by File: a HostLine in a byte, by line number */
    StringVec lone_macros; /* defined in user files that libclang never included */
} HostReading;

bool host_view_is_usable(const Input *input);
/* The host compiler's value for a macro, or NULL. */
const char *host_view_macro(Arena *arena, const Input *input, const char *name);
/* The absolute path of a header that the host compiler has included, or NULL. */
const char *host_view_header(Arena *arena, const Input *input, const char *name);
/* A line such as: # 12 "file.h" 1 3 */
typedef struct {
    const char *name; /* NULL if it stays the same */
    unsigned line;
    bool enters, returns;
    bool is_system; /* a header, or a macro from one */
} HostMarker;
bool host_view_marker(Arena *arena, const char *text, HostMarker *marker);

HostReading host_view_read(Reader *reader);
