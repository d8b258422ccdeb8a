#include "driver/host.h"

#include "directive/openmp.h"
#include "driver/files.h"
#include "driver/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool require_host_compiler(const Invocation *run) {
    const char *name = run->host_compiler.items[0];
    if (find_program(run->arena, name))
        return true;
    diag_error(run->diags, NO_PLACE,
               "cannot find the C compiler '%s'; install one, or name it in GPUPP_CC", name);
    return false;
}

void add_gpupp_flags(const Invocation *run, StringVec *words) {
    ADD_WORDS(run->arena, words, "-D__GPUPP__", "-isystem", run->include_folder);
}

Command host_command(const Invocation *run, const CommandArguments *arguments, int roles) {
    Command command = {0};
    add_words_of(run->arena, &command.words, &run->host_compiler);
    add_gpupp_flags(run, &command.words);
    add_by_role(run->arena, &command.words, arguments, roles);
    return command;
}

/* Warnings are left for the real compilation. */
static Command preprocessor_command(const Invocation *run, const Source *source) {
    Command command = host_command(run, &source->arguments, ARGS_PREPROCESS);
    ADD_WORDS(run->arena, &command.words, "-w", "-x", source->language ? source->language : "c",
              source->path);
    return command;
}

/* Reads the folders that -v lists. libclang brings its own version of the compiler's private
 * headers, so that folder is left out, and the others keep their side of it. */
static StringVec search_flags(Arena *arena, const char *messages) {
    StringVec flags = {0};
    const char *list = strstr(messages, "\n#include <...>");
    if (!list)
        return flags;
    const char *option = "-isystem";
    for (list = strchr(list + 1, '\n'); list && list[1] == ' '; list = strchr(list + 1, '\n')) {
        const char *folder = arena_strndup(arena, list + 2, strcspn(list + 2, "\n"));
        if (file_exists(path_join(arena, folder, "stdarg.h")) || ends_with(folder, "include-fixed"))
            option = "-idirafter";
        else
            ADD_WORDS(arena, &flags, option, folder);
    }
    return flags;
}

/* -v shows each command on a line that starts with a space. */
static StringVec compiler_words(Arena *arena, const char *messages) {
    for (const char *line = messages; (line = strstr(line, "\n ")); line++) {
        const char *text = arena_strndup(arena, line + 1, strcspn(line + 1, "\n"));
        if (strstr(text, " -E "))
            return split_words(arena, text);
    }
    return (StringVec){0};
}

HostView host_view(const Invocation *run, const Source *source, bool is_limited) {
    Command command = preprocessor_command(run, source);
    ADD_WORDS(run->arena, &command.words, "-E", "-dD", "-v");
    if (is_limited) {
        command.most_output_bytes = (size_t)LARGEST_VIEW_MIB << 20;
        command.most_memory_bytes = (size_t)PREPROCESSOR_MEMORY_MIB << 20;
    }
    Text text = text_new(run->arena);
    Text messages = text_new(run->arena);
    int status = capture_command(run->arena, run->diags, &command, &text, &messages);
    HostView view = {.search_flags = search_flags(run->arena, text_string(&messages)),
                     .compiler_words = compiler_words(run->arena, text_string(&messages))};
    if (status == 0) {
        /* A zero byte can stand in a string literal, and must not hide what follows it. */
        for (size_t i = 0; i < text.size; i++)
            if (text.bytes[i] == '\0')
                text.bytes[i] = ' ';
        view.text = text_string(&text);
        return view;
    }
    view.is_too_large = (is_limited && text.size >= command.most_output_bytes) ||
                        strstr(text_string(&messages), "out of memory") ||
                        strstr(text_string(&messages), "memory exhausted");
    if (view.is_too_large)
        return view;
    command.words.count--; /* once more without -v, for messages that are fit to show */
    messages = text_new(run->arena);
    capture_command(run->arena, run->diags, &command, &text, &messages);
    view.messages = text_string(&messages);
    return view;
}

const char *find_directive(const char *preprocessed) {
    static const char pragma[] = "#pragma";
    for (const char *at = preprocessed; (at = strstr(at, pragma));) {
        const char *line = at;
        while (line > preprocessed && (line[-1] == ' ' || line[-1] == '\t'))
            line--;
        at += strlen(pragma);
        if ((line == preprocessed || line[-1] == '\n') &&
            strncasecmp(at + strspn(at, " \t"), "gpu", 3) == 0)
            return line;
    }
    return NULL;
}

bool has_loops_to_launch(const Invocation *run, const char *preprocessed) {
    static const char pragma[] = "#pragma ";
    for (const char *at = preprocessed;
         last_option(&run->arguments, "--openmp-loops") && (at = strstr(at, pragma));) {
        at += strlen(pragma);
        if (openmp_read(arena_strndup(run->arena, at, strcspn(at, "\n"))) & OPENMP_SHARES_LOOP)
            return true;
    }
    return find_directive(preprocessed);
}

bool next_line_marker(Arena *arena, const char **rest, LineMarker *marker) {
    while (**rest) {
        const char *line = *rest, *end = strchrnul(line, '\n');
        *rest = *end ? end + 1 : end;
        if (!starts_with(line, "# ") || !isdigit((unsigned char)line[2]))
            continue;
        const StringVec words =
            split_words(arena, arena_strndup(arena, line, (size_t)(end - line)));
        if (words.count < 3)
            continue;
        *marker = (LineMarker){words.items[2], (unsigned)strtoul(words.items[1], NULL, 10), false};
        for (size_t i = 3; i < words.count; i++)
            marker->is_system |= strcmp(words.items[i], "3") == 0;
        return true;
    }
    return false;
}

bool add_dependency_rules(const Invocation *run, const SourceVec *sources, const StringVec *targets,
                          Text *rules) {
    Arena *arena = run->arena;
    VEC_EACH (source, *sources) {
        Command command = preprocessor_command(run, source);
        ADD_WORDS(arena, &command.words,
                  last_option(&run->arguments, "-MMD -Wp,-MMD,*") ? "-MM" : "-M");
        add_by_name(arena, &command.words, &run->arguments, "-MP -MT -MQ");
        if (!last_option(&run->arguments, "-MT -MQ"))
            VEC_EACH (target, *targets)
                ADD_WORDS(arena, &command.words, "-MQ", *target);
        Text messages = text_new(arena);
        if (capture_command(arena, run->diags, &command, rules, &messages) != 0) {
            fputs(text_string(&messages), stderr);
            diag_error(run->diags, NO_PLACE, "cannot list the headers of '%s'", source->path);
            return false;
        }
    }
    return true;
}
