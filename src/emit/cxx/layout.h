/* How printed code is laid out on the page: long lines, parentheses and comments. */
#pragma once

#include "base/text.h"

void parenthesize_from(Text *text, size_t position);

/* Indented code, on as many lines as it needs. */
void code_line(Text *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The same, then " {" and one level more. */
void code_open(Text *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A comment from a C file, with its delimiters, as valid UTF-8 that continues no line. */
void comment_lines(Text *out, const char *comment);
void comment_after_last_line(Text *out, const char *comment);

/* The same code, with the lines folded that are still too long. */
Text fold_long_lines(const Text *code);
