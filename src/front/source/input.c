#include "front/source/input.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>

enum { LARGEST_FILE_MIB = 64, LONGEST_CHAIN = 4 * DEEPEST_NESTING };

static bool read_bytes(Text *text, const char *path) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return false;
    char block[BUFSIZ];
    while (!feof(stream) && !ferror(stream) && text->size <= (size_t)LARGEST_FILE_MIB << 20)
        text_append_bytes(text, block, fread(block, 1, sizeof block, stream));
    int error = ferror(stream) ? errno : 0;
    fclose(stream);
    errno = error;
    return error == 0;
}

static bool looks_like_utf16(const SourceFile *source) {
    const char *text = source->text;
    if (source->size < 4)
        return false;
    return memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0 ||
           (text[0] && !text[1] && text[2] && !text[3]) ||
           (!text[0] && text[1] && !text[2] && text[3]);
}

File *input_load(Arena *arena, Diags *diags, const char *path) {
    Text text = text_new(arena);
    if (!read_bytes(&text, path)) {
        diag_error(diags, NO_PLACE, "cannot read '%s': %s", path, strerror(errno));
        return NULL;
    }
    File *file = ARENA_NEW(arena, File);
    file->source = (SourceFile){path, text_string(&text), .size = text.size};
    file->is_main = true;
    if (looks_like_utf16(&file->source))
        diag_error(diags, NO_PLACE, "'%s' is in UTF-16; save it as UTF-8", path);
    else if (memchr(file->source.text, 0, text.size))
        diag_error(diags, NO_PLACE, "'%s' is a binary file, not C source", path);
    else if (text.size > (size_t)LARGEST_FILE_MIB << 20)
        diag_error(diags, NO_PLACE, "'%s' is larger than the limit of %d MiB", path,
                   LARGEST_FILE_MIB);
    else
        return file;
    return NULL;
}

void input_report_too_deep(Diags *diags, Place place) {
    diag_error(diags, place, "code is nested more than %d levels deep, which is the limit",
               DEEPEST_NESTING);
    diag_note(diags, place,
              "each operator of a long expression counts as a level, and so does each 'else if'; "
              "split it into several statements");
}

/* What has piled up inside one pair of brackets. */
typedef struct {
    size_t operators, branches;
} Chain;

static void extend_chain(Chain *chain, const File *file, const FileToken *token) {
    if (file_token_is(file, token, ";") || file_token_is(file, token, ",") ||
        file_token_is(file, token, "{"))
        chain->operators = 0;
    else if (token->token.kind == TOKEN_PUNCTUATOR)
        chain->operators++;
    else if (file_token_is(file, token, "else"))
        chain->branches++;
    else if (file_token_is(file, token, "if") && token > file->tokens.items &&
             !file_token_is(file, token - 1, "else"))
        chain->branches = 0;
}

bool input_check_limits(Arena *arena, Diags *diags, File *file) {
    VEC(Chain) outer = {0};
    Chain chain = {0};
    file_split(arena, file);
    VEC_EACH (token, file->tokens) {
        if (token->in_directive)
            continue;
        int nesting = token_nesting(file->source.text, token->token);
        if (nesting >= 0)
            extend_chain(&chain, file, token);
        if (chain.operators > LONGEST_CHAIN || chain.branches > LONGEST_CHAIN) {
            input_report_too_deep(diags, file_place(arena, file, token->token.begin));
            return false;
        }
        if (nesting > 0) {
            VEC_PUSH(arena, outer, chain);
            chain = (Chain){0};
        } else if (nesting < 0 && outer.count > 0) {
            chain = outer.items[--outer.count];
        }
    }
    return true;
}
