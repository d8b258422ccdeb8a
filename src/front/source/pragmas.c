#include "front/source/pragmas.h"

#include "base/text.h"
#include "front/source/macros.h"
#include "front/source/probe.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Pragmas that clang knows, and so would not report. With a capital letter they are unknown. */
static const char *const known_words[] = {"omp", "unroll", "nounroll", "loop"};
/* Warning options through which a pragma could silence the reports. */
static const char *const silencers[] = {"unknown-pragmas", "Wall", "Wmost", "Weverything"};

static bool is_word_character(char c) { return isalnum((unsigned char)c) || c == '_'; }

bool pragma_starts_with(const char *line, const char *words) {
    return starts_with(line, words) && !is_word_character(line[strlen(words)]);
}

static bool starts_with_any(const char *line, const char *const *choices, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (pragma_starts_with(line, choices[i]))
            return true;
    return false;
}

static PragmaKind construct_kind(const char *line) {
    static const char *const standalone[] = {
        "barrier",          "flush",          "taskwait", "taskyield",
        "cancel",           "scan",           "wait",     "target enter data",
        "target exit data", "target update",  "update",   "enter",
        "cancellation",     "ordered depend", "depobj",   "exit"};
    static const char *const declarative[] = {"declare", "threadprivate", "end", "routine"};
    static const char *const loops[] = {"for", "simd", "loop", "taskloop", "distribute", "unroll"};
    const char *rest = line + strlen("omp") + (line[strlen("omp")] == ' ');
    if (starts_with_any(rest, standalone, COUNT_OF(standalone)))
        return PRAGMA_STANDALONE;
    if (starts_with_any(rest, declarative, COUNT_OF(declarative)))
        return PRAGMA_OTHER;
    for (const char *at = rest; *at && *at != '('; at++)
        if (at[-1] == ' ' && starts_with_any(at, loops, COUNT_OF(loops)))
            return PRAGMA_LOOP_HINT;
    return PRAGMA_CONSTRUCT;
}

static PragmaKind foreign_kind(const char *line) {
    static const char *const hints[] = {"unroll",       "nounroll",   "ivdep",      "vector",
                                        "novector",     "simd",       "GCC unroll", "GCC ivdep",
                                        "GCC novector", "clang loop", "loop_count", "loop"};
    if (pragma_starts_with(line, "omp") || pragma_starts_with(line, "acc"))
        return construct_kind(line);
    return starts_with_any(line, hints, COUNT_OF(hints)) ? PRAGMA_LOOP_HINT : PRAGMA_OTHER;
}

static Pragma *add_pragma(Reader *reader, File *file, Span span, PragmaText text) {
    Pragma *pragma = ARENA_NEW(reader->arena, Pragma);
    *pragma = (Pragma){.file = file, .span = span, .order = file->pragmas.count, .text = text};
    pragma->line = pragma_one_line(reader->arena, text);
    pragma->kind =
        pragma_is_directive(reader->arena, text) ? PRAGMA_DIRECTIVE : foreign_kind(pragma->line);
    if (pragma->kind == PRAGMA_DIRECTIVE)
        pragma->directive = directive_parse(reader->arena, text, &pragma->fault);
    VEC_PUSH(reader->arena, file->pragmas, pragma);
    return pragma;
}

static void scan_line(Reader *reader, File *file, DirectiveLine line) {
    size_t first = file_skip_comments(file, line.name + 1);
    if (!file_directive_is(file, line, "pragma") || first >= line.end)
        return;
    const FileToken *tokens = file->tokens.items;
    Span span = {tokens[line.hash].token.begin, tokens[line.end - 1].token.end};
    unsigned begin = tokens[first].token.begin;
    PragmaText text = {file->source.text + begin, span.end - begin,
                       file_place(reader->arena, file, begin), .is_in_place = true};
    Pragma *pragma = add_pragma(reader, file, span, text);
    if (pragma->kind == PRAGMA_DIRECTIVE || pragma->kind == PRAGMA_LOOP_HINT)
        VEC_PUSH(reader->arena, file->patches, (Patch){EDIT_ALWAYS, span.begin, span.end, ' '});
    if (pragma->directive)
        probe_insert(reader, pragma, file, span.begin);
}

static void capitalise(Reader *reader, File *file, EditKind kind, unsigned offset) {
    char capital = (char)toupper((unsigned char)file->source.text[offset]);
    VEC_PUSH(reader->arena, file->patches, (Patch){kind, offset, offset + 1, capital});
}

