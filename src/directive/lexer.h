/* C's preprocessing tokens, from raw text. Any bytes are accepted. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef enum {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_QUOTED, /* a string or a character constant */
    TOKEN_PUNCTUATOR,
    TOKEN_COMMENT,
} TokenKind;

typedef struct {
    TokenKind kind;
    unsigned begin, end;
    bool starts_line; /* only blanks and comments precede it on its logical line */
} Token;

typedef struct {
    const char *text;
    size_t size, at;
    bool in_line; /* the logical line already has a token */
} Lexer;

Token lexer_next(Lexer *lexer);

/* These two see through a backslash at the end of a line. */
bool token_is(const char *text, Token token, const char *spelling);
char *token_spelling(Arena *arena, const char *text, Token token);

/* 1 for an opening bracket of any shape, -1 for a closing one, else 0. */
int token_nesting(const char *text, Token token);
