/* A source file as the front end sees it: its tokens, and the edited copy that clang is given.
 * Offsets are those of the user's text unless they are called edited. Edits add no lines. */
#pragma once

#include "base/map.h"
#include "base/source.h"
#include "base/vec.h"
#include "directive/lexer.h"

typedef struct Pragma Pragma;

typedef struct {
    Token token;
    unsigned skips;    /* how many inclusions of the file skipped it */
    bool in_directive; /* on a line that starts with # */
    bool is_silent;    /* part of a _Pragma, or of a macro call that gives nothing but pragmas */
    bool in_macro;     /* part of a macro call */
    bool is_claimed;   /* a comment that a statement has taken */
} FileToken;

typedef enum {
    EDIT_ALWAYS = 1,
    EDIT_DISCOVERY = 2, /* makes clang report every _Pragma */
    EDIT_DISGUISE = 4,  /* gives the user's code the host compiler's identity */
    EDIT_PROBES = 8,
} EditKind;

/* Overwrites [begin, end) with one character, but for line ends. */
typedef struct {
    EditKind kind;
    unsigned begin, end;
    char character;
} Patch;

typedef struct {
    unsigned offset, edited_offset;
    const char *text; /* NULL once it is withdrawn */
    unsigned size;    /* in the edited copy that was last made */
    size_t order;
    Pragma *pragma;
} Insertion;

typedef struct {
    SourceFile source;
    bool is_main, is_system, is_scanned;
    unsigned inclusions;
    VEC(unsigned) line_starts;
    VEC(FileToken) tokens; /* comments too; empty until file_split() */
    VEC(Patch) patches;
    VEC(Insertion *) insertions;
    VEC(Pragma *) pragmas;
    Map expansion_begins, expansion_ends; /* by offset_key() of the edited offset */
} File;

static inline const void *offset_key(size_t offset) { return (const void *)(offset + 1); }

Place file_place(Arena *arena, File *file, unsigned offset);

void file_split(Arena *arena, File *file);
/* The index of the first token that starts at or after `offset`; there may be none. */
size_t file_token_index(const File *file, unsigned offset);
bool file_token_is(const File *file, const FileToken *token, const char *spelling);
bool file_token_is_skipped(const File *file, const FileToken *token);
/* Whether the parser gets to see it, or what it expands to. */
bool file_token_is_code(const File *file, const FileToken *token);
/* The nearest such token that starts before, or at or after, `offset`; NULL if there is none. */
const FileToken *file_code_before(const File *file, unsigned offset);
const FileToken *file_code_from(const File *file, unsigned offset);

/* A line that starts with #, as token indices. */
typedef struct {
    size_t hash, name, end; /* `name` equals `end` on a line that holds only the # */
} DirectiveLine;

DirectiveLine file_directive_at(const File *file, size_t token); /* the line around that token */
bool file_directive_is(const File *file, DirectiveLine line, const char *name);
/* 1 for #if and its kin, -1 for #endif, else 0. */
int file_directive_nesting(const File *file, DirectiveLine line);
bool file_directive_is_alternative(const File *file, DirectiveLine line); /* #else, #elif... */
/* After #line, the host compiler's output no longer tells which lines it read. */
bool file_renumbers_lines(const File *file);
size_t file_skip_comments(const File *file, size_t token);

/* The text with the edits of these kinds, or NULL if there are none. */
const char *file_edit(Arena *arena, File *file, unsigned kinds, size_t *size);

/* An offset in the edited copy, traced back. */
typedef struct {
    unsigned offset;
    const Insertion *insertion; /* if it lies in one */
    unsigned within;
} Origin;

Origin file_origin(const File *file, unsigned edited_offset);
