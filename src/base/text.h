/* Growing strings, and indented lines of code on top of them. */
#pragma once

#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

enum { INDENT_WIDTH = 4, LINE_WIDTH = 100 };

typedef struct {
    Arena *arena;
    char *bytes;
    size_t size, capacity;
    int depth; /* indentation of the next line, in levels */
} Text;

Text text_new(Arena *arena);
const char *text_string(const Text *text); /* never NULL; valid until the next append */
void text_append(Text *text, const char *string);
void text_append_bytes(Text *text, const char *bytes, size_t size);
void text_insert(Text *text, size_t position, const char *string);
void text_printf(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* One indented line. */
void text_line(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* An empty line, unless the last line is empty or opens a brace. */
void text_gap(Text *text);
/* A line that ends in " {", or is "{" alone, then one level more. */
void text_open(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* One level less, then "}" and `tail`. */
void text_close(Text *text, const char *tail);
/* `head`, the items with commas, and `tail`: one line, or several aligned ones if it is long. */
void text_list(Text *text, const char *head, const StringVec *items, const char *tail);

const char *string_join(Arena *arena, const StringVec *items, const char *separator);
/* A C string literal, with its quotes, that stands for exactly these bytes. */
const char *string_literal(Arena *arena, const char *bytes, size_t size);

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
/* Whether `word` is among `choices`, which spaces separate. A final '*' matches any ending. */
bool is_one_of(const char *word, const char *choices);

/* The length of the UTF-8 character at `text`; 0 if it is malformed, or a control code but tab. */
size_t printable_character(const char *text, uint32_t *code);
