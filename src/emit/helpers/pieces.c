#include "emit/helpers/pieces.h"

#include "emit/helpers/words.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Diags *diags;
    const char *folder;
    FileReader *read;
    Helpers *helpers;
    Map headers; /* by path */
    bool has_failed;
} Reader;

/* One header being cut. */
typedef struct {
    Reader *reader;
    Header *header;
    StringVec spaces;
    const char *begin; /* of the piece's text, or NULL */
    Piece piece;
    int conditions; /* the #ifs that are open, all of which belong to one piece */
} Cutter;

static void add_name(Cutter *cutter, Word word) {
    VEC_PUSH(cutter->reader->arena, cutter->piece.names, word_text(cutter->reader->arena, word));
}

/* Past the group that the word opens. */
static Word past_group(Word word, const char *open, const char *close) {
    int depth = 0;
    do {
        depth += word_is(word, open) - word_is(word, close);
        word =
            word_is(word, "(") && *open != '(' ? past_group(word, "(", ")") : next_word(word.end);
    } while (depth > 0 && word.kind != WORD_END);
    return word;
}

static void add_enumerators(Cutter *cutter, Word word) {
    for (bool is_first = false; !word_is(word, "}") && word.kind != WORD_END;
         word = next_word(word.end)) {
        if (is_first && word.kind == WORD_NAME)
            add_name(cutter, word);
        is_first = word_is(word, "{ ,");
    }
}

/* A macro that defines functions is given their names, or the operators for complex numbers. */
static void add_macro_arguments(Cutter *cutter, Word word) {
    const size_t before = cutter->piece.names.count;
    for (word = next_word(word.end); word.kind != WORD_END; word = next_word(word.end))
        if (word.kind == WORD_NAME && !word_is(word, "float double"))
            add_name(cutter, word);
    if (cutter->piece.names.count == before)
        VEC_PUSH(cutter->reader->arena, cutter->piece.names, "complex");
}

static void name_declaration(Cutter *cutter, const char *text) {
    Word word = next_word(text), name = word;
    const char *head = arena_strndup(cutter->reader->arena, text, strcspn(text, "{"));
    cutter->piece.is_for_complex = !cutter->header->has_c_meaning && strstr(head, "complex<");
    if (word_is(word, "template"))
        word = past_group(next_word(word.end), "<", ">");
    if (strstr(head, " operator") || strstr(head, "&operator")) {
        VEC_PUSH(cutter->reader->arena, cutter->piece.names, "complex");
        return;
    }
    if (starts_with(word.begin, "GPUPP_") && *word.end == '(') {
        add_macro_arguments(cutter, word);
        return;
    }
    const bool is_typedef = word_is(word, "typedef");
    if (word_is(word, "enum") && !word_is(next_word(word.end), "class"))
        add_enumerators(cutter, word);
    while (word.kind != WORD_END && (is_typedef || !word_is(word, "( = ; {"))) {
        if (word_is(word, ":") && word.end[0] == ' ' && !is_typedef)
            break;
        name = word.kind == WORD_NAME ? word : name;
        word = word_is(word, "<")                       ? past_group(word, "<", ">")
               : word_is(word, "alignas __attribute__") ? past_group(next_word(word.end), "(", ")")
                                                        : next_word(word.end);
    }
    cutter->piece.is_function = word_is(word, "(") && cutter->conditions == 0;
    if (!word_is(name, "enum"))
        add_name(cutter, name);
}

static const char *next_line(const char *text) {
    text += strcspn(text, "\n");
    return text + (*text == '\n');
}

static const char *declaration_end(const char *text) {
    const Word first = next_word(text);
    const bool is_macro = starts_with(first.begin, "GPUPP_") && *first.end == '(';
    int depth = 0;
    for (Word word = first; word.kind != WORD_END; word = next_word(word.end)) {
        depth += word_is(word, "{ (") - word_is(word, "} )");
        const char *after = word.end + strspn(word.end, " ");
        if (depth == 0 && (word_is(word, "; }") || (is_macro && word_is(word, ")"))) &&
            (*after == '\n' || *after == '/'))
            return next_line(word.end);
    }
    return text + strlen(text);
}

static void end_piece(Cutter *cutter, const char *end) {
    Arena *arena = cutter->reader->arena;
    if (cutter->conditions > 0)
        return;
    if (cutter->piece.names.count > 0) {
        Piece *piece = ARENA_NEW(arena, Piece);
        *piece = cutter->piece;
        piece->header = cutter->header;
        piece->space = string_join(arena, &cutter->spaces, "::");
        piece->text = arena_strndup(arena, cutter->begin, (size_t)(end - cutter->begin));
        VEC_PUSH(arena, cutter->reader->helpers->pieces, piece);
    }
    cutter->piece = (Piece){0};
    cutter->begin = NULL;
}

static const Header *read_header(Reader *reader, const char *path);

