#include "driver/cc/generate.h"

#include "base/map.h"
#include "driver/cc/lenders.h"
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

/* Deep, so that #include "../../x.h" cannot find a stranger's file in /tmp. */
static const char *batch_folder(const Job *job, int batch) {
    return arena_printf(job->run->arena, "%s/%d/a/b/c/d/e/f/g", job->scratch, batch);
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
        } else if (item_is_c(item) && file_exists(item->path)) {
            ADD_WORDS(arena, &command->words, "--with", item->path);
        }
        if (item->path != item->argument->value)
            ADD_WORDS(arena, &command->words, "-iquote", ".");
    }
    return stems.count > 0;
}

static bool sees_launches(const Job *job) {
    VEC_EACH (item, job->items)
        if (item->kind == ITEM_ANNOTATED)
            return true;
    return last_option(&job->run->arguments, "--with");
}

/* Data stays on the device between a plain file's calls only if that file has guards too. They are
 * for speed alone, so whatever goes wrong leaves the file as it is. */
static void guard_plain_callers(Job *job) {
    const Invocation *run = job->run;
    Arena *arena = run->arena;
    const char *folder = batch_folder(job, 0);
    Command command = gpupp_command(job, folder);
    ADD_WORDS(arena, &command.words, "--guards-only");
    Map by_stem = {0};
    VEC_EACH (item, job->items) {
        if (!item_is_c(item) || !file_exists(item->path))
            continue;
        const char *stem = path_stem(arena, item->path);
        if (item->kind == ITEM_PLAIN && item->path == item->argument->value &&
            !map_get_string(&by_stem, stem))
            map_put_string(arena, &by_stem, stem, item);
        else
            ADD_WORDS(arena, &command.words, "--with");
        ADD_WORDS(arena, &command.words, item->path);
    }
    if (by_stem.count == 0 || !make_folder(arena, run->diags, folder))
        return;
    Diags *unheard = diags_new(arena, NULL, false, false);
    Text ignored = text_new(arena);
    capture_command(arena, unheard, &command, &ignored, &ignored);
    VEC_EACH (item, job->items) {
        const char *stem = path_stem(arena, item->path);
        const char *host_source = arena_printf(arena, "%s/%s.host.c", folder, stem);
        if (map_get_string(&by_stem, stem) == item && file_exists(host_source) &&
            check_output(job, item)) {
            item->kind = ITEM_GUARDED;
            item->host_source = host_source;
            job->needs.runtime = true;
        }
    }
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

/* `kept` is the name to keep a copy under, or NULL. */
static bool place_host_file(Job *job, Item *item, const char *kept) {
    const Invocation *run = job->run;
    Arena *arena = run->arena;
    Text host = text_new(arena);
    if (!load_file(run->diags, item->host_source, &host))
        return false;
    NewFileVec files = {0};
    if (kept)
        VEC_PUSH(arena, files,
                 (NewFile){arena_printf(arena, "%s.host.c", kept), text_string(&host), host.size});
    const size_t generated_size = host.size;
    if (job->stage == STAGE_OBJECT)
        add_lender_records(job, item, &host);
    if (item->must_lie_in_place) {
        item->host_source =
            arena_printf(arena, "%s.%s-%s", path_folder(arena, item->path), path_name(job->scratch),
                         path_name(item_scratch(job, item, ".host.c")));
        if (!remove_with_scratch(arena, run->diags, job->scratch, item->host_source))
            return false;
    }
    if (item->must_lie_in_place || host.size > generated_size)
        VEC_PUSH(arena, files, (NewFile){item->host_source, text_string(&host), host.size});
    return write_files(arena, run->diags, &files);
}

/* The device compiler gets a copy with a harmless name. */
static bool place_kernels(const Job *job, Item *item, const char *kept) {
    const Invocation *run = job->run;
    Arena *arena = run->arena;
    Text kernels = text_new(arena);
    if (!load_file(run->diags, item->kernel_source, &kernels))
        return false;
    NewFileVec files = {0};
    const char *shown_path =
        kept ? arena_printf(arena, "%s.kernels.cu", kept) : path_name(item->kernel_source);
    if (kept)
        VEC_PUSH(arena, files, (NewFile){shown_path, text_string(&kernels), kernels.size});
    Text marked = text_new(arena);
    text_line(&marked, "#line 1 %s", string_literal(arena, shown_path, strlen(shown_path)));
    text_append_bytes(&marked, text_string(&kernels), kernels.size);
    item->kernel_source = item_scratch(job, item, ".cu");
    VEC_PUSH(arena, files, (NewFile){item->kernel_source, text_string(&marked), marked.size});
    return write_files(arena, run->diags, &files);
}

static bool place_outputs(Job *job, Item *item, Map *kept_names) {
    const char *kept =
        last_option(&job->run->arguments, "--keep") ? kept_name(job, item, kept_names) : NULL;
    return place_host_file(job, item, kept) &&
           (!item->kernel_source || place_kernels(job, item, kept));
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
    for (int batch = 1;; batch++) {
        const char *folder = batch_folder(job, batch);
        Command command = gpupp_command(job, folder);
        if (!take_batch(job, folder, &command))
            break;
        int status = run_gpupp(run, &command);
        result = result ? result : status;
    }
    if (result)
        return result;
    if (job->stage >= STAGE_OBJECT && sees_launches(job))
        guard_plain_callers(job);
    Map kept_names = {0};
    VEC_EACH (item, job->items)
        if (item->host_source && !place_outputs(job, item, &kept_names))
            return EXIT_FAILURE;
    return exit_status(run);
}
