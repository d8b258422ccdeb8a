#include "front/source/differences.h"

#include "front/source/host_view.h"
#include "front/source/macros.h"
#include "front/source/pragmas.h"

#include <string.h>

/* The text between two conditional lines, if only one side reads it. */
typedef struct {
    Span span;
    Place cause;
} Branch;

typedef VEC(Branch) BranchVec;

struct Differences {
    Reader *reader;
    Map branches; /* by File: a BranchVec, in order */
    Map names;    /* to the Place of the cause */
    Map expanded; /* the macros whose bodies have been searched */
};

static unsigned line_of(const Differences *differences, File *file, size_t token) {
    return file_place(differences->reader->arena, file, file->tokens.items[token].token.begin).line;
}

static const char *word_at(const Differences *differences, const File *file, size_t token) {
    return token_spelling(differences->reader->arena, file->source.text,
                          file->tokens.items[token].token);
}

static void taint(Differences *differences, const char *name, Place cause) {
    Place *copy = ARENA_NEW(differences->reader->arena, Place);
    *copy = cause;
    map_put_string(differences->reader->arena, &differences->names, name, copy);
}

/* Whether a preprocessor that reads this token is certain to print something for it. */
static bool leaves_trace(Differences *differences, const File *file, size_t index) {
    const FileToken *token = &file->tokens.items[index];
    if (token->in_directive)
        return token->token.starts_line &&
               file_directive_is(file, file_directive_at(file, index), "define");
    if (!file_token_is_code(file, token))
        return false;
    if (!token->in_macro)
        return true;
    bool is_call = index == 0 || !token[-1].in_macro;
    const Macro *macro =
        is_call ? macro_named(differences->reader, word_at(differences, file, index)) : NULL;
    return macro && macro->body.count > 0 &&
           strchr(";}", macro->body.items[macro->body.count - 1][0]);
}

/* Tokens [first, end). */
static bool is_read_differently(Differences *differences, File *file, const unsigned char *host,
                                size_t first, size_t end) {
    const FileToken *tokens = file->tokens.items;
    if (first == end || (first > 0 && tokens[first - 1].in_macro && tokens[first].in_macro))
        return false;
    bool has_host_trace = false;
    unsigned last = line_of(differences, file, end - 1);
    for (unsigned line = line_of(differences, file, first); host && line <= last; line++)
        has_host_trace |= host[line] == HOST_CODE;
    if (file_token_is_skipped(file, &tokens[first]))
        return has_host_trace;
    for (size_t i = first; !has_host_trace && i < end; i++)
        if (leaves_trace(differences, file, i))
            return true;
    return false;
}

/* With or without underscores around it, or a quote before. */
static bool mentions_any(const char *word, const char *const *choices, size_t count) {
    word += strspn(word, "_\"");
    for (size_t i = 0; i < count; i++) {
        const char *choice = choices[i] + strspn(choices[i], "_");
        size_t length = strlen(choice);
        if (strncmp(word, choice, length) == 0 &&
            (choice[length - 1] == '_' || word[length + strspn(word + length, "_")] == 0))
            return true;
    }
    return false;
}

/* Whether a #define's body is at most advice to the compiler, as in `#define HOT
 * __attribute__((hot))`. Attributes that change a layout are caught by assertions on it. */
static bool is_only_advice(Differences *differences, const File *file, size_t name, size_t end) {
    static const char *const advice[] = {"__attribute__", "_Pragma",  "inline",
                                         "restrict",      "register", "_Noreturn"};
    static const char *const meaningful[] = {"gpu_", "vector_size", "mode", "cleanup", "weak"};
    int depth = 0;
    for (size_t i = name + 1; i < end; i++) {
        Token token = file->tokens.items[i].token;
        const char *word = word_at(differences, file, i);
        int nesting = token_nesting(file->source.text, token);
        bool opens_arguments =
            nesting > 0 && (i > name + 1 || token.begin == file->tokens.items[name].token.end) &&
            file->tokens.items[i - 1].token.kind == TOKEN_WORD;
        if (depth > 0 ? mentions_any(word, meaningful, COUNT_OF(meaningful))
                      : token.kind != TOKEN_COMMENT && !opens_arguments &&
                            !mentions_any(word, advice, COUNT_OF(advice)))
            return false;
        depth += nesting;
    }
    return true;
}