/* In `_Pragma("unroll")` the word stays unknown for good: a probe may come before its loop. */
static void hide_known_word(Reader *reader, File *file, size_t index) {
    const FileToken *token = &file->tokens.items[index];
    bool is_quoted = token->token.kind == TOKEN_QUOTED;
    if (!is_quoted && token->token.kind != TOKEN_WORD)
        return;
    const char *text = file->source.text;
    unsigned offset = token->token.begin + is_quoted;
    if (is_quoted && pragma_starts_with(text + offset, "GCC unroll"))
        offset += strlen("GCC ");
    else if (is_quoted && pragma_starts_with(text + offset, "clang loop"))
        offset += strlen("clang ");
    else if (pragma_starts_with(text + offset, "loop") &&
             (index == 0 || !file_token_is(file, token - 1, "clang")))
        return;
    if (!starts_with_any(text + offset, known_words, COUNT_OF(known_words)))
        return;
    bool is_operand = is_quoted && index >= 2 && file_token_is(file, token - 2, "_Pragma");
    capitalise(reader, file, is_operand ? EDIT_ALWAYS : EDIT_DISCOVERY, offset);
}

static void hide_silencers(Reader *reader, File *file) {
    const char *text = file->source.text;
    for (size_t i = 0; i < COUNT_OF(silencers); i++)
        for (const char *at = strstr(text, silencers[i]); at; at = strstr(at + 1, silencers[i]))
            if (at > text && strchr("-W(\"", at[-1]))
                capitalise(reader, file, EDIT_DISCOVERY, (unsigned)(at - text) + 1);
}

void pragmas_scan(Reader *reader, File *file) {
    file_split(reader->arena, file);
    file->is_scanned = true;
    for (size_t i = 0; i < file->tokens.count; i++) {
        const FileToken *token = &file->tokens.items[i];
        if (token->in_directive && token->token.starts_line) {
            DirectiveLine line = file_directive_at(file, i);
            scan_line(reader, file, line);
            if (!file_directive_is(file, line, "define"))
                i = line.end - 1;
        } else {
            reader->has_operators |= file_token_is(file, token, "_Pragma");
            hide_known_word(reader, file, i);
        }
    }
    hide_silencers(reader, file);
}

/* clang keeps the text of a _Pragma on a line of its own, in a buffer that is no file. */
static const char *operator_text(Reader *reader, CXSourceLocation location) {
    Text text = text_new(reader->arena);
    unsigned first_line = 0;
    for (SpeltToken token = reader_token(reader, location); *token.spelling;
         token = reader_token(reader, location)) {
        unsigned line = 0;
        clang_getFileLocation(token.begin, NULL, &line, NULL, NULL);
        if (text.size == 0)
            first_line = line;
        else if (line != first_line)
            break;
        else if (!clang_equalLocations(token.begin, location))
            text_append(&text, " ");
        text_append(&text, token.spelling);
        location = token.end;
    }
    char *result = arena_strdup(reader->arena, text_string(&text));
    if (strchr("OUNL", result[0]))
        result[0] = (char)tolower((unsigned char)result[0]);
    return result;
}

/* Whether code comes before this token in the body of the #define that holds it. */
static bool follows_code_in_definition(Reader *reader, File *file, size_t index) {
    if (index == file->tokens.count || !file->tokens.items[index].in_directive)
        return false;
    const FileToken *tokens = file->tokens.items;
    size_t at = file_skip_comments(file, file_directive_at(file, index).name + 1) + 1;
    bool in_parameters = at < index && file_token_is(file, &tokens[at], "(") &&
                         tokens[at].token.begin == tokens[at - 1].token.end;
    StringVec parameters = {0}, words = {0};
    for (; at < index; at++) {
        if (tokens[at].token.kind == TOKEN_COMMENT)
            continue;
        const char *word = token_spelling(reader->arena, file->source.text, tokens[at].token);
        VEC_PUSH(reader->arena, *(in_parameters ? &parameters : &words), word);
        in_parameters &= strcmp(word, ")") != 0;
    }
    return !words_are_silent(reader, &words, &parameters);
}

/* A probe goes before the macro call, unless the pragma follows code in one of the macros that lead
 * to it. Then it goes into the innermost such macro, at the place that clang's notes give. */
