#include "directive/lexer.h"

#include "base/vec.h"

#include <string.h>

enum { NO_CHARACTER = -1 };

static bool is_newline(int c) { return c == '\n' || c == '\r'; }
static bool is_blank(int c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == 0; }
static bool is_digit(int c) { return c >= '0' && c <= '9'; }

static bool is_word_character(int c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' ||
           c == '$' || c >= 0x80;
}

/* Compilers allow blanks between the backslash and the end of the line. */
static size_t after_splices(const char *text, size_t size, size_t at) {
    while (at < size && text[at] == '\\') {
        size_t next = at + 1;
        while (next < size && (text[next] == ' ' || text[next] == '\t'))
            next++;
        if (next == size || !is_newline(text[next]))
            break;
        at = next + (text[next] == '\r' && next + 1 < size && text[next + 1] == '\n' ? 2 : 1);
    }
    return at;
}

static int peek(const Lexer *lexer) {
    size_t at = after_splices(lexer->text, lexer->size, lexer->at);
    return at < lexer->size ? (unsigned char)lexer->text[at] : NO_CHARACTER;
}

static int take(Lexer *lexer) {
    lexer->at = after_splices(lexer->text, lexer->size, lexer->at);
    return lexer->at < lexer->size ? (unsigned char)lexer->text[lexer->at++] : NO_CHARACTER;
}

static bool take_text(Lexer *lexer, const char *text) {
    Lexer ahead = *lexer;
    for (; *text; text++)
        if (take(&ahead) != (unsigned char)*text)
            return false;
    *lexer = ahead;
    return true;
}

static bool at_line_end(const Lexer *lexer) {
    int c = peek(lexer);
    return c == NO_CHARACTER || is_newline(c);
}

static bool take_comment(Lexer *lexer) {
    if (take_text(lexer, "//")) {
        while (!at_line_end(lexer))
            take(lexer);
        return true;
    }
    if (!take_text(lexer, "/*"))
        return false;
    for (int c = take(lexer); c != NO_CHARACTER; c = take(lexer))
        if (c == '*' && take_text(lexer, "/"))
            break;
    return true;
}

/* An unmatched quote, as in prose under #if 0, ends with its line. */
static void take_quoted(Lexer *lexer) {
    int quote = take(lexer);
    while (!at_line_end(lexer)) {
        int c = take(lexer);
        if (c == quote)
            break;
        if (c == '\\' && !at_line_end(lexer))
            take(lexer);
    }
}

static void take_number(Lexer *lexer) {
    for (int last = take(lexer);; last = take(lexer)) {
        Lexer ahead = *lexer;
        int c = take(&ahead);
        bool is_sign = (c == '+' || c == '-') && strchr("eEpP", last);
        bool is_separator = c == '\'' && is_word_character(peek(&ahead));
        if (!is_word_character(c) && c != '.' && !is_sign && !is_separator)
            return;
    }
}

static void take_punctuator(Lexer *lexer) {
    static const char *const long_ones[] = {"...", "<<=", ">>=", "->", "++", "--", "<<", ">>",
                                            "<=",  ">=",  "==",  "!=", "&&", "||", "*=", "/=",
                                            "%=",  "+=",  "-=",  "&=", "^=", "|=", "##", "%:"};
    int first = peek(lexer);
    for (size_t i = 0; i < COUNT_OF(long_ones); i++)
        if (long_ones[i][0] == first && take_text(lexer, long_ones[i]))
            return;
    take(lexer);
}

static TokenKind take_token(Lexer *lexer) {
    Lexer ahead = *lexer;
    int c = take(&ahead);
    if (c == NO_CHARACTER)
        return TOKEN_END;
    if (c == '/' && take_comment(lexer))
        return TOKEN_COMMENT;
    if (c == '"' || c == '\'') {
        take_quoted(lexer);
        return TOKEN_QUOTED;
    }
    if (is_digit(c) || (c == '.' && is_digit(peek(&ahead)))) {
        take_number(lexer);
        return TOKEN_NUMBER;
    }
    if (!is_word_character(c)) {
        take_punctuator(lexer);
        return TOKEN_PUNCTUATOR;
    }
    while (is_word_character(peek(lexer)))
        take(lexer);
    return TOKEN_WORD;
}

Token lexer_next(Lexer *lexer) {
    if (lexer->at == 0)
        take_text(lexer, "\xEF\xBB\xBF");
    while (is_blank(peek(lexer)) || is_newline(peek(lexer)))
        if (is_newline(take(lexer)))
            lexer->in_line = false;
    lexer->at = after_splices(lexer->text, lexer->size, lexer->at);

    Token token = {.begin = (unsigned)lexer->at, .starts_line = !lexer->in_line};
    token.kind = take_token(lexer);
    token.end = (unsigned)lexer->at;
    lexer->in_line |= token.kind != TOKEN_COMMENT;
    return token;
}

bool token_is(const char *text, Token token, const char *spelling) {
    Lexer lexer = {.text = text, .size = token.end, .at = token.begin};
    return take_text(&lexer, spelling) && peek(&lexer) == NO_CHARACTER;
}

char *token_spelling(Arena *arena, const char *text, Token token) {
    Lexer lexer = {.text = text, .size = token.end, .at = token.begin};
    char *spelling = arena_alloc(arena, token.end - token.begin + 1);
    char *out = spelling;
    for (int c = take(&lexer); c != NO_CHARACTER; c = take(&lexer))
        *out++ = (char)c;
    return spelling;
}

int token_nesting(const char *text, Token token) {
    if (token.kind != TOKEN_PUNCTUATOR)
        return 0;
    char c = text[token.begin];
    return (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
}
