#include "driver/patch.h"

#include <string.h>

enum { CONTEXT = 3 };

typedef struct {
    const char *text;
    size_t size; /* with its ending */
    bool is_marked;
} Line;

static void write_line(Text *out, const Line *line) {
    if (line->is_marked) /* with the file's own ending */
        text_printf(out, "+#pragma gpu_launch%s\n",
                    line[-1].size > 1 && line->text[-2] == '\r' ? "\r" : "");
    text_append(out, " ");
    text_append_bytes(out, line->text, line->size);
    if (line->text[line->size - 1] != '\n')
        text_append(out, "\n\\ No newline at end of file\n");
}

void write_patch(Text *out, const SourceFile *file, PlaceVec loops) {
    VEC(Line) lines = {0};
    for (const char *at = file->text; *at; at += lines.items[lines.count - 1].size) {
        const size_t length = strcspn(at, "\n");
        Line line = {at, length + (at[length] != 0), false};
        VEC_EACH (loop, loops)
            line.is_marked |=
                file->text + loop->offset >= at && file->text + loop->offset < at + line.size;
        VEC_PUSH(out->arena, lines, line);
    }
    if (loops.count > 0) /* the tab ends a name that holds spaces */
        text_printf(out, "--- %s\t\n+++ %s\t\n", file->path, file->path);

    for (size_t next = 0, added = 0; next < lines.count; next++) {
        if (!lines.items[next].is_marked)
            continue;
        const size_t first = next > CONTEXT ? next - CONTEXT : 0;
        size_t last = next, marks = 0;
        for (; next < lines.count && next <= last + 2 * (size_t)CONTEXT; next++) {
            last = lines.items[next].is_marked ? next : last;
            marks += lines.items[next].is_marked;
        }
        const size_t end = last + CONTEXT < lines.count ? last + CONTEXT : lines.count;
        text_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", first + 1, end - first, first + 1 + added,
                    end - first + marks);
        for (size_t i = first; i < end; i++)
            write_line(out, &lines.items[i]);
        added += marks;
        next = last;
    }
}
