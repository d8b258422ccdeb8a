#include "front/source/file.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static void find_lines(Arena *arena, File *file) {
    const char *text = file->source.text;
    VEC_PUSH(arena, file->line_starts, 0);
    for (unsigned i = 0; i < file->source.size; i++)
        if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n'))
            VEC_PUSH(arena, file->line_starts, i + 1);
}

static unsigned line_index(const File *file, unsigned offset) {
    size_t low = 0, high = file->line_starts.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(file->line_starts.items[middle] <= offset ? &low : &high) = middle;
    }
    return (unsigned)low;
}

Place file_place(Arena *arena, File *file, unsigned offset) {
    if (file->line_starts.count == 0)
        find_lines(arena, file);
    const unsigned index = line_index(file, offset);
    const Passage *passage = source_passage(&file->source, offset);
    return (Place){passage ? passage->file : &file->source, offset,
                   passage ? passage->line + index - line_index(file, passage->offset) : index + 1,
                   offset - file->line_starts.items[index] + 1};
}

static bool opens_directive(const File *file, Token token) {
    return token.starts_line && token.kind == TOKEN_PUNCTUATOR &&
           (token_is(file->source.text, token, "#") || token_is(file->source.text, token, "%:"));
}

void file_split(Arena *arena, File *file) {
    if (file->tokens.count > 0)
        return;
    Lexer lexer = {.text = file->source.text, .size = file->source.size};
    bool in_directive = false;
    for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer)) {
        if (token.starts_line)
            in_directive = opens_directive(file, token);
        VEC_PUSH(arena, file->tokens, (FileToken){.token = token, .in_directive = in_directive});
    }
}

size_t file_token_index(const File *file, unsigned offset) {
    size_t low = 0, high = file->tokens.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (file->tokens.items[middle].token.begin < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool file_token_is(const File *file, const FileToken *token, const char *spelling) {
    return token && token_is(file->source.text, token->token, spelling);
}

bool file_token_is_skipped(const File *file, const FileToken *token) {
    return token->skips >= file->inclusions;
}

bool file_token_is_code(const File *file, const FileToken *token) {
    return token->token.kind != TOKEN_COMMENT && !token->in_directive && !token->is_silent &&
           !file_token_is_skipped(file, token);
}

const FileToken *file_code_before(const File *file, unsigned offset) {
    for (size_t i = file_token_index(file, offset); i > 0; i--)
        if (file_token_is_code(file, &file->tokens.items[i - 1]))
            return &file->tokens.items[i - 1];
    return NULL;
}

const FileToken *file_code_from(const File *file, unsigned offset) {
    for (size_t i = file_token_index(file, offset); i < file->tokens.count; i++)
        if (file_token_is_code(file, &file->tokens.items[i]))
            return &file->tokens.items[i];
    return NULL;
}

size_t file_skip_comments(const File *file, size_t token) {
    while (token < file->tokens.count && file->tokens.items[token].token.kind == TOKEN_COMMENT &&
           !file->tokens.items[token].token.starts_line)
        token++;
    return token;
}

DirectiveLine file_directive_at(const File *file, size_t token) {
    DirectiveLine line = {.hash = token, .end = token + 1};
    while (!file->tokens.items[line.hash].token.starts_line)
        line.hash--;
    while (line.end < file->tokens.count && !file->tokens.items[line.end].token.starts_line)
        line.end++;
    line.name = file_skip_comments(file, line.hash + 1);
    return line;
}

bool file_directive_is(const File *file, DirectiveLine line, const char *name) {
    return line.name < line.end && file_token_is(file, &file->tokens.items[line.name], name);
}

int file_directive_nesting(const File *file, DirectiveLine line) {
    if (file_directive_is(file, line, "endif"))
        return -1;
    return file_directive_is(file, line, "if") || file_directive_is(file, line, "ifdef") ||
           file_directive_is(file, line, "ifndef");
}

bool file_directive_is_alternative(const File *file, DirectiveLine line) {
    return file_directive_is(file, line, "else") || file_directive_is(file, line, "elif") ||
           file_directive_is(file, line, "elifdef") || file_directive_is(file, line, "elifndef");
}

static int by_position(const void *left, const void *right) {
    const Insertion *a = *(Insertion *const *)left, *b = *(Insertion *const *)right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* The file's own text if no patch applies. */
static const char *patched(Arena *arena, const File *file, unsigned kinds) {
    char *copy = NULL;
    VEC_EACH (patch, file->patches) {
        if (!(patch->kind & kinds))
            continue;
        if (!copy)
            copy = memcpy(arena_alloc(arena, file->source.size + 1), file->source.text,
                          file->source.size);
        for (unsigned i = patch->begin; i < patch->end; i++)
            if (copy[i] != '\n' && copy[i] != '\r')
                copy[i] = patch->character;
    }
    return copy ? copy : file->source.text;
}

const char *file_edit(Arena *arena, File *file, unsigned kinds, size_t *size) {
    const char *base = patched(arena, file, kinds);
    *size = file->source.size;
    if (file->insertions.count == 0)
        return base == file->source.text ? NULL : base;

    qsort((void *)file->insertions.items, file->insertions.count, sizeof(Insertion *), by_position);
    Text text = text_new(arena);
    unsigned copied = 0;
    VEC_EACH (each, file->insertions) {
        Insertion *insertion = *each;
        text_append_bytes(&text, base + copied, insertion->offset - copied);
        copied = insertion->offset;
        insertion->edited_offset = (unsigned)text.size;
        if (insertion->text && (kinds & EDIT_PROBES))
            text_append(&text, insertion->text);
        insertion->size = (unsigned)text.size - insertion->edited_offset;
    }
    text_append_bytes(&text, base + copied, file->source.size - copied);
    *size = text.size;
    return text_string(&text);
}

Origin file_origin(const File *file, unsigned edited_offset) {
    size_t low = 0, high = file->insertions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (file->insertions.items[middle]->edited_offset <= edited_offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return (Origin){.offset = edited_offset};
    const Insertion *before = file->insertions.items[low - 1];
    unsigned distance = edited_offset - before->edited_offset;
    if (distance < before->size)
        return (Origin){before->offset, before, distance};
    return (Origin){.offset = before->offset + distance - before->size};
}

bool file_renumbers_lines(const File *file) {
    for (size_t i = 0; i < file->tokens.count; i++) {
        if (!file->tokens.items[i].in_directive || !file->tokens.items[i].token.starts_line)
            continue;
        DirectiveLine line = file_directive_at(file, i);
        if (file_directive_is(file, line, "line") ||
            (line.name < line.end && file->tokens.items[line.name].token.kind == TOKEN_NUMBER))
            return true;
    }
    return false;
}
