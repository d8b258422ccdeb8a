#include "driver/cc/generate.h"

#include "base/map.h"
#include "driver/cc/scratch.h"
#include "driver/cc/toolchain.h"
#include "driver/files.h"
#include "driver/words.h"

#include <stdlib.h>
#include <string.h>

static Command gpupp_command(const Job *job, const char *folder) {
    const Invocation *run = job->run;
    const CommandArguments *arguments = &run->arguments;
    Arena *arena = run->arena;
    Command command = {0};
    StringVec *words = &command.words;
    ADD_WORDS(arena, words, path_join(arena, run->program_folder, "gpupp"), "--backend",
              backend_name(run->backend), "-o", folder);
    VEC_EACH (word, run->host_compiler)
        ADD_WORDS(arena, words, "--host-cc", *word);
    add_by_name(arena, words, arguments, "--with --report --line-markers");
    VEC_EACH (argument, *arguments) {
        if (argument->role == ARG_UNKNOWN)
            ADD_WORDS(arena, words, "--host-flag", argument->name);
        else if (argument->role & ARGS_PREPROCESS)
            add_words_of(arena, words, &argument->words);
    }
    if (!last_option(arguments, "--keep") &&
        (wants_debug_info(arguments) || last_option(arguments, "-fsanitize=*")))
        ADD_WORDS(arena, words, "--line-markers");
    ADD_WORDS(arena, words, "-x", "c");
    return command;
}

/* One run of gpupp takes all the waiting sources whose outputs have different names. */
static bool take_batch(Job *job, const char *folder, Command *command) {
    Arena *arena = job->run->arena;
    Map stems = {0};
    VEC_EACH (item, job->items) {
        const char *stem = path_stem(arena, item->path);
        if (item->kind == ITEM_ANNOTATED && !item->host_source && !map_get_string(&stems, stem)) {
            map_put_string(arena, &stems, stem, item);
            item->host_source = arena_printf(arena, "%s/%s.host.c", folder, stem);
            item->kernel_source = arena_printf(arena, "%s/%s.kernels.cu", folder, stem);
            ADD_WORDS(arena, &command->words, item->path);
        } else if (item->kind == ITEM_ANNOTATED || item->kind == ITEM_PLAIN) {
            if (file_exists(item->path))
                ADD_WORDS(arena, &command->words, "--with", item->path);
        }
        if (item->path != item->argument->value)
            ADD_WORDS(arena, &command->words, "-iquote", ".");
    }
    return stems.count > 0;
}

/* Beside the output. Sources with one base name get STEM, STEM-2 and so on. */
static const char *kept_name(const Job *job, const Item *item, Map *taken) {
    Arena *arena = job->run->arena;
    const char *first =
        path_join(arena, path_folder(arena, item_output(job, item)), path_stem(arena, item->path));
    const char *name = first;
    for (int number = 2; map_get_string(taken, name); number++)
        name = arena_printf(arena, "%s-%d", first, number);
    map_put_string(arena, taken, name, taken);
    return name;
}

/* Keeps the generated files if asked to, and gives the kernels a file with a harmless name. */
static bool place_outputs(const Job *job, Item *item, Map *kept_names) {
    const Invocation *run = job->run;
    Arena *arena = run->arena;
    Text host = text_new(arena);
    Text kernels = text_new(arena);
    if (!load_file(run->diags, item->host_source, &host) ||
        !load_file(run->diags, item->kernel_source, &kernels))
        return false;

    NewFileVec files = {0};
    const char *shown_path = path_name(item->kernel_source);
    if (last_option(&run->arguments, "--keep")) {
        const char *name = kept_name(job, item, kept_names);
        shown_path = arena_printf(arena, "%s.kernels.cu", name);
        VEC_PUSH(arena, files, (NewFile){shown_path, text_string(&kernels), kernels.size});
        VEC_PUSH(arena, files,
                 (NewFile){arena_printf(arena, "%s.host.c", name), text_string(&host), host.size});
    }
    if (item->must_lie_in_place) {
        item->host_source =
            arena_printf(arena, "%s.%s-%s", path_folder(arena, item->path), path_name(job->scratch),
                         path_name(item_scratch(job, item, ".host.c")));
        if (!remove_with_scratch(arena, run->diags, job->scratch, item->host_source))
            return false;
        VEC_PUSH(arena, files, (NewFile){item->host_source, text_string(&host), host.size});
    }
    Text marked = text_new(arena);
    text_line(&marked, "#line 1 %s", string_literal(arena, shown_path, strlen(shown_path)));
    text_append_bytes(&marked, text_string(&kernels), kernels.size);
    item->kernel_source = item_scratch(job, item, ".cu");
    VEC_PUSH(arena, files, (NewFile){item->kernel_source, text_string(&marked), marked.size});
    return write_files(arena, run->diags, &files);
}

static int run_gpupp(const Invocation *run, const Command *command) {
    enum { LIBRARY_IS_MISSING = 127 }; /* the dynamic loader's status */
    int status = run_command(run->arena, run->diags, command);
    if (status != LIBRARY_IS_MISSING)
        return status;
    diag_error(run->diags, NO_PLACE,
               "gpupp cannot start without the libclang that it was built with; install that "
               "(libclang1-VERSION on Debian), or build gpupp again");
    return EXIT_FAILURE;
}

int generate_sources(Job *job) {
    const Invocation *run = job->run;
    int result = 0;
    for (int batch = 0;; batch++) {
        /* Deep, so that #include "../../x.h" cannot find a stranger's file in /tmp. */
        const char *folder = arena_printf(run->arena, "%s/%d/a/b/c/d/e/f/g", job->scratch, batch);
        Command command = gpupp_command(job, folder);
        if (!take_batch(job, folder, &command))
            break;
        int status = run_gpupp(run, &command);
        result = result ? result : status;
    }
    Map kept_names = {0};
    VEC_EACH (item, job->items)
        if (!result && item->kind == ITEM_ANNOTATED && !place_outputs(job, item, &kept_names))
            result = EXIT_FAILURE;
    return result;
}
