#include "driver/cc/other_languages.h"

#include "driver/cc/toolchain.h"
#include "driver/files.h"

#include <string.h>

const char *other_language(const CommandArgument *input) {
    static const struct {
        const char *name, *suffixes;
    } languages[] = {
        {"c++", ".cc .cp .cxx .cpp .CPP .c++ .C .cppm .ixx"},
        {"c++-cpp-output", ".ii"},
        {"objective-c", ".m"},
        {"objective-c++", ".mm .M"},
    };
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (input->language ? strcmp(input->language, languages[i].name) == 0
                            : is_one_of(path_suffix(input->value), languages[i].suffixes))
            return languages[i].name;
    return NULL;
}

static Place place_of_line(Arena *arena, const char *path, unsigned line) {
    Text text = text_new(arena);
    read_file(path, &text);
    SourceFile *file = ARENA_NEW(arena, SourceFile);
    *file = (SourceFile){path, text_string(&text), .size = text.size};
    const char *start = file->text;
    for (unsigned passed = 1; passed < line && strchr(start, '\n'); passed++)
        start = strchr(start, '\n') + 1;
    const unsigned blanks = (unsigned)strspn(start, " \t");
    return (Place){file, (unsigned)(start - file->text) + blanks, line, blanks + 1};
}

static Place place_of(Arena *arena, const char *path, const char *text, const char *directive) {
    LineMarker last = {.path = path, .line = 1}, marker;
    for (const char *rest = text; next_line_marker(arena, &rest, &marker) && rest <= directive;) {
        last = marker;
        text = rest;
    }
    for (; text < directive; text++)
        last.line += *text == '\n';
    return place_of_line(arena, last.path, last.line);
}

static void refuse_directives(const Invocation *run, const char *path, const char *preprocessed) {
    for (const char *at = preprocessed; at && (at = find_directive(at)); at = strchr(at, '\n'))
        diag_error(run->diags, place_of(run->arena, path, preprocessed, at),
                   "gpupp translates only C, so this directive would be ignored; move its function "
                   "to a .c file, and declare that extern \"C\" here");
}

void refuse_foreign_directives(const Invocation *run, const char *path, const char *language) {
    Text text = text_new(run->arena);
    if (ends_with(language, "-cpp-output") && read_file(path, &text))
        refuse_directives(run, path, text_string(&text));
    else
        refuse_directives(run, path,
                          host_view(run, &(Source){path, run->arguments, language}, false).text);
}

void refuse_device_directives(const Invocation *run, const char *path) {
    Invocation quiet = *run;
    quiet.diags = diags_new(run->arena, NULL, false, false);
    Command command = {0};
    Text text = text_new(run->arena), ignored = text_new(run->arena);
    if (!ends_with(path, ".kernels.cu") &&
        device_command(&quiet, DEVICE_CODE_HAND_WRITTEN, path, NULL, &command) &&
        capture_command(run->arena, quiet.diags, &command, &text, &ignored) == 0)
        refuse_directives(run, path, text_string(&text));
}
