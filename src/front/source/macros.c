#include "front/source/macros.h"

#include <string.h>

enum { DEEPEST_TERMINATOR_SEARCH = 32 };

static bool is(const char *word, const char *spelling) { return strcmp(word, spelling) == 0; }

static bool lists(const StringVec *words, const char *word) {
    VEC_EACH (each, *words)
        if (is(*each, word))
            return true;
    return false;
}

static void read_definition(Reader *reader, Macro *macro) {
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(reader->unit, clang_getCursorExtent(macro->cursor), &tokens, &count);
    Position name_end = {0};
    bool in_parameters = false;
    for (unsigned i = 0; i < count; i++) {
        if (clang_getTokenKind(tokens[i]) == CXToken_Comment)
            continue;
        CXSourceLocation location = clang_getTokenLocation(reader->unit, tokens[i]);
        SpeltToken token = reader_token(reader, location);
        if (i == 0) {
            name_end = reader_written_at(reader, token.end);
        } else if (i == 1 && is(token.spelling, "(") &&
                   reader_written_at(reader, location).edited_offset == name_end.edited_offset) {
            macro->is_function_like = in_parameters = true;
        } else if (in_parameters) {
            in_parameters = !is(token.spelling, ")");
            VEC_PUSH(reader->arena, macro->parameters,
                     is(token.spelling, "...") ? "__VA_ARGS__" : token.spelling);
        } else {
            if (macro->body.count == 0)
                macro->body_start = location;
            VEC_PUSH(reader->arena, macro->body, token.spelling);
        }
    }
    clang_disposeTokens(reader->unit, tokens, count);
    macro->is_read = true;
}

static Macro *with_definition(Reader *reader, Macro *macro) {
    if (macro && !macro->is_read)
        read_definition(reader, macro);
    return macro;
}

Macro *macro_named(Reader *reader, const char *name) {
    return with_definition(reader, map_get_string(&reader->macros, name));
}

Macro *macro_called(Reader *reader, const Expansion *expansion) {
    CXCursor definition = clang_getCursorReferenced(expansion->cursor);
    return with_definition(reader, cursor_map_get(&reader->macros_by_cursor, definition));
}

static const void *location_key(CXSourceLocation location) { return offset_key(location.int_data); }

Macro *macro_of_token(Reader *reader, SpeltToken token) {
    Macro *macro =
        with_definition(reader, map_get(&reader->macros_by_end, location_key(token.end)));
    return macro && !macro->is_function_like && macro->body.count == 1 ? macro : NULL;
}

Expansion *expansion_starting_at(Position position) {
    return position.file
               ? map_get(&position.file->expansion_begins, offset_key(position.edited_offset))
               : NULL;
}

Expansion *expansion_ending_at(Position position) {
    return position.file
               ? map_get(&position.file->expansion_ends, offset_key(position.edited_offset))
               : NULL;
}

static int nesting(const char *word) { return is(word, "(") - is(word, ")"); }

static bool macro_is_silent(Reader *reader, Macro *macro) {
    if (!macro)
        return false;
    if (macro->silence == SILENCE_UNKNOWN) {
        macro->silence = SILENCE_NO; /* which settles one that mentions itself */
        if (words_are_silent(reader, &macro->body, &macro->parameters))
            macro->silence = SILENCE_YES;
    }
    return macro->silence == SILENCE_YES;
}

bool words_are_silent(Reader *reader, const StringVec *words, const StringVec *parameters) {
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        Macro *macro = lists(parameters, word) ? NULL : macro_named(reader, word);
        if (!is(word, "_Pragma") && !macro_is_silent(reader, macro))
            return false;
        if (macro && !macro->is_function_like)
            continue;
        int depth = 0;
        do {
            if (++i == words->count)
                return false;
            depth += nesting(words->items[i]);
        } while (depth > 0);
    }
    return true;
}

/* The last word of a body, or the name before its last parentheses. */
static const char *final_name(const StringVec *body) {
    size_t at = body->count - 1;
    for (int depth = nesting(body->items[at]); depth < 0 && at > 0;) {
        depth += nesting(body->items[--at]);
        if (depth == 0 && at > 0)
            return body->items[at - 1];
    }
    return body->items[at];
}

static char terminator(const char *word) { return *(is(word, ";") || is(word, "}") ? word : ""); }

char expansion_terminator(Reader *reader, const Expansion *expansion) {
    const Macro *macro = macro_called(reader, expansion);
    for (int i = 0; i < DEEPEST_TERMINATOR_SEARCH && macro && macro->body.count > 0; i++) {
        const char *last = final_name(&macro->body);
        if (terminator(last))
            return terminator(last);
        if (lists(&macro->parameters, last)) {
            const FileToken *argument = file_code_before(expansion->file, expansion->end - 1);
            return terminator(argument ? token_spelling(reader->arena, expansion->file->source.text,
                                                        argument->token)
                                       : "");
        }
        macro = macro_named(reader, last);
    }
    return 0;
}

