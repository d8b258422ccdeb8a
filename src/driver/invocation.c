#include "driver/invocation.h"

#include "driver/files.h"
#include "driver/words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool wants_colour(const CommandArguments *arguments) {
    const CommandArgument *option =
        last_option(arguments, "-fdiagnostics-color* -fno-diagnostics-color "
                               "-fcolor-diagnostics -fno-color-diagnostics");
    if (option && !ends_with(option->name, "=auto"))
        return !starts_with(option->name, "-fno-") && !ends_with(option->name, "=never");
    const char *terminal = setting("TERM");
    return isatty(STDERR_FILENO) && !setting("NO_COLOR") && terminal &&
           strcmp(terminal, "dumb") != 0;
}

/* GPUPP_CC is a program, or several as in "ccache gcc", and then flags, which are given back. */
static StringVec read_host_variable(Invocation *run) {
    const char *value = setting("GPUPP_CC");
    StringVec words = {0};
    if (value && find_program(run->arena, value))
        ADD_WORDS(run->arena, &words, value);
    else if (value)
        words = split_words(run->arena, value);
    StringVec flags = {0};
    VEC_EACH (word, words)
        ADD_WORDS(run->arena, flags.count || **word == '-' ? &flags : &run->host_compiler, *word);
    if (!run->host_compiler.count)
        ADD_WORDS(run->arena, &run->host_compiler, "cc");
    return flags;
}

static void choose_host_compiler(Invocation *run, Program program) {
    VEC_EACH (argument, run->arguments)
        if (argument->role == ARG_OWN && strcmp(argument->name, "--host-cc") == 0)
            ADD_WORDS(run->arena, &run->host_compiler, argument->value);
    if (run->host_compiler.count)
        return;
    StringVec flags = read_host_variable(run);
    CommandArguments arguments = parse_arguments(run->arena, run->diags, program, &flags);
    VEC_EACH (argument, run->arguments)
        VEC_PUSH(run->arena, arguments, *argument);
    run->arguments = arguments;
}

static void choose_backend(Invocation *run) {
    const char *option = last_value(&run->arguments, "--backend");
    const char *name = option ? option : setting("GPUPP_BACKEND");
    if (!name)
        return;
    run->backend_is_given = true;
    for (run->backend = 0; run->backend < BACKEND_COUNT; run->backend++)
        if (strcmp(name, backend_name(run->backend)) == 0)
            return;
    diag_error(run->diags, NO_PLACE, "%s=%s names no back end; use cuda, emu, hip or sycl",
               option ? "--backend" : "GPUPP_BACKEND", name);
}

static void find_installation(Invocation *run) {
    char *program = realpath("/proc/self/exe", NULL);
    if (!program) {
        diag_error(run->diags, NO_PLACE, "cannot find where gpupp is installed: /proc/self/exe: %s",
                   strerror(errno));
        return;
    }
    run->program_folder = path_folder(run->arena, program);
    free(program);
    const char *bin =
        arena_strndup(run->arena, run->program_folder, strlen(run->program_folder) - 1);
    run->library_folder = path_join(run->arena, path_folder(run->arena, bin), "lib/gpupp");
    run->include_folder = path_join(run->arena, run->library_folder, "include");
}

bool read_invocation(Arena *arena, Program program, int count, char **words, Invocation *run) {
    *run = (Invocation){.arena = arena, .backend = BACKEND_CUDA};
    run->diags = diags_new(arena, stderr, wants_colour(&run->arguments), false);

    StringVec given = {0};
    for (int i = 1; i < count; i++)
        ADD_WORDS(arena, &given, words[i]);
    StringVec expanded = {0};
    if (!expand_response_files(arena, &given, &expanded))
        diag_error(run->diags, NO_PLACE, "an @file names itself");
    run->arguments = parse_arguments(arena, run->diags, program, &expanded);
    choose_host_compiler(run, program);
    choose_backend(run);
    if (last_option(&run->arguments, "--plain") &&
        (run->backend == BACKEND_HIP || run->backend == BACKEND_SYCL))
        diag_error(run->diags, NO_PLACE,
                   "--plain writes CUDA, which the %s back end cannot build; leave it out",
                   backend_name(run->backend));
    find_installation(run);
    if (diags_error_count(run->diags))
        return false;

    const CommandArgument *strictness = last_option(&run->arguments, "-Werror -Wno-error");
    run->diags = diags_new(arena, stderr, wants_colour(&run->arguments),
                           strictness && strcmp(strictness->name, "-Werror") == 0);
    if (last_option(&run->arguments, "-w"))
        diags_ignore_warnings(run->diags);
    return true;
}

bool read_stored_invocation(const Invocation *own, Program program, const StringVec *words,
                            Invocation *run) {
    *run = *own;
    run->diags = diags_new(own->arena, NULL, false, false);
    run->arguments = parse_arguments(own->arena, run->diags, program, words);
    run->host_compiler = (StringVec){0};
    choose_host_compiler(run, program);
    choose_backend(run);
    return !diags_error_count(run->diags);
}

int exit_status(const Invocation *run) {
    return diags_error_count(run->diags) ? EXIT_FAILURE : EXIT_SUCCESS;
}
