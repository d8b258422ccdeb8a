#include "base/excerpt.h"

#include "base/text.h"

#include <stdint.h>
#include <string.h>

enum { REACH = 120 }; /* bytes shown on either side of the place */

static bool ends_line(char byte) { return byte == '\n' || byte == '\r'; }
static bool continues_character(char byte) { return ((unsigned char)byte & 0xc0) == 0x80; }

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
        size_t length = printable_character(at, &code);
        text_append_bytes(&line, length ? at : "?", length ? length : 1);
        if (at < place)
            text_append(&indent, length ? blanks_for(code) : " ");
        at += length ? length : 1;
    }
    if (at < end && !ends_line(*at))
        text_append(&line, "...");
    return (Excerpt){.line = text_string(&line), .indent = text_string(&indent)};
}
