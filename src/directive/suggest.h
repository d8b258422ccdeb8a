/* What a misspelt word was meant to be. */
#pragma once

#include <stddef.h>

/* The slips (a letter added, dropped, changed or swapped) between two words, whatever their case.
 * Large for words that are too long to be anything of ours. */
size_t spelling_distance(const char *a, const char *b);

/* The choice that `word` is a slip or a shortening of, or NULL. */
const char *nearest_spelling(const char *word, const char *const *choices, size_t count);