static void add_branch(Differences *differences, File *file, size_t first, size_t end) {
    Arena *arena = differences->reader->arena;
    const FileToken *tokens = file->tokens.items;
    size_t opener = first > 0 ? file_directive_at(file, first - 1).hash : 0;
    Place cause = file_place(arena, file, tokens[opener].token.begin);
    BranchVec *branches = map_entry(arena, &differences->branches, file, sizeof *branches);
    VEC_PUSH(arena, *branches,
             (Branch){{tokens[first].token.begin, tokens[end - 1].token.end}, cause});
    for (size_t i = first; i < end; i++) {
        if (!tokens[i].in_directive || !tokens[i].token.starts_line)
            continue;
        DirectiveLine line = file_directive_at(file, i);
        size_t name = file_skip_comments(file, line.name + 1);
        if (name < line.end && (file_directive_is(file, line, "define")
                                    ? !is_only_advice(differences, file, name, line.end)
                                    : file_directive_is(file, line, "undef")))
            taint(differences, word_at(differences, file, name), cause);
    }
}

static void compare_branches(Differences *differences, File *file, const unsigned char *host) {
    size_t first = 0;
    for (size_t i = 0; i <= file->tokens.count; i++) {
        size_t next = i;
        if (i < file->tokens.count) {
            if (!file->tokens.items[i].in_directive || !file->tokens.items[i].token.starts_line)
                continue;
            DirectiveLine line = file_directive_at(file, i);
            if (!file_directive_nesting(file, line) && !file_directive_is_alternative(file, line))
                continue;
            next = line.end;
        }
        if (is_read_differently(differences, file, host, first, i))
            add_branch(differences, file, first, i);
        first = next;
    }
}

static const Place *cause_of(Differences *differences, const char *name) {
    const Place *cause = map_get_string(&differences->names, name);
    const Macro *macro = cause ? NULL : macro_named(differences->reader, name);
    if (!macro || map_get(&differences->expanded, macro))
        return cause;
    map_put(differences->reader->arena, &differences->expanded, macro, differences);
    for (size_t i = 0; !cause && i < macro->body.count; i++)
        cause = cause_of(differences, macro->body.items[i]);
    if (cause)
        taint(differences, name, *cause);
    return cause;
}

Dependence differences_within(Differences *differences, File *file, Span span) {
    Arena *arena = differences->reader->arena;
    const BranchVec *branches = map_get(&differences->branches, file);
    for (size_t i = 0; branches && i < branches->count; i++) {
        const Branch *branch = &branches->items[i];
        unsigned begin = branch->span.begin > span.begin ? branch->span.begin : span.begin;
        if (begin < span.end && begin < branch->span.end)
            return (Dependence){file_place(arena, file, begin), branch->cause};
    }
    for (size_t i = file_token_index(file, span.begin), end = file_token_index(file, span.end);
         i < end; i++) {
        const FileToken *token = &file->tokens.items[i];
        const Place *cause = token->token.kind == TOKEN_WORD && file_token_is_code(file, token)
                                 ? cause_of(differences, word_at(differences, file, i))
                                 : NULL;
        if (cause)
            return (Dependence){file_place(arena, file, token->token.begin), *cause};
    }
    return (Dependence){0};
}

Dependence differences_in_declaration(Differences *differences, CXCursor declaration) {
    CXSourceRange extent = clang_getCursorExtent(declaration);
    Position begin = reader_expanded_at(differences->reader, clang_getRangeStart(extent));
    Position end = reader_written_at(differences->reader, clang_getRangeEnd(extent));
    File *file = begin.file;
    if (!file || file->is_system || end.file != file)
        return (Dependence){0};
    return differences_within(differences, file,
                              (Span){file_origin(file, begin.edited_offset).offset,
                                     file_origin(file, end.edited_offset).offset});
}

