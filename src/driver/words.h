/* Command lines as lists of words. No shell is ever involved. */
#pragma once

#include "base/text.h"

#include <stdbool.h>

/* Appends the words that follow `words`. */
#define ADD_WORDS(arena, words, ...)                                                               \
    add_word_list(arena, words, (const char *[]){__VA_ARGS__, NULL})
void add_word_list(Arena *arena, StringVec *words, const char *const *list);
void add_words_of(Arena *arena, StringVec *words, const StringVec *more);

/* Splits at blanks, minding quotes and backslashes, as gcc reads an @file. */
StringVec split_words(Arena *arena, const char *text);
/* The inverse. */
const char *quote_words(Arena *arena, const char *const *words, size_t count);

/* Puts the words of each readable @file in its place. False if a file names itself. */
bool expand_response_files(Arena *arena, const StringVec *words, StringVec *expanded);
