#include "base/text.h"

#include <stdbool.h>
#include <string.h>

Text text_new(Arena *arena) { return (Text){.arena = arena}; }

const char *text_string(const Text *text) { return text->bytes ? text->bytes : ""; }

void text_append(Text *text, const char *string) {
    text_append_bytes(text, string, strlen(string));
}

void text_append_bytes(Text *text, const char *bytes, size_t size) {
    if (size == 0)
        return;
    if (text->size + size >= text->capacity) {
        text->capacity = 2 * (text->size + size) + 32;
        char *grown = arena_alloc(text->arena, text->capacity);
        memcpy(grown, text_string(text), text->size);
        text->bytes = grown;
    }
    memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
    text->bytes[text->size] = '\0';
}

void text_insert(Text *text, size_t position, const char *string) {
    size_t size = strlen(string);
    size_t moved = text->size - position;
    if (size == 0)
        return;
    text_append_bytes(text, string, size);
    memmove(text->bytes + position + size, text->bytes + position, moved);
    memcpy(text->bytes + position, string, size); /* NOLINT(bugprone-not-null-terminated-result) */
}

void text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_append(text, arena_vprintf(text->arena, format, arguments));
    va_end(arguments);
}

static void append_spaces(Text *text, size_t count) {
    while (count--)
        text_append_bytes(text, " ", 1);
}

static size_t margin(const Text *text) {
    return text->depth > 0 ? (size_t)text->depth * INDENT_WIDTH : 0;
}

static void append_line(Text *text, const char *first, const char *second) {
    if (*first || *second)
        append_spaces(text, margin(text));
    text_append(text, first);
    text_append(text, second);
    text_append(text, "\n");
}

void text_line(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_line(text, arena_vprintf(text->arena, format, arguments), "");
    va_end(arguments);
}

void text_gap(Text *text) {
    if (text->size < 2)
        return;
    const char *end = text->bytes + text->size - 2;
    if (strcmp(end, "\n\n") != 0 && strcmp(end, "{\n") != 0)
        text_append(text, "\n");
}

void text_open(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *head = arena_vprintf(text->arena, format, arguments);
    va_end(arguments);
    append_line(text, head, *head ? " {" : "{");
    text->depth++;
}

void text_close(Text *text, const char *tail) {
    text->depth--;
    append_line(text, "}", tail);
}

/* The columns that an item takes, with the comma or the tail after it. */
static size_t item_width(const StringVec *items, size_t index, const char *tail) {
    return strlen(items->items[index]) + (index + 1 < items->count ? 1 : strlen(tail));
}

void text_list(Text *text, const char *head, const StringVec *items, const char *tail) {
    size_t left = margin(text) + strlen(head);
    bool fits_beside_head = true;
    for (size_t i = 0; i < items->count; i++)
        fits_beside_head &= left + item_width(items, i, tail) <= LINE_WIDTH;

    append_spaces(text, margin(text));
    text_append(text, head);
    if (!fits_beside_head && left > margin(text) + INDENT_WIDTH) {
        left = margin(text) + INDENT_WIDTH;
        text_append(text, "\n");
        append_spaces(text, left);
    }
    size_t column = left;
    for (size_t i = 0; i < items->count; i++) {
        size_t width = item_width(items, i, tail);
        if (i > 0 && column + 1 + width > LINE_WIDTH) {
            text_append(text, ",\n");
            append_spaces(text, left);
            column = left;
        } else if (i > 0) {
            text_append(text, ", ");
            column++;
        }
        text_append(text, items->items[i]);
        column += width;
    }
    text_append(text, tail);
    text_append(text, "\n");
}

const char *string_join(Arena *arena, const StringVec *items, const char *separator) {
    Text text = text_new(arena);
    for (size_t i = 0; i < items->count; i++) {
        text_append(&text, i ? separator : "");
        text_append(&text, items->items[i]);
    }
    return text_string(&text);
}

const char *string_literal(Arena *arena, const char *bytes, size_t size) {
    static const char escaped[] = "\"\\\n\t\r";
    static const char letters[] = "\"\\ntr";
    Text text = text_new(arena);
    text_append(&text, "\"");
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        const char *escape = byte ? strchr(escaped, byte) : NULL;
        if (escape)
            text_printf(&text, "\\%c", letters[escape - escaped]);
        else if (byte == '?' && i > 0 && bytes[i - 1] == '?')
            text_append(&text, "\\?"); /* or it could start a trigraph */
        else if (byte < ' ' || byte > '~')
            text_printf(&text, "\\%03o", byte);
        else
            text_append_bytes(&text, &bytes[i], 1);
    }
    text_append(&text, "\"");
    return text_string(&text);
}

bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix) {
    return strlen(text) >= strlen(suffix) &&
           strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

bool is_one_of(const char *word, const char *choices) {
    while (*choices) {
        size_t length = strcspn(choices, " ");
        bool is_prefix = choices[length - 1] == '*';
        if (strncmp(word, choices, length - is_prefix) == 0 && (is_prefix || !word[length]))
            return true;
        choices += length + (choices[length] == ' ');
    }
    return false;
}

size_t printable_character(const char *text, uint32_t *code) {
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
        if (((unsigned char)text[i] & 0xc0) != 0x80)
            return 0;
        *code = (*code << 6) | ((unsigned char)text[i] & 0x3fU);
    }
    static const uint32_t lowest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code >= lowest[length] && *code <= 0x10ffff && !is_surrogate ? length : 0;
}
