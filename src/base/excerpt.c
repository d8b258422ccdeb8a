#include "base/excerpt.h"

#include "base/text.h"

#include <stdint.h>
#include <string.h>

enum { REACH = 120 }; /* bytes shown on either side of the place */

static bool ends_line(char byte) { return byte == '\n' || byte == '\r'; }
static bool continues_character(char byte) { return ((unsigned char)byte & 0xc0) == 0x80; }

/* The length of the UTF-8 character at `text`, or 0 if it is malformed or a control code. */
static size_t decode(const char *text, uint32_t *code) {
    unsigned char lead = (unsigned char)*text;
    if (lead < 0x80) {
        *code = lead;
        return (lead >= ' ' && lead != 0x7f) || lead == '\t';
    }
    if (lead < 0xc2 || lead > 0xf4)
        return 0;
    size_t length = 2 + (size_t)(lead >= 0xe0) + (size_t)(lead >= 0xf0);
    *code = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!continues_character(text[i]))
            return 0;
        *code = (*code << 6) | ((unsigned char)text[i] & 0x3fU);
    }
    static const uint32_t lowest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code >= lowest[length] && *code <= 0x10ffff && !is_surrogate ? length : 0;
}

/* Blanks as wide as the character is on a terminal, whatever the locale. */
static const char *blanks_for(uint32_t code) {
    static const struct {
        uint32_t first, last;
        const char *blanks;
    } ranges[] = {
        {'\t', '\t', "\t"},     {0x300, 0x36f, ""},       {0x1100, 0x115f, "  "},
        {0x200b, 0x200f, ""},   {0x2e80, 0xa4cf, "  "},   {0xac00, 0xd7a3, "  "},
        {0xf900, 0xfaff, "  "}, {0xfe00, 0xfe0f, ""},     {0xff00, 0xff60, "  "},
        {0xffe0, 0xffe6, "  "}, {0x1f300, 0x1faff, "  "}, {0x20000, 0x3fffd, "  "},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return ranges[i].blanks;
    return " ";
}

Excerpt excerpt_at(Arena *arena, const SourceFile *file, size_t offset) {
    const char *first = file->text + (strncmp(file->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    const char *end = file->text + file->size;
    const char *place = offset < file->size ? file->text + offset : end;
    if (place < first)
        place = first;

    Text line = text_new(arena);
    Text indent = text_new(arena);
    const char *at = place;
    while (at > first && !ends_line(at[-1]) && place - at < REACH)
        at--;
    if (at > first && !ends_line(at[-1])) {
        text_append(&line, "...");
        text_append(&indent, "   ");
        while (at < place && continues_character(*at))
            at++;
    }
    while (at < end && !ends_line(*at) && at - place < REACH) {
        uint32_t code = 0;
        size_t length = decode(at, &code);
        text_append_bytes(&line, length ? at : "?", length ? length : 1);
        if (at < place)
            text_append(&indent, length ? blanks_for(code) : " ");
        at += length ? length : 1;
    }
    if (at < end && !ends_line(*at))
        text_append(&line, "...");
    return (Excerpt){.line = text_string(&line), .indent = text_string(&indent)};
}
