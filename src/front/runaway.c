/* Measures what macros expand to without expanding them, since a preprocessor takes many seconds
 * and gigabytes to fail on one that doubles at every level. It is an estimate: #if is ignored, and
 * so are names that ## makes. */
#include "base/map.h"
#include "base/text.h"
#include "front/front.h"
#include "front/source/input.h"

#include <string.h>

enum { MOST_IN_FILE = 1 << 25, MOST_IN_PRAGMA = 1 << 16, MOST_PARAMETERS = 16, DEEPEST = 2000 };

typedef struct {
    Lexer text; /* from just after its name */
    VEC(struct Word) body;
    bool is_read, has_parameters, is_expanding;
} Definition;

typedef struct Word {
    unsigned offset;
    char punctuator; /* its first character, or 0 */
    int parameter;   /* which one it names, or -1 */
    Definition *macro;
} Word;

typedef struct {
    Arena *arena;
    Map definitions; /* by name */
    double steps;
} Meter;

/* Words that are being measured, and the sizes of the arguments that they may name. */
typedef struct {
    const Word *next, *end;
    const double *arguments;
    int depth;
} Cursor;

/* False at the end of the logical line. Skips comments. */
static bool next_on_line(Lexer *lexer, Token *token) {
    Lexer ahead = *lexer;
    do
        *token = lexer_next(&ahead);
    while (token->kind == TOKEN_COMMENT && !token->starts_line);
    if (token->kind == TOKEN_END || token->starts_line)
        return false;
    *lexer = ahead;
    return true;
}

static void define(Meter *meter, Lexer lexer) {
    Token name;
    if (!next_on_line(&lexer, &name))
        return;
    Definition *definition = ARENA_NEW(meter->arena, Definition);
    definition->text = lexer;
    definition->has_parameters = lexer.text[name.end] == '(';
    map_put_string(meter->arena, &meter->definitions,
                   token_spelling(meter->arena, lexer.text, name), definition);
}

static Word word_of(Meter *meter, const char *text, Token token, const StringVec *parameters) {
    Word word = {.offset = token.begin, .parameter = -1};
    if (token.kind == TOKEN_PUNCTUATOR)
        word.punctuator = text[token.begin];
    if (token.kind != TOKEN_WORD)
        return word;
    const char *name = token_spelling(meter->arena, text, token);
    for (size_t i = 0; i < parameters->count && i < MOST_PARAMETERS; i++)
        if (strcmp(name, parameters->items[i]) == 0)
            word.parameter = (int)i;
    word.macro = word.parameter < 0 ? map_get_string(&meter->definitions, name) : NULL;
    return word;
}

static void read_definition(Meter *meter, Definition *definition) {
    Lexer *lexer = &definition->text;
    StringVec parameters = {0};
    Token token;
    while (definition->has_parameters && next_on_line(lexer, &token) &&
           !token_is(lexer->text, token, ")")) {
        if (token.kind == TOKEN_WORD)
            VEC_PUSH(meter->arena, parameters, token_spelling(meter->arena, lexer->text, token));
        else if (token_is(lexer->text, token, "..."))
            VEC_PUSH(meter->arena, parameters, "__VA_ARGS__");
    }
    while (next_on_line(lexer, &token))
        VEC_PUSH(meter->arena, definition->body, word_of(meter, lexer->text, token, &parameters));
    definition->is_read = true;
}

static double measure_next(Meter *meter, Cursor *cursor);

static bool is_at(const Cursor *cursor, char punctuator) {
    return cursor->next < cursor->end && cursor->next->punctuator == punctuator;
}

/* Moves from a call's '(' past its ')'. */
static void measure_arguments(Meter *meter, Cursor *cursor, double sizes[MOST_PARAMETERS]) {
    int nesting = 0, argument = 0;
    cursor->depth++;
    do {
        nesting += is_at(cursor, '(') - is_at(cursor, ')');
        argument += nesting == 1 && is_at(cursor, ',') && argument + 1 < MOST_PARAMETERS;
        const bool is_separator =
            nesting == 0 || (nesting == 1 && (is_at(cursor, '(') || is_at(cursor, ',')));
        const double size = measure_next(meter, cursor);
        sizes[argument] += is_separator ? 0 : size;
    } while (nesting > 0 && cursor->next < cursor->end);
    cursor->depth--;
}

