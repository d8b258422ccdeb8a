#include "emit/cxx/layout.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>

enum { NARROWEST_LINE = 40 };

void parenthesize_from(Text *text, size_t position) {
    text_insert(text, position, "(");
    text_append(text, ")");
}

/* Past a literal or a comment if one starts here, else past one character. */
static const char *skip_unbreakable(const char *code) {
    if (code[0] == '/' && code[1] == '*') {
        const char *end = strstr(code + 2, "*/");
        return end ? end + 2 : code + 2;
    }
    if (*code != '"' && *code != '\'')
        return code + 1;
    const char *next = code + 1;
    while (*next && *next != *code)
        next += next[0] == '\\' && next[1] ? 2 : 1;
    return *next ? next + 1 : next;
}

/* How bad it is to break at this space, from 0 to 4; -1 if no operator ends here. */
static int break_cost(const char *line, const char *space) {
    if (space - line < 2)
        return -1;
    char last = space[-1];
    bool is_alone = space[-2] == ' ';
    if (strchr(",;", last) || (is_alone && strchr("?:", last)))
        return 0;
    if (strchr("&|", last) && space[-2] == last)
        return 1;
    if (is_alone && strchr("+-|", last))
        return 2;
    if (is_alone && strchr("*/%&^<>", last))
        return 3;
    return last == '=' ? 4 : -1;
}

/* The space at which the first line ends, or NULL if there is just one line. */
static const char *find_break(const char *line, ptrdiff_t width) {
    enum { COST_OF_DEPTH = 3 };
    if ((ptrdiff_t)strnlen(line, (size_t)width + 1) <= width)
        return NULL;
    const char *best = NULL;
    int best_cost = INT_MAX;
    int depth = 0;
    for (const char *at = line; *at && !(best && at - line > width); at = skip_unbreakable(at)) {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        int cost = *at == ' ' ? break_cost(line, at) : -1;
        if (cost < 0)
            continue;
        cost += COST_OF_DEPTH * depth;
        if (cost <= best_cost || best - line < width / 3) {
            best = at;
            best_cost = cost;
        }
    }
    return best;
}

static void wrap(Text *out, const char *code, int continuation) {
    /* A statement expression has lines of its own. */
    for (const char *end = NULL; (end = strchr(code, '\n')); code = end + 1)
        text_line(out, "%.*s", (int)(end - code), code);

    int depth = out->depth;
    for (;;) {
        int width = LINE_WIDTH - (out->depth * INDENT_WIDTH);
        const char *end = find_break(code, width < NARROWEST_LINE ? NARROWEST_LINE : width);
        if (!end)
            break;
        text_line(out, "%s", arena_strndup(out->arena, code, (size_t)(end - code)));
        code = end + 1;
        out->depth = depth + continuation;
    }
    text_line(out, "%s", code);
    out->depth = depth;
}

void code_line(Text *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    wrap(out, arena_vprintf(out->arena, format, arguments), 1);
    va_end(arguments);
}

void code_open(Text *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    wrap(out, arena_printf(out->arena, "%s {", arena_vprintf(out->arena, format, arguments)), 2);
    va_end(arguments);
    out->depth++;
}

/* Joins continued lines, ends lines with '\n' alone, and reads stray bytes as Latin-1. */
static const char *cleaned(Arena *arena, const char *comment) {
    Text text = text_new(arena);
    while (*comment) {
        unsigned char byte = (unsigned char)*comment;
        size_t size = printable_character(comment, &(uint32_t){0});
        size_t blanks = byte == '\\' ? strspn(comment + 1, " \t\r") : 0;
        if (byte == '\\' && comment[1 + blanks] == '\n') {
            size = blanks + 2;
        } else if (size) {
            text_append_bytes(&text, comment, size);
        } else if (byte >= 0x80) {
            text_printf(&text, "%c%c", 0xC0 | (byte >> 6), 0x80 | (byte & 0x3F));
        } else if (byte == '\n') {
            text_append_bytes(&text, comment, 1);
        }
        comment += size ? size : 1;
    }
    return text_string(&text);
}

/* Without the blanks, backslashes and "??/" at its end, which could join it to the next line. */
static int kept_length(const char *line, size_t length) {
    for (;;) {
        if (length > 0 && strchr(" \t\\", line[length - 1]))
            length--;
        else if (length > 2 && strncmp(line + length - 3, "?\?/", 3) == 0)
            length -= 3;
        else
            return (int)length;
    }
}

void comment_lines(Text *out, const char *comment) {
    const char *line = cleaned(out->arena, comment);
    for (bool is_first = true; *line; is_first = false) {
        line += strspn(line, " \t");
        size_t length = strcspn(line, "\n");
        const char *indent = is_first || length == 0 ? "" : *line == '*' ? " " : "   ";
        text_line(out, "%s%.*s", indent, kept_length(line, length), line);
        line += length + (line[length] == '\n');
    }
}

void comment_after_last_line(Text *out, const char *comment) {
    const char *line = cleaned(out->arena, comment);
    if (strchr(line, '\n') || out->size == 0) {
        comment_lines(out, comment);
        return;
    }
    out->size--;
    text_printf(out, " %.*s\n", kept_length(line, strlen(line)), line);
}
