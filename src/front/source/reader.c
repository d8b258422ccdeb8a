#include "front/source/reader.h"

#include "front/source/probe.h"

#include <stdlib.h>
#include <string.h>

const char *take_string(Arena *arena, CXString string) {
    const char *text = clang_getCString(string);
    const char *copy = arena_strdup(arena, text ? text : "");
    clang_disposeString(string);
    return copy;
}

typedef struct {
    Arena *arena;
    CursorVec cursors;
} Collector;

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    Collector *collector = data;
    VEC_PUSH(collector->arena, collector->cursors, cursor);
    return CXChildVisit_Continue;
}

CursorVec cursor_children(Arena *arena, CXCursor cursor) {
    Collector collector = {.arena = arena};
    clang_visitChildren(cursor, collect, &collector);
    return collector.cursors;
}

typedef struct CursorEntry {
    CXCursor cursor;
    void *value;
    struct CursorEntry *next; /* with the same hash */
} CursorEntry;

void *cursor_map_get(const Map *map, CXCursor cursor) {
    const CursorEntry *entry = map_get(map, offset_key(clang_hashCursor(cursor)));
    while (entry && !clang_equalCursors(entry->cursor, cursor))
        entry = entry->next;
    return entry ? entry->value : NULL;
}

void cursor_map_put(Arena *arena, Map *map, CXCursor cursor, void *value) {
    const void *key = offset_key(clang_hashCursor(cursor));
    CursorEntry *entry = ARENA_NEW(arena, CursorEntry);
    *entry = (CursorEntry){cursor, value, map_get(map, key)};
    map_put(arena, map, key, entry);
}

const char *resolved_path(Arena *arena, const char *path) {
    char *resolved = realpath(path, NULL);
    const char *copy = arena_strdup(arena, resolved ? resolved : path);
    free(resolved);
    return copy;
}

void reader_add_file(Reader *reader, File *file) {
    VEC_PUSH(reader->arena, reader->files, file);
    map_put_string(reader->arena, &reader->files_by_path,
                   resolved_path(reader->arena, file->source.path), file);
}

/* A file has no edits before it is known, so clang's copy is still the user's text. */
static File *adopt_file(Reader *reader, CXFile handle, const char *path) {
    size_t size = 0;
    const char *text = clang_getFileContents(reader->unit, handle, &size);
    char *copy = arena_alloc(reader->arena, size + 1);
    if (text)
        memcpy(copy, text, size);
    File *file = ARENA_NEW(reader->arena, File);
    file->source = (SourceFile){path, copy, .size = size};
    file->is_system =
        clang_Location_isInSystemHeader(clang_getLocationForOffset(reader->unit, handle, 0));
    reader_add_file(reader, file);
    return file;
}

File *reader_file(Reader *reader, CXFile handle) {
    if (!handle)
        return NULL;
    File *file = map_get(&reader->files_by_handle, handle);
    if (file)
        return file;
    const char *path = take_string(reader->arena, clang_getFileName(handle));
    file = map_get_string(&reader->files_by_path, resolved_path(reader->arena, path));
    if (!file)
        file = adopt_file(reader, handle, path);
    map_put(reader->arena, &reader->files_by_handle, handle, file);
    return file;
}

Position reader_written_at(Reader *reader, CXSourceLocation location) {
    CXFile handle = NULL;
    unsigned offset = 0;
    clang_getFileLocation(location, &handle, NULL, NULL, &offset);
    return (Position){reader_file(reader, handle), offset};
}

Position reader_expanded_at(Reader *reader, CXSourceLocation location) {
    CXFile handle = NULL;
    unsigned offset = 0;
    clang_getExpansionLocation(location, &handle, NULL, NULL, &offset);
    return (Position){reader_file(reader, handle), offset};
}

/* clang_getSpellingLocation() looks into a macro's body only from release 19 on. */
Position reader_spelt_at(Reader *reader, CXSourceLocation location) {
    return reader_written_at(reader, reader_token(reader, location).begin);
}

Place reader_place(Reader *reader, Position position) {
    if (!position.file)
        return (Place){0};
    Origin origin = file_origin(position.file, position.edited_offset);
    if (origin.insertion)
        return probe_place(origin.insertion->pragma, origin.within);
    return file_place(reader->arena, position.file, origin.offset);
}

Place reader_cursor_place(Reader *reader, CXCursor cursor) {
    return reader_place(reader, reader_written_at(reader, clang_getCursorLocation(cursor)));
}

SpeltToken reader_token(Reader *reader, CXSourceLocation location) {
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(reader->unit, clang_getRange(location, location), &tokens, &count);
    SpeltToken token = {"", clang_getNullLocation(), clang_getNullLocation()};
    if (count > 0) {
        const char *raw =
            take_string(reader->arena, clang_getTokenSpelling(reader->unit, tokens[0]));
        CXSourceRange extent = clang_getTokenExtent(reader->unit, tokens[0]);
        token.spelling = token_spelling(reader->arena, raw, (Token){.end = (unsigned)strlen(raw)});
        token.begin = clang_getRangeStart(extent);
        token.end = clang_getRangeEnd(extent);
    }
    clang_disposeTokens(reader->unit, tokens, count);
    return token;
}
