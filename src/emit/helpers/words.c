#include "emit/helpers/words.h"

#include <ctype.h>
#include <string.h>

static bool is_in_name(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

static const char *past_comments(const char *text) {
    for (;;) {
        text += strspn(text, " \t\n\\");
        const char *end = text[0] == '/' && text[1] == '*' ? strstr(text + 2, "*/") : NULL;
        if (end)
            text = end + 2;
        else if (text[0] == '/' && text[1] == '/')
            text += strcspn(text, "\n");
        else
            return text;
    }
}

Word next_word(const char *text) {
    const char *begin = past_comments(text), *end = begin;
    if (!*begin)
        return (Word){WORD_END, begin, begin};
    if (*begin == '"' || *begin == '\'') {
        for (end++; *end && *end != *begin; end++)
            end += *end == '\\' && end[1];
        return (Word){WORD_OTHER, begin, *end ? end + 1 : end};
    }
    while (is_in_name(*end))
        end++;
    if (end == begin)
        return (Word){WORD_MARK, begin, begin + 1};
    return (Word){isdigit((unsigned char)*begin) ? WORD_OTHER : WORD_NAME, begin, end};
}

const char *word_text(Arena *arena, Word word) {
    return arena_strndup(arena, word.begin, (size_t)(word.end - word.begin));
}

bool word_is(Word word, const char *choices) {
    const size_t length = (size_t)(word.end - word.begin);
    for (size_t own; *choices; choices += own + (choices[own] == ' ')) {
        own = strcspn(choices, " ");
        if (own == length && memcmp(choices, word.begin, length) == 0)
            return true;
    }
    return false;
}
