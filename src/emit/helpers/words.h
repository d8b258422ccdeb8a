/* Just enough of C++'s tokens to find names. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    enum { WORD_END, WORD_NAME, WORD_MARK, WORD_OTHER } kind; /* a mark is one character */
    const char *begin, *end;
} Word;

/* Past blanks and comments. A literal is one word. */
Word next_word(const char *text);

const char *word_text(Arena *arena, Word word);
bool word_is(Word word, const char *choices);
