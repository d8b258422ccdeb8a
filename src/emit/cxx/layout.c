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

static void fold_comment(Text *out, const char *line, int indent) {
    const int width = LINE_WIDTH - indent - (int)strlen("//   ");
    const char *rest = line + strlen("//"), *lead = "//";
    while (*rest) {
        size_t length = strlen(rest);
        const char *space = length > (size_t)width ? memrchr(rest + 1, ' ', (size_t)width) : NULL;
        length = space ? (size_t)(space - rest) : length;
        text_printf(out, "%*s%s%.*s\n", indent, "", lead, kept_length(rest, length), rest);
        rest += length;
        lead = "//  ";
    }
}

/* The last space that is inside a string literal and in time; or NULL. */
static const char *space_in_literal(const char *line, ptrdiff_t width) {
    const char *found = NULL;
    for (const char *at = line, *end; *at && at - line < width; at = end) {
        end = skip_unbreakable(at);
        for (const char *inside = at + 1;
             *at == '"' && inside < end - 2 && inside - line < width - 2; inside++)
            found = *inside == ' ' ? inside : found;
    }
    return found;
}

static const char *line_comment_in(const char *line) {
    for (; *line; line = skip_unbreakable(line))
        if (starts_with(line, "//"))
            return line;
    return NULL;
}

/* The brace that opens the body of a function that is all on this line; or NULL. */
static const char *body_on_line(const char *line) {
    for (const char *at = line; *at && ends_with(line, "; }"); at = skip_unbreakable(at))
        if (*at == '{')
            return at > line && at[-1] == ' ' && at[1] == ' ' ? at : NULL;
    return NULL;
}

/* The space after `template <...>`; or NULL. */
static const char *after_template(const char *line) {
    int depth = 0;
    for (const char *at = line; *at && starts_with(line, "template <"); at++) {
        depth += (*at == '<') - (*at == '>');
        if (*at == '>' && depth == 0)
            return at[1] == ' ' ? at + 1 : NULL;
    }
    return NULL;
}

static void fold_code(Text *out, const char *code, int indent) {
    const char *head_end = indent + strlen(code) > LINE_WIDTH ? after_template(code) : NULL;
    if (head_end) {
        text_printf(out, "%*s%.*s\n", indent, "", (int)(head_end - code), code);
        code = head_end + 1;
    }
    const char *body = body_on_line(code);
    if (body && indent + strlen(code) > LINE_WIDTH) {
        fold_code(out, arena_strndup(out->arena, code, (size_t)(body + 1 - code)), indent);
        fold_code(out, arena_strndup(out->arena, body + 2, strlen(body) - strlen("{  }")),
                  indent + INDENT_WIDTH);
        fold_code(out, "}", indent);
        return;
    }
    for (const int later = indent + 2 * INDENT_WIDTH;; indent = later) {
        const int width =
            LINE_WIDTH - indent < NARROWEST_LINE ? NARROWEST_LINE : LINE_WIDTH - indent;
        const char *end = find_break(code, width);
        const bool is_late = (ptrdiff_t)(end ? (size_t)(end - code) : strlen(code)) > width;
        const char *space = is_late ? space_in_literal(code, width) : NULL;
        if (!space && !end)
            break;
        text_printf(out, "%*s%.*s%s\n", indent, "", (int)((space ? space : end) - code), code,
                    space ? " \"" : "");
        code = space ? arena_printf(out->arena, "\"%s", space + 1) : end + 1;
    }
    text_printf(out, "%*s%s\n", indent, "", code);
}

static void fold_macro_line(Text *out, const char *code, int indent) {
    Text folded = text_new(out->arena);
    fold_code(&folded, arena_strndup(out->arena, code, (size_t)kept_length(code, strlen(code))),
              indent + 2);
    for (const char *line = text_string(&folded); *line; line += strcspn(line, "\n") + 1)
        text_printf(out, "%.*s \\\n", (int)strcspn(line + 2, "\n"), line + 2);
}

/* Whether a block comment is still open after the line. */
static bool ends_in_comment(const char *line, bool begins_in_one) {
    const char *end = begins_in_one ? strstr(line, "*/") : NULL;
    if (begins_in_one && !end)
        return true;
    for (line = end ? end + 2 : line; *line && !starts_with(line, "//");
         line = skip_unbreakable(line))
        if (starts_with(line, "/*") && !strstr(line + 2, "*/"))
            return true;
    return false;
}

Text fold_long_lines(const Text *code) {
    Text out = text_new(code->arena);
    bool is_in_comment = false;
    for (const char *next = text_string(code); *next;) {
        const size_t length = strcspn(next, "\n");
        const char *line = arena_strndup(code->arena, next, length);
        const int indent = (int)strspn(line, " ");
        const bool began_in_comment = is_in_comment;
        is_in_comment = ends_in_comment(line, is_in_comment);
        next += length + (next[length] == '\n');
        if (length <= LINE_WIDTH || line[indent] == '#' || began_in_comment || is_in_comment ||
            indent > LINE_WIDTH - NARROWEST_LINE) {
            text_printf(&out, "%s\n", line);
            continue;
        }
        if (ends_with(line, "\\")) {
            fold_macro_line(&out, line + indent, indent);
            continue;
        }
        const char *comment = line_comment_in(line);
        if (comment)
            fold_comment(&out, comment, indent);
        if (comment != line + indent)
            fold_code(&out,
                      comment ? arena_strndup(code->arena, line + indent,
                                              (size_t)kept_length(
                                                  line + indent, (size_t)(comment - line - indent)))
                              : line + indent,
                      indent);
    }
    return out;
}