static Position embedding_site(Reader *reader, CXDiagnostic diagnostic) {
    Position site = {0};
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); i++) {
        CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
        Position position = reader_written_at(reader, clang_getDiagnosticLocation(note));
        clang_disposeDiagnostic(note);
        if (!position.file)
            continue;
        file_split(reader->arena, position.file);
        unsigned offset = file_origin(position.file, position.edited_offset).offset;
        if (follows_code_in_definition(reader, position.file,
                                       file_token_index(position.file, offset)))
            site = position;
    }
    return site;
}

/* A probe that is yet to be inserted: offsets must not move while clang's are being read. */
typedef struct {
    Pragma *pragma;
    File *file;
    unsigned offset;
} Site;

typedef VEC(Site) SiteVec;

static Span operator_span(const File *file, Position position, size_t index) {
    const Expansion *expansion = expansion_starting_at(position);
    const FileToken *tokens = file->tokens.items;
    if (expansion && !file_token_is(file, &tokens[index], "_Pragma"))
        return (Span){expansion->begin, expansion->end};
    size_t last = index;
    while (last + 1 < file->tokens.count && !file_token_is(file, &tokens[last], ")"))
        last++;
    return (Span){tokens[index].token.begin, tokens[last].token.end};
}

static void add_operator(Reader *reader, CXDiagnostic diagnostic, SiteVec *sites) {
    CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
    Position position = reader_written_at(reader, location);
    File *file = position.file;
    if (!file || !file->is_scanned)
        return;
    unsigned offset = file_origin(file, position.edited_offset).offset;
    size_t index = file_token_index(file, offset);
    if (index == file->tokens.count || file->tokens.items[index].in_directive)
        return;
    const char *line = operator_text(reader, location);
    PragmaText text = {line, strlen(line), file_place(reader->arena, file, offset), false};
    Pragma *pragma = add_pragma(reader, file, operator_span(file, position, index), text);
    pragma->is_operator = true;
    Position site = embedding_site(reader, diagnostic);
    pragma->is_embedded = site.file != NULL;
    if (!site.file)
        site = position;
    if (pragma->directive)
        VEC_PUSH(reader->arena, *sites,
                 (Site){pragma, site.file, file_origin(site.file, site.edited_offset).offset});
}

/* A site is met again when its macro is called twice, or its file included twice. */
static void insert_probes(Reader *reader, const SiteVec *sites) {
    Map by_site = {0}, by_text = {0};
    VEC_EACH (site, *sites) {
        Pragma *pragma = site->pragma;
        const char *key =
            arena_printf(reader->arena, "%u %s", site->offset, site->file->source.path);
        const char *text_key = arena_printf(reader->arena, "%s\n%s", key, pragma->line);
        const Pragma *first = map_get_string(&by_site, key);
        if (map_get_string(&by_text, text_key))
            continue;
        if (first && pragma->is_embedded &&
            (first->file != pragma->file || first->span.begin != pragma->span.begin)) {
            pragma->directive = NULL;
            pragma->fault = (DirectiveFault){
                pragma->text.place,
                "a directive in the middle of a macro must read the same at every call",
                .note = "write the directive at the start of the macro, or outside it"};
            continue;
        }
        map_put_string(reader->arena, &by_site, key, pragma);
        map_put_string(reader->arena, &by_text, text_key, pragma);
        probe_insert(reader, pragma, site->file, site->offset);
    }
}

static int by_position(const void *left, const void *right) {
    const Pragma *a = *(Pragma *const *)left, *b = *(Pragma *const *)right;
    if (a->span.begin != b->span.begin)
        return a->span.begin < b->span.begin ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void pragmas_find_operators(Reader *reader) {
    SiteVec sites = {0};
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(reader->unit);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(diagnostics); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);
        const char *option =
            take_string(reader->arena, clang_getDiagnosticOption(diagnostic, NULL));
        if (strcmp(option, "-Wunknown-pragmas") == 0)
            add_operator(reader, diagnostic, &sites);
        clang_disposeDiagnostic(diagnostic);
    }
    clang_disposeDiagnosticSet(diagnostics);
    insert_probes(reader, &sites);
    VEC_EACH (file, reader->files)
        if ((*file)->pragmas.count > 1)
            qsort((void *)(*file)->pragmas.items, (*file)->pragmas.count, sizeof(Pragma *),
                  by_position);
}

bool pragma_is_active(const Pragma *pragma) {
    const File *file = pragma->file;
    return !file_token_is_skipped(file,
                                  &file->tokens.items[file_token_index(file, pragma->span.begin)]);
}

size_t pragma_index(const File *file, unsigned offset) {
    size_t low = 0, high = file->pragmas.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (file->pragmas.items[middle]->span.begin < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
