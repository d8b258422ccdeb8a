/* The host compiler's output tells which #include led to which file, and what each line became. */
#include "front/source/flatten.h"

#include "base/text.h"
#include "front/source/host_view.h"
#include "front/source/input.h"

#include <string.h>

typedef struct {
    unsigned line;
    const char *text; /* up to a newline */
} Expanded;

typedef struct Inclusion {
    const char *path;
    bool is_system;
    struct Inclusion *parent;
    unsigned next_line; /* in the parent, after the #include */
    VEC(struct Inclusion *) children;
    VEC(Expanded) lines;
} Inclusion;

typedef struct {
    Arena *arena;
    const Flattening *wanted;
    Map macros; /* by name: the rest of the #define */
    StringVec headers;
    Text out;
    VEC(Passage) passages;
    bool has_failed;
} Flattener;

static const char *line_key(Arena *arena, const char *path, unsigned line) {
    return arena_printf(arena, "%u %s", line, resolved_path(arena, path));
}

bool flattening_add(Arena *arena, Flattening *flattening, const SourceFile *parsed,
                    const PlaceVec *hidden) {
    const Flattening before = *flattening;
    VEC_EACH (place, *hidden) {
        if (place_is_in(*place, parsed))
            map_put_string(arena, &flattening->lines,
                           line_key(arena, place->file->path, place->line), flattening);
        else
            flattening->has_headers = true;
    }
    return flattening->has_headers != before.has_headers ||
           flattening->lines.count != before.lines.count;
}

static Inclusion *follow(Flattener *flattener, Inclusion *current, HostMarker marker) {
    Arena *arena = flattener->arena;
    if (marker.returns && current->parent) {
        current->next_line = marker.line;
        return current->parent;
    }
    if (!marker.enters)
        return current;
    Inclusion *child = ARENA_NEW(arena, Inclusion);
    *child = (Inclusion){marker.name, marker.is_system || marker.name[0] == '<', .parent = current};
    VEC_PUSH(arena, current->children, child);
    if (!child->is_system)
        VEC_PUSH(arena, flattener->headers, arena_printf(arena, "/%s", marker.name));
    return child;
}

static Inclusion *read_inclusions(Flattener *flattener, const Input *input) {
    Arena *arena = flattener->arena;
    Inclusion *root = ARENA_NEW(arena, Inclusion), *current = root;
    root->path = input->path;
    unsigned line = 0;
    for (const char *text = input->host_view; text; text = strchr(text, '\n')) {
        text += *text == '\n';
        HostMarker marker;
        if (host_view_marker(arena, text, &marker)) {
            current = follow(flattener, current, marker);
            line = marker.line;
            /* All so far came from the command line. */
            if (current == root && marker.name && marker.name[0] == '<')
                root->children.count = root->lines.count = 0;
            continue;
        }
        if (starts_with(text, "#define ")) {
            const char *name = text + strlen("#define "), *rest = name + strcspn(name, " (\n");
            map_put_string(arena, &flattener->macros,
                           arena_strndup(arena, name, (size_t)(rest - name)), (void *)rest);
        } else if (!current->is_system && *text && *text != '\n' && !starts_with(text, "#undef ")) {
            VEC_PUSH(arena, current->lines, (Expanded){line, text});
        }
        line++;
    }
    return root;
}

static void begin_passage(Flattener *flattener, const char *path, unsigned line) {
    Text *out = &flattener->out;
    if (out->size > 0 && out->bytes[out->size - 1] != '\n')
        text_append(out, "\n");
    text_printf(out, "#line %u %s\n", line, string_literal(flattener->arena, path, strlen(path)));
    SourceFile *file = ARENA_NEW(flattener->arena, SourceFile);
    file->path = path;
    VEC_PUSH(flattener->arena, flattener->passages, (Passage){(unsigned)out->size, line, file});
}

