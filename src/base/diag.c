#include "base/diag.h"

#include "base/excerpt.h"
#include "base/map.h"
#include "base/vec.h"

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;

typedef struct {
    Severity severity;
    Place place;
    const char *message;
} Line;

struct Diags {
    Arena *arena;
    FILE *stream;
    bool colour, warnings_are_errors, ignores_warnings;
    bool is_muted; /* the last warning is ignored, and so are its notes */
    size_t error_count;
    const char *story; /* the last error or warning, and its notes so far */
    VEC(Line) held;    /* its lines, while they only repeat an earlier story */
    Map stories;
    bool is_deferred;
    VEC(Line) all; /* if it is */
};

static const struct {
    const char *label, *colour;
} severities[] = {
    [SEVERITY_ERROR] = {"error", "\033[1;31m"},
    [SEVERITY_WARNING] = {"warning", "\033[1;35m"},
    [SEVERITY_NOTE] = {"note", "\033[1;36m"},
};

Diags *diags_new(Arena *arena, FILE *stream, bool colour, bool warnings_are_errors) {
    Diags *diags = ARENA_NEW(arena, Diags);
    *diags = (Diags){.arena = arena,
                     .stream = stream,
                     .colour = colour,
                     .warnings_are_errors = warnings_are_errors,
                     .story = ""};
    return diags;
}

Diags *diags_deferred(Arena *arena) {
    Diags *diags = diags_new(arena, NULL, false, false);
    diags->is_deferred = true;
    return diags;
}

void diags_replay(const Diags *deferred, Diags *to) {
    VEC_EACH (line, deferred->all)
        (line->severity == SEVERITY_ERROR     ? diag_error
         : line->severity == SEVERITY_WARNING ? diag_warning
                                              : diag_note)(to, line->place, "%s", line->message);
}

const char *diags_first_error(const Diags *deferred, Place *place) {
    VEC_EACH (line, deferred->all)
        if (line->severity == SEVERITY_ERROR) {
            *place = line->place;
            return line->message;
        }
    return NULL;
}

void diags_ignore_warnings(Diags *diags) { diags->ignores_warnings = true; }

size_t diags_error_count(const Diags *diags) { return diags->error_count; }

static const char *paint(const Diags *diags, const char *colour, const char *text) {
    return diags->colour ? arena_printf(diags->arena, "%s%s\033[0m", colour, text) : text;
}

static const char *place_label(Arena *arena, Place place) {
    if (!place.file)
        return "gpupp:";
    if (!place.line)
        return arena_printf(arena, "%s:", place.file->path);
    return arena_printf(arena, "%s:%u:%u:", place.file->path, place.line, place.column);
}

static void print_excerpt(const Diags *diags, Place place) {
    Excerpt excerpt = excerpt_at(diags->arena, place.file, place.offset);
    int width = snprintf(NULL, 0, "%5u", place.line);
    fprintf(diags->stream, "%5u | %s\n%*s | %s%s\n", place.line, excerpt.line, width, "",
            excerpt.indent, paint(diags, "\033[1;32m", "^"));
}

static void print_line(const Diags *diags, const Line *line) {
    if (!diags->stream)
        return;
    const Place place = line->place;
    const char *label = arena_printf(diags->arena, "%s:", severities[line->severity].label);
    fprintf(diags->stream, "%s %s %s\n", paint(diags, "\033[1m", place_label(diags->arena, place)),
            paint(diags, severities[line->severity].colour, label), line->message);
    if (place.file && place.file->text && place.line)
        print_excerpt(diags, place);
}

static void report(Diags *diags, Severity severity, Place place, const char *message) {
    if (severity != SEVERITY_NOTE) {
        diags->is_muted = false;
        diags->story = "";
        diags->held.count = 0;
        diags->error_count += severity == SEVERITY_ERROR;
    }
    if (diags->is_deferred)
        VEC_PUSH(diags->arena, diags->all, (Line){severity, place, message});
    if (diags->is_muted)
        return;
    diags->story = arena_printf(diags->arena, "%s%d %s %s\n", diags->story, severity,
                                place_label(diags->arena, place), message);
    VEC_PUSH(diags->arena, diags->held, (Line){severity, place, message});
    if (map_get_string(&diags->stories, diags->story))
        return;
    map_put_string(diags->arena, &diags->stories, diags->story, diags);
    VEC_EACH (line, diags->held)
        print_line(diags, line);
    diags->held.count = 0;
}

void diag_error(Diags *diags, Place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(diags, SEVERITY_ERROR, place, arena_vprintf(diags->arena, format, arguments));
    va_end(arguments);
}

void diag_warning(Diags *diags, Place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(diags->arena, format, arguments);
    va_end(arguments);
    if (diags->ignores_warnings)
        diags->is_muted = true;
    else if (diags->warnings_are_errors)
        report(diags, SEVERITY_ERROR, place, arena_printf(diags->arena, "%s [-Werror]", message));
    else
        report(diags, SEVERITY_WARNING, place, message);
}

void diag_note(Diags *diags, Place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(diags, SEVERITY_NOTE, place, arena_vprintf(diags->arena, format, arguments));
    va_end(arguments);
}