static void add_macro(Reader *reader, CXCursor cursor) {
    Macro *macro = ARENA_NEW(reader->arena, Macro);
    macro->name = take_string(reader->arena, clang_getCursorSpelling(cursor));
    macro->cursor = cursor;
    map_put_string(reader->arena, &reader->macros, macro->name, macro);
    cursor_map_put(reader->arena, &reader->macros_by_cursor, cursor, macro);
    map_put(reader->arena, &reader->macros_by_end,
            location_key(clang_getRangeEnd(clang_getCursorExtent(cursor))), macro);
}

static void add_expansion(Reader *reader, CXCursor cursor) {
    CXSourceRange extent = clang_getCursorExtent(cursor);
    Position begin = reader_written_at(reader, clang_getRangeStart(extent));
    if (!begin.file || !begin.file->is_scanned)
        return;
    File *file = begin.file;
    Position end = reader_written_at(reader, clang_getRangeEnd(extent));
    if (end.file != file)
        return;
    Origin origin = file_origin(file, begin.edited_offset);
    Expansion *expansion = ARENA_NEW(reader->arena, Expansion);
    *expansion = (Expansion){file, origin.offset, origin.offset, cursor};
    if (!origin.insertion)
        expansion->end = file_origin(file, end.edited_offset - 1).offset + 1;
    map_put(reader->arena, &file->expansion_begins, offset_key(begin.edited_offset), expansion);
    map_put(reader->arena, &file->expansion_ends, offset_key(end.edited_offset), expansion);
    VEC_PUSH(reader->arena, reader->expansions, expansion);
}

static void mark_expansion(Reader *reader, const Expansion *expansion) {
    File *file = expansion->file;
    size_t first = file_token_index(file, expansion->begin);
    size_t end = file_token_index(file, expansion->end);
    if (first == end || file->tokens.items[first].in_macro)
        return;
    bool is_silent = macro_is_silent(reader, macro_called(reader, expansion));
    for (size_t i = first; i < end; i++) {
        file->tokens.items[i].in_macro = true;
        file->tokens.items[i].is_silent |= is_silent;
    }
}

static void mark_skipped(Reader *reader) {
    CXSourceRangeList *skipped = clang_getAllSkippedRanges(reader->unit);
    for (unsigned i = 0; i < skipped->count; i++) {
        Position begin = reader_written_at(reader, clang_getRangeStart(skipped->ranges[i]));
        Position end = reader_written_at(reader, clang_getRangeEnd(skipped->ranges[i]));
        File *file = begin.file;
        if (!file || !file->is_scanned || end.file != file)
            continue;
        size_t last = file_token_index(file, file_origin(file, end.edited_offset).offset);
        for (size_t at = file_token_index(file, file_origin(file, begin.edited_offset).offset);
             at < last; at++)
            file->tokens.items[at].skips++;
    }
    clang_disposeSourceRangeList(skipped);
}

static void reset_marks(File *file) {
    file->expansion_begins = file->expansion_ends = (Map){0};
    bool in_operator = false;
    int depth = 0;
    VEC_EACH (token, file->tokens) {
        in_operator |= !token->in_directive && file_token_is(file, token, "_Pragma");
        *token = (FileToken){token->token, .in_directive = token->in_directive,
                             .is_silent = in_operator};
        int change = in_operator ? token_nesting(file->source.text, token->token) : 0;
        depth += change;
        in_operator &= change >= 0 || depth > 0;
    }
}

void macros_index(Reader *reader) {
    reader->macros = reader->macros_by_cursor = reader->macros_by_end = (Map){0};
    reader->declarations.count = reader->expansions.count = 0;
    VEC_EACH (file, reader->files)
        reset_marks(*file);
    CursorVec cursors =
        cursor_children(reader->arena, clang_getTranslationUnitCursor(reader->unit));
    VEC_EACH (cursor, cursors) {
        if (cursor->kind == CXCursor_MacroDefinition)
            add_macro(reader, *cursor);
        else if (cursor->kind == CXCursor_MacroExpansion)
            add_expansion(reader, *cursor);
        else if (clang_isDeclaration(cursor->kind))
            VEC_PUSH(reader->arena, reader->declarations, *cursor);
    }
    VEC_EACH (expansion, reader->expansions)
        mark_expansion(reader, *expansion);
    mark_skipped(reader);
}