/* The tokens that the next word gives, with its arguments if it calls a macro. */
static double measure_next(Meter *meter, Cursor *cursor) {
    const Word *word = cursor->next++;
    Definition *macro = word->macro;
    if (word->parameter >= 0)
        return cursor->arguments[word->parameter];
    if (!macro || macro->is_expanding || (macro->has_parameters && !is_at(cursor, '(')) ||
        cursor->depth > DEEPEST || meter->steps > MOST_IN_FILE)
        return 1;
    if (!macro->is_read)
        read_definition(meter, macro);
    double arguments[MOST_PARAMETERS] = {0}, size = 0;
    if (macro->has_parameters)
        measure_arguments(meter, cursor, arguments);
    if (macro->body.count == 0)
        return 0;
    Cursor body = {macro->body.items, macro->body.items + macro->body.count, arguments,
                   cursor->depth + 1};
    meter->steps += (double)macro->body.count;
    macro->is_expanding = true;
    while (body.next < body.end)
        size += measure_next(meter, &body);
    macro->is_expanding = false;
    return size < MOST_IN_FILE ? size : MOST_IN_FILE;
}

typedef VEC(Word) WordVec;

/* Returns the call at which `*total` passes the limit, or NULL. Empties `words`. */
static const Word *find_excess(Meter *meter, WordVec *words, double *total, double limit) {
    if (words->count == 0)
        return NULL;
    Cursor cursor = {.next = words->items, .end = words->items + words->count};
    words->count = 0;
    while (cursor.next < cursor.end) {
        const Word *word = cursor.next;
        *total += measure_next(meter, &cursor) - 1;
        if (word->macro && (*total >= limit - 1 || meter->steps > MOST_IN_FILE))
            return word;
    }
    return NULL;
}

static const Word *find_runaway(Meter *meter, const SourceFile *source, bool checks_code) {
    const char *text = source->text;
    Lexer lexer = {.text = text, .size = source->size};
    WordVec words = {0};
    double total = 0;
    for (;;) {
        Token token = lexer_next(&lexer);
        if (token.kind != TOKEN_END && !(token.starts_line && token_is(text, token, "#"))) {
            if (checks_code && meter->definitions.count && token.kind != TOKEN_COMMENT)
                VEC_PUSH(meter->arena, words, word_of(meter, text, token, &(StringVec){0}));
            continue;
        }
        const Word *excess = find_excess(meter, &words, &total, MOST_IN_FILE);
        if (excess || token.kind == TOKEN_END)
            return excess;
        if (!next_on_line(&lexer, &token))
            continue;
        if (token_is(text, token, "define"))
            define(meter, lexer);
        const bool is_ours = token_is(text, token, "pragma") && next_on_line(&lexer, &token) &&
                             starts_with(text + token.begin, "gpu_");
        while (next_on_line(&lexer, &token))
            if (is_ours)
                VEC_PUSH(meter->arena, words, word_of(meter, text, token, &(StringVec){0}));
        if ((excess = find_excess(meter, &words, &(double){0}, MOST_IN_PRAGMA)))
            return excess;
    }
}

bool front_check_macros(Arena *arena, Diags *diags, const char *path, const char *host_view) {
    static const char head[] = "\n#define ";
    File *file = input_load(arena, diags, path);
    if (!file)
        return false;
    Meter meter = {.arena = arena};
    const size_t size = host_view ? strlen(host_view) : 0;
    for (const char *at = host_view; at && (at = strstr(at, head)); at++)
        define(&meter, (Lexer){host_view, size, (size_t)(at - host_view) + strlen(head), true});
    const Word *word = find_runaway(&meter, &file->source, !host_view);
    if (word)
        diag_error(diags, file_place(arena, file, word->offset),
                   "this macro expands beyond the limit of %d tokens in a directive, or %d in a "
                   "file; compute its value in steps, in variables",
                   MOST_IN_PRAGMA, MOST_IN_FILE);
    return !word;
}
