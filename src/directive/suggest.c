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

const char *nearest_spelling(const char *word, const char *const *choices, size_t count) {
    size_t length = strlen(word);
    size_t allowed = (length + 1) / 3;
    const char *best = NULL;
    for (size_t i = 0; i < count; i++) {
        size_t distance = spelling_distance(word, choices[i]);
        if (distance < allowed || (distance == allowed && !best)) {
            best = choices[i];
            allowed = distance;
        }
    }
    for (size_t i = 0; i < count && !best; i++) {
        size_t stem = least(length, strlen(choices[i]));
        if (stem >= SHORTEST_STEM && strncasecmp(word, choices[i], stem) == 0)
            best = choices[i];
    }
    return best;
}