static void take_include(Cutter *cutter, const char *name) {
    Arena *arena = cutter->reader->arena;
    Header *header = cutter->header;
    if (*name == '<') {
        VEC_PUSH(arena, header->system_includes, arena_strndup(arena, name, strcspn(name, "\n")));
        return;
    }
    const char *file = arena_strndup(arena, name + 1, strcspn(name + 1, "\""));
    const char *slash = strchr(header->path, '/');
    const char *path =
        starts_with(file, "../") ? file + strlen("../")
        : slash ? arena_printf(arena, "%.*s/%s", (int)(slash - header->path), header->path, file)
                : file;
    if (starts_with(path, "stub/"))
        return;
    const Header *included = read_header(
        cutter->reader, strcmp(path, "dialect/dialect.cuh") == 0 ? "dialect/plain.cuh" : path);
    VEC_EACH (piece, cutter->reader->helpers->pieces)
        if (map_get(&included->visible, (*piece)->header))
            map_add(arena, &header->visible, (*piece)->header);
}

/* Returns the line after it. */
static const char *take_directive(Cutter *cutter, const char *line) {
    const char *end = next_line(line);
    while (end[-1] == '\n' && end[-2] == '\\')
        end = next_line(end);
    if (starts_with(line, "#ifdef __cplusplus"))
        return next_line(strstr(line, "#endif"));
    if (starts_with(line, "#ifndef GPUPP_ABI_"))
        return next_line(end);
    if (starts_with(line, "#include "))
        take_include(cutter, line + strlen("#include "));
    else if (starts_with(line, "#define "))
        add_name(cutter, next_word(line + strlen("#define ")));
    else if (starts_with(line, "#if"))
        cutter->conditions++;
    else if (starts_with(line, "#endif") && cutter->conditions > 0)
        cutter->conditions--;
    return end;
}

static void take_namespace(Cutter *cutter, const char *line) {
    Arena *arena = cutter->reader->arena;
    if (*line == '}') {
        cutter->spaces.count -= cutter->conditions == 0;
        return;
    }
    const char *name = line + strlen("namespace ");
    name = arena_strndup(arena, name, strcspn(name, " "));
    const char *last = strrchr(name, ':');
    map_put_string(arena, &cutter->reader->helpers->spaces, last ? last + 1 : name,
                   cutter->reader->helpers);
    if (cutter->conditions == 0)
        VEC_PUSH(arena, cutter->spaces, name);
}

static void cut_header(Cutter *cutter, const char *text) {
    for (const char *line = text, *end; *line; line = end) {
        cutter->begin = cutter->begin ? cutter->begin : line;
        end = starts_with(line, "/*") ? next_line(strstr(line, "*/")) : next_line(line);
        if (*line == '/')
            continue;
        if (*line == '#') {
            end = take_directive(cutter, line);
        } else if (starts_with(line, "namespace ") || starts_with(line, "} // namespace")) {
            take_namespace(cutter, line);
        } else if (*line != '\n') {
            end = declaration_end(line);
            name_declaration(cutter,
                             arena_strndup(cutter->reader->arena, line, (size_t)(end - line)));
        }
        end_piece(cutter, end);
    }
}

static const Header *read_header(Reader *reader, const char *path) {
    Arena *arena = reader->arena;
    Header *header = map_get_string(&reader->headers, path);
    if (header)
        return header;
    header = ARENA_NEW(arena, Header);
    *header = (Header){path, .has_c_meaning = is_one_of(
                                 path, "device/complex* device/library.cuh device/math.cuh")};
    map_put_string(arena, &reader->headers, path, header);
    map_add(arena, &header->visible, header);
    Text text = text_new(arena);
    const char *whole = arena_printf(arena, "%s/gpupp/%s", reader->folder, path);
    if (reader->read(whole, &text)) {
        cut_header(&(Cutter){reader, .header = header}, text_string(&text));
    } else {
        diag_error(reader->diags, NO_PLACE, "cannot read '%s'; install gpupp again", whole);
        reader->has_failed = true;
    }
    return header;
}

static void index_piece(Arena *arena, Helpers *helpers, Piece *piece) {
    VEC_EACH (name, piece->names) {
        PieceVec *named = map_get_string(&helpers->by_name, *name);
        if (!named) {
            named = ARENA_NEW(arena, PieceVec);
            map_put_string(arena, &helpers->by_name, *name, named);
        }
        if (strcmp(piece->header->path, "dialect/plain.cuh") == 0)
            named->count = 0;
        VEC_PUSH(arena, *named, piece);
    }
}

const Helpers *read_helpers(Arena *arena, Diags *diags, const char *include_folder,
                            FileReader *read) {
    Reader reader = {arena, diags, include_folder, read, .helpers = ARENA_NEW(arena, Helpers)};
    read_header(&reader, "kernel.cuh");
    VEC_EACH (piece, reader.helpers->pieces)
        index_piece(arena, reader.helpers, *piece);
    return reader.has_failed ? NULL : reader.helpers;
}
