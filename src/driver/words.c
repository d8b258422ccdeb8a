#include "driver/words.h"

#include "driver/files.h"

#include <ctype.h>
#include <string.h>

enum { MAX_RESPONSE_DEPTH = 32 };

void add_word_list(Arena *arena, StringVec *words, const char *const *list) {
    for (; *list; list++)
        VEC_PUSH(arena, *words, *list);
}

void add_words_of(Arena *arena, StringVec *words, const StringVec *more) {
    VEC_EACH (word, *more)
        VEC_PUSH(arena, *words, *word);
}

static const char *read_word(const char *text, Text *word) {
    char quote = '\0';
    for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
        if (*text == '\\' && text[1])
            text_append_bytes(word, ++text, 1);
        else if (*text == quote)
            quote = '\0';
        else if (!quote && (*text == '\'' || *text == '"'))
            quote = *text;
        else
            text_append_bytes(word, text, 1);
    }
    return text;
}

StringVec split_words(Arena *arena, const char *text) {
    StringVec words = {0};
    while (*text) {
        if (isspace((unsigned char)*text)) {
            text++;
            continue;
        }
        Text word = text_new(arena);
        text = read_word(text, &word);
        VEC_PUSH(arena, words, text_string(&word));
    }
    return words;
}

const char *quote_words(Arena *arena, const char *const *words, size_t count) {
    Text text = text_new(arena);
    for (size_t i = 0; i < count; i++) {
        text_append(&text, i ? " " : "");
        text_append(&text, *words[i] ? "" : "''");
        for (const char *at = words[i]; *at; at++) {
            if (isspace((unsigned char)*at) || strchr("\\'\"", *at))
                text_append(&text, "\\");
            text_append_bytes(&text, at, 1);
        }
    }
    return text_string(&text);
}

static bool expand(Arena *arena, const StringVec *words, StringVec *expanded, int depth) {
    VEC_EACH (word, *words) {
        Text contents = text_new(arena);
        if (**word != '@' || !read_file(*word + 1, &contents)) {
            VEC_PUSH(arena, *expanded, *word);
            continue;
        }
        StringVec inner = split_words(arena, text_string(&contents));
        if (depth == MAX_RESPONSE_DEPTH || !expand(arena, &inner, expanded, depth + 1))
            return false;
    }
    return true;
}

bool expand_response_files(Arena *arena, const StringVec *words, StringVec *expanded) {
    return expand(arena, words, expanded, 0);
}
