#include "front/source/host_view.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *host_view_macro(Arena *arena, const Input *input, const char *name) {
    const char *head = arena_printf(arena, "\n#define %s ", name);
    const char *line = strstr(input->host_view, head);
    return line ? arena_strndup(arena, line + strlen(head), strcspn(line + strlen(head), "\n"))
                : NULL;
}

const char *host_view_header(Arena *arena, const Input *input, const char *name) {
    const char *view = input->host_view;
    const char *end = view ? strstr(view, arena_printf(arena, "/%s\" 1", name)) : NULL;
    const char *quote = end ? memrchr(view, '"', (size_t)(end - view)) : NULL;
    if (!quote || quote[1] != '/')
        return NULL;
    return arena_printf(arena, "%.*s/%s", (int)(end - quote - 1), quote + 1, name);
}

bool host_view_is_usable(const Input *input) {
    return input->host_view && strstr(input->host_view, "\n#define __STDC__ ");
}

/* Where the line being read comes from. */
typedef struct {
    File *file; /* NULL unless it is a user's file that libclang has read too */
    bool is_lone;
    unsigned long line;
} Whence;

/* Reads a marker's file name, and moves past it. */
static const char *read_name(Arena *arena, const char **at) {
    char *name = arena_alloc(arena, strcspn(*at, "\n") + 1), *out = name;
    const char *in = *at;
    while (*in && *in != '"' && *in != '\n') {
        if (in[0] == '\\' && isdigit((unsigned char)in[1]) && in[2] && in[3]) {
            *out++ = (char)((in[1] - '0') * 64 + (in[2] - '0') * 8 + (in[3] - '0'));
            in += 4;
        } else {
            in += in[0] == '\\' && in[1];
            *out++ = *in++;
        }
    }
    *at = in;
    return name;
}

bool host_view_marker(Arena *arena, const char *text, HostMarker *marker) {
    if (!starts_with(text, "# ") || !isdigit((unsigned char)text[2]))
        return false;
    char *rest = NULL;
    *marker = (HostMarker){.line = (unsigned)strtoul(text + 2, &rest, 10)};
    if (!starts_with(rest, " \""))
        return true;
    const char *at = rest + 2;
    marker->name = read_name(arena, &at);
    const size_t flags = strcspn(at, "\n");
    marker->enters = memchr(at, '1', flags);
    marker->returns = memchr(at, '2', flags);
    marker->is_system = memchr(at, '3', flags);
    return true;
}

static void follow_marker(Reader *reader, Map *by_name, HostMarker marker, Whence *whence) {
    const char *name = marker.name;
    whence->line = marker.line;
    if (!name)
        return;
    File **known = map_get_string(by_name, name);
    if (!known) {
        known = ARENA_NEW(reader->arena, File *);
        *known = map_get_string(&reader->files_by_path, resolved_path(reader->arena, name));
        map_put_string(reader->arena, by_name, name, (void *)known);
    }
    whence->file = *known && !(*known)->is_system ? *known : NULL;
    whence->is_lone = !*known && name[0] != '<' && !marker.is_system;
}

static HostLine classify(const char *text) {
    if (*text == '\n' || *text == 0)
        return HOST_NOTHING;
    if (!starts_with(text, "#pragma "))
        return HOST_CODE;
    text += strlen("#pragma ");
    return starts_with(text, "gpu_")  ? HOST_DIRECTIVE
           : starts_with(text, "omp") ? HOST_CODE
                                      : HOST_NOTHING;
}

static void note_line(Reader *reader, HostReading *reading, Whence whence, HostLine kind) {
    File *file = whence.file;
    unsigned last = file_place(reader->arena, file, (unsigned)file->source.size).line;
    unsigned char *lines = map_entry(reader->arena, &reading->lines, file, last + 1);
    if (whence.line <= last && lines[whence.line] < kind)
        lines[whence.line] = (unsigned char)kind;
}

HostReading host_view_read(Reader *reader) {
    HostReading reading = {0};
    Map by_name = {0};
    Whence whence = {0};
    for (const char *text = reader->input->host_view; text; text = strchr(text, '\n')) {
        text += *text == '\n';
        text += strspn(text, " \t");
        HostMarker marker;
        if (host_view_marker(reader->arena, text, &marker)) {
            follow_marker(reader, &by_name, marker, &whence);
            continue;
        }
        if (whence.file)
            note_line(reader, &reading, whence, classify(text));
        if (whence.is_lone && starts_with(text, "#define ")) {
            const char *name = text + strlen("#define ");
            VEC_PUSH(reader->arena, reading.lone_macros,
                     arena_strndup(reader->arena, name, strcspn(name, " (\n")));
        }
        whence.line++;
    }
    return reading;
}