void dependence_explain(Diags *diags, Dependence dependence) {
    diag_note(diags, dependence.cause,
              "the host compiler and libclang, which gpupp reads C with, take different branches "
              "here; test a macro that you set with -D instead");
}

static void taint_declaration(Differences *differences, CXCursor declaration) {
    Arena *arena = differences->reader->arena;
    if (declaration.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(declaration))
        return;
    Dependence dependence = differences_in_declaration(differences, declaration);
    if (!dependence.place.file)
        return;
    taint(differences, take_string(arena, clang_getCursorSpelling(declaration)), dependence.cause);
    CursorVec children = declaration.kind == CXCursor_EnumDecl ? cursor_children(arena, declaration)
                                                               : (CursorVec){0};
    VEC_EACH (child, children)
        taint(differences, take_string(arena, clang_getCursorSpelling(*child)), dependence.cause);
    differences->expanded = (Map){0};
}

static void report_unshared_directives(Differences *differences, File *file,
                                       const unsigned char *host) {
    Reader *reader = differences->reader;
    VEC_EACH (each, file->pragmas) {
        const Pragma *pragma = *each;
        if (!pragma->directive || pragma->is_operator)
            continue;
        Place place = file_place(reader->arena, file, pragma->span.begin);
        unsigned last = file_place(reader->arena, file, pragma->span.end).line;
        bool is_on_host = memchr(host + place.line, HOST_DIRECTIVE, last - place.line + 1) != NULL;
        if (is_on_host == pragma_is_active(pragma))
            continue;
        diag_error(reader->diags, pragma->text.place,
                   is_on_host ? "the host compiler sees this directive, but gpupp does not"
                              : "gpupp sees this directive, but the host compiler does not");
        dependence_explain(reader->diags, (Dependence){place, place});
    }
}

/* A directive from a macro that means something else to libclang would be lost without a word. */
static void report_lost_operators(Differences *differences, File *file, const unsigned char *host) {
    for (size_t line = 1; line < file->line_starts.count; line++) {
        if (host[line] != HOST_DIRECTIVE)
            continue;
        Span span = {file->line_starts.items[line - 1], file->line_starts.items[line]};
        Dependence dependence = differences_within(differences, file, span);
        if (!dependence.place.file || pragma_index(file, span.begin) < pragma_index(file, span.end))
            continue;
        diag_error(differences->reader->diags, dependence.place,
                   "the host compiler sees a directive here, but gpupp does not");
        dependence_explain(differences->reader->diags, dependence);
    }
}

Differences *differences_find(Reader *reader) {
    if (!host_view_is_usable(reader->input) || reader->input->flattened)
        return NULL;
    HostReading reading = host_view_read(reader);
    if (!map_get(&reading.lines, reader->main))
        return NULL;
    Differences *differences = ARENA_NEW(reader->arena, Differences);
    differences->reader = reader;
    VEC(File *) compared = {0};
    VEC_EACH (each, reader->files) {
        File *file = *each;
        if (file->is_system || file->inclusions == 0 || file_renumbers_lines(file))
            continue;
        compare_branches(differences, file, map_get(&reading.lines, file));
        if (map_get(&reading.lines, file))
            VEC_PUSH(reader->arena, compared, file);
    }
    VEC_EACH (name, reading.lone_macros)
        if (!map_get_string(&reader->macros, *name))
            taint(differences, *name, file_place(reader->arena, reader->main, 0));
    VEC_EACH (file, compared)
        report_unshared_directives(differences, *file, map_get(&reading.lines, *file));
    if (differences->branches.count == 0 && differences->names.count == 0)
        return NULL;
    VEC_EACH (declaration, reader->declarations)
        taint_declaration(differences, *declaration);
    VEC_EACH (file, compared)
        report_lost_operators(differences, *file, map_get(&reading.lines, *file));
    return differences;
}
