/* Whole files, and their names. */
#pragma once

#include "base/diag.h"
#include "base/text.h"

/* What is left of a stream, or of the file at `path`. On failure errno says why. */
bool read_descriptor(int descriptor, Text *text);
bool read_file(const char *path, Text *text);
/* Reports a failure. */
bool load_file(Diags *diags, const char *path, Text *text);

typedef struct {
    const char *path, *bytes;
    size_t size;
} NewFile;
typedef VEC(NewFile) NewFileVec;

/* Nobody sees a file half written, and none is replaced unless all could be written. */
bool write_files(Arena *arena, Diags *diags, const NewFileVec *files);
bool write_file(Arena *arena, Diags *diags, NewFile file);

/* Makes the folder, and those above it that are missing. */
bool make_folder(Arena *arena, Diags *diags, const char *path);

bool file_exists(const char *path);
bool same_file(const char *path, const char *other);

/* For "src/heat.c": "src/", "heat.c", "heat" and ".c". A part that is absent is "". */
const char *path_folder(Arena *arena, const char *path);
const char *path_name(const char *path);
const char *path_stem(Arena *arena, const char *path);
const char *path_suffix(const char *path);

/* `path` as seen from `folder`, which may be NULL or "" for the current one. */
const char *path_join(Arena *arena, const char *folder, const char *path);

/* The program that running `name` would start, or NULL. */
const char *find_program(Arena *arena, const char *name);