/* As `free` would after `#define free(p) free(p), p = 0`. */
static bool would_expand_again(const Flattener *flattener, const char *text) {
    Lexer lexer = {.text = text, .size = strcspn(text, "\n")};
    for (Token token; *text != '#' && (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        const char *word = token_spelling(flattener->arena, text, token);
        const char *rest =
            token.kind == TOKEN_WORD ? map_get_string(&flattener->macros, word) : NULL;
        if (rest &&
            (*rest == '(' ? text[token.end + strspn(text + token.end, " \t")] == '('
                          : !starts_with(rest, arena_printf(flattener->arena, " %s\n", word))))
            return true;
    }
    return false;
}

/* One file on its way into the text. */
typedef struct {
    Flattener *flattener;
    const Inclusion *inclusion;
    const char *real_path;
    File *file;
    unsigned copied; /* the line that comes next */
} Copier;

static unsigned line_at(const Copier *copier, unsigned offset) {
    return file_place(copier->flattener->arena, copier->file, offset).line;
}

static void copy_lines_before(Copier *copier, unsigned line) {
    const File *file = copier->file;
    if (line <= copier->copied || copier->copied > file->line_starts.count)
        return;
    const char *text = file->source.text;
    size_t begin = file->line_starts.items[copier->copied - 1];
    const size_t end =
        line > file->line_starts.count ? file->source.size : file->line_starts.items[line - 1];
    begin += begin == 0 && starts_with(text, "\xEF\xBB\xBF") ? strlen("\xEF\xBB\xBF") : 0;
    begin_passage(copier->flattener, copier->inclusion->path, copier->copied);
    text_append_bytes(&copier->flattener->out, text + begin, end - begin);
}

static void skip_lines(Copier *copier, unsigned first, unsigned last) {
    copy_lines_before(copier, first);
    copier->copied = last + 1;
}

static void write_file(Flattener *flattener, const Inclusion *inclusion);

/* For an #include that led to nothing, since its file had been read before. */
static bool may_name_header(const Copier *copier, DirectiveLine line) {
    const File *file = copier->file;
    const char *name = file->source.text + file->tokens.items[line.name].token.end;
    name += strspn(name, " \t");
    if (*name != '"' && *name != '<')
        return true;
    const char *whole =
        arena_printf(copier->flattener->arena, "/%.*s", (int)strcspn(name + 1, "\">\n"), name + 1);
    VEC_EACH (header, copier->flattener->headers)
        if (ends_with(*header, *name == '"' ? strrchr(whole, '/') : whole))
            return true;
    return false;
}

static void write_directive(Copier *copier, DirectiveLine line, unsigned first, unsigned last) {
    const File *file = copier->file;
    if (!copier->flattener->wanted->has_headers)
        return;
    if (file_directive_is(file, line, "pragma") && line.name + 1 < line.end &&
        file_token_is(file, &file->tokens.items[line.name + 1], "once"))
        skip_lines(copier, first, last);
    copier->flattener->has_failed |= file_directive_is(file, line, "include_next");
    if (!file_directive_is(file, line, "include"))
        return;
    const Inclusion *included = NULL;
    VEC_EACH (child, copier->inclusion->children)
        included =
            (*child)->next_line > first && (*child)->next_line <= last + 1 ? *child : included;
    if (included ? !included->is_system : may_name_header(copier, line))
        skip_lines(copier, first, last);
    if (included && !included->is_system)
        write_file(copier->flattener, included);
}

static void write_expanded(Copier *copier, unsigned first, unsigned last) {
    Flattener *flattener = copier->flattener;
    bool is_wanted = false, is_safe = true;
    for (unsigned line = first; line <= last; line++)
        is_wanted |=
            map_get_string(&flattener->wanted->lines, arena_printf(flattener->arena, "%u %s", line,
                                                                   copier->real_path)) != NULL;
    for (size_t i = 0; is_wanted && i < copier->inclusion->lines.count; i++) {
        const Expanded *expanded = &copier->inclusion->lines.items[i];
        is_safe &= expanded->line < first || expanded->line > last ||
                   !would_expand_again(flattener, expanded->text);
    }
    if (!is_wanted || !is_safe)
        return;
    skip_lines(copier, first, last);
    VEC_EACH (expanded, copier->inclusion->lines)
        if (expanded->line >= first && expanded->line <= last) {
            begin_passage(flattener, copier->inclusion->path, expanded->line);
            text_append_bytes(&flattener->out, expanded->text, strcspn(expanded->text, "\n"));
        }
}

/* The first token of the next line at which no macro's call is open. */
static size_t end_of_lines(const Copier *copier, size_t at, bool *has_directive) {
    const File *file = copier->file;
    const size_t first = at;
    bool may_call = false;
    for (int depth = 0; at < file->tokens.count; at++) {
        const FileToken *token = &file->tokens.items[at];
        const bool opens = may_call && file_token_is(file, token, "(");
        if (at > first && token->token.starts_line && depth == 0 && !opens)
            break;
        *has_directive |= token->in_directive;
        if (token->token.kind == TOKEN_COMMENT || token->in_directive)
            continue;
        const bool is_in_call = depth > 0 || opens;
        depth += is_in_call ? file_token_is(file, token, "(") - file_token_is(file, token, ")") : 0;
        may_call = is_in_call || (token->token.kind == TOKEN_WORD &&
                                  map_get_string(&copier->flattener->macros,
                                                 token_spelling(copier->flattener->arena,
                                                                file->source.text, token->token)));
    }
    return at;
}

static void write_file(Flattener *flattener, const Inclusion *inclusion) {
    Arena *arena = flattener->arena;
    File *file = input_load(arena, diags_new(arena, NULL, false, false), inclusion->path);
    if (file)
        file_split(arena, file);
    flattener->has_failed |=
        !file || file_renumbers_lines(file) || strstr(file->source.text, "__COUNTER__");
    if (!file || flattener->has_failed)
        return;
    Copier copier = {flattener, inclusion, resolved_path(arena, inclusion->path), file,
                     .copied = 1};
    for (size_t at = 0, end; at < file->tokens.count; at = end) {
        const FileToken *tokens = file->tokens.items;
        bool has_directive = false;
        end = tokens[at].in_directive ? file_directive_at(file, at).end
                                      : end_of_lines(&copier, at, &has_directive);
        const unsigned first = line_at(&copier, tokens[at].token.begin),
                       last = line_at(&copier, tokens[end - 1].token.end - 1);
        if (tokens[at].in_directive)
            write_directive(&copier, file_directive_at(file, at), first, last);
        else if (!has_directive)
            write_expanded(&copier, first, last);
    }
    copy_lines_before(&copier, line_at(&copier, (unsigned)file->source.size) + 1);
}

const SourceFile *flatten(Arena *arena, const Input *input, const Flattening *flattening) {
    if (!host_view_is_usable(input))
        return NULL;
    Flattener flattener = {arena, flattening, .out = text_new(arena)};
    write_file(&flattener, read_inclusions(&flattener, input));
    SourceFile *whole = ARENA_NEW(arena, SourceFile);
    *whole = (SourceFile){input->path, text_string(&flattener.out), flattener.out.size,
                          flattener.passages.items, flattener.passages.count};
    VEC_EACH (passage, flattener.passages) {
        SourceFile *part = (SourceFile *)passage->file;
        part->text = whole->text;
        part->size = whole->size;
    }
    return flattener.has_failed ? NULL : whole;
}
