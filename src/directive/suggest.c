#include "directive/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_WORD = 32, SHORTEST_STEM = 4 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

size_t spelling_distance(const char *a, const char *b) {
    size_t rows = strlen(a), columns = strlen(b);
    if (rows > LONGEST_WORD || columns > LONGEST_WORD)
        return rows + columns;
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[rows][columns];
}

static const char *with_same_stem(const char *word, const char *const *choices, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t stem = least(strlen(word), strlen(choices[i]));
        if (stem >= SHORTEST_STEM && strncasecmp(word, choices[i], stem) == 0)
            return choices[i];
    }
    return NULL;
}

const char *nearest_spelling(const char *word, const char *const *choices, size_t count) {
    size_t allowed = (strlen(word) + 1) / 3;
    size_t best = count;
    for (size_t i = 0; i < count; i++) {
        size_t distance = spelling_distance(word, choices[i]);
        if (distance < allowed || (distance == allowed && best == count)) {
            best = i;
            allowed = distance;
        }
    }
    return best < count ? choices[best] : with_same_stem(word, choices, count);
}
