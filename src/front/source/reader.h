/* One input as libclang has parsed it, and the way from clang's locations to the user's text. */
#pragma once

#include "base/diag.h"
#include "front/source/file.h"
#include "front/source/request.h"
#include "ir/ir.h"

#include <clang-c/Index.h>

typedef VEC(CXCursor) CursorVec;
typedef VEC(struct CXUnsavedFile) UnsavedVec;

typedef struct {
    Arena *arena;
    Diags *diags;
    const Input *input;
    CXIndex index;
    CXTranslationUnit unit;
    StringVec arguments;
    UnsavedVec built_in_headers;
    unsigned edits;       /* the EditKinds in force */
    uint64_t parsed_hash; /* of the edits that `unit` was parsed with */
    bool has_operators;   /* the user's files mention _Pragma */
    bool has_disguises;

    File *main;
    VEC(File *) files; /* in order of first inclusion */
    Map files_by_path, files_by_handle;
    VEC(Pragma *) probes; /* by number */

    CursorVec declarations; /* at file scope */
    Map macros;             /* by name: the last definition */
    Map macros_by_cursor, macros_by_end;
    VEC(struct Expansion *) expansions; /* in scanned files */
} Reader;

const char *take_string(Arena *arena, CXString string);
CursorVec cursor_children(Arena *arena, CXCursor cursor);
const char *resolved_path(Arena *arena,
                          const char *path); /* `path` itself if there is no such file */

/* A map whose keys are declarations or macro definitions. */
void *cursor_map_get(const Map *map, CXCursor cursor);
void cursor_map_put(Arena *arena, Map *map, CXCursor cursor, void *value);

/* Reads the file, unless it is known already. NULL for NULL. */
File *reader_file(Reader *reader, CXFile handle);
void reader_add_file(Reader *reader, File *file);

/* A position in an edited file. */
typedef struct {
    File *file; /* NULL if it is in none */
    unsigned edited_offset;
} Position;

/* For a token from a macro: where the macro or its argument is written; where the outermost macro
 * is called; and where the token itself is spelt. */
Position reader_written_at(Reader *reader, CXSourceLocation location);
Position reader_expanded_at(Reader *reader, CXSourceLocation location);
Position reader_spelt_at(Reader *reader, CXSourceLocation location);

Place reader_place(Reader *reader, Position position);
Place reader_cursor_place(Reader *reader, CXCursor cursor);

/* The token that is spelt at or after a location; its spelling is empty if there is none. */
typedef struct {
    const char *spelling;
    CXSourceLocation begin, end;
} SpeltToken;

SpeltToken reader_token(Reader *reader, CXSourceLocation location);
