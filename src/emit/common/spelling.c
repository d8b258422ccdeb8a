#include "emit/common/spelling.h"

#include <string.h>

const char *quoted(Arena *arena, const char *text) {
    return string_literal(arena, text, strlen(text));
}

const char *place_text(Arena *arena, Place place) {
    return arena_printf(arena, "%s:%u", place.file->path, place.line);
}

const char *place_literal(Arena *arena, Place place) {
    return quoted(arena, place_text(arena, place));
}

const char *path_literal(Arena *arena, const SourceFile *file) { return quoted(arena, file->path); }

const char *comment_text(Arena *arena, const char *text) {
    char *safe = arena_strdup(arena, text);
    for (char *at = safe; *at; at++) {
        bool is_delimiter = (at[0] == '*' && at[1] == '/') || (at[0] == '/' && at[1] == '*');
        if ((unsigned char)*at < ' ' || *at == '\\' || is_delimiter)
            *at = '?';
    }
    return safe;
}

const char *stub_name(Arena *arena, const LaunchPlan *launch, const char *tag) {
    return arena_printf(arena, "gpupp_%s_%s", launch->name, tag);
}
