#include "driver/cc/generate.h"

#include "base/map.h"
#include "driver/cc/lenders.h"
#include "driver/cc/scratch.h"
#include "driver/cc/toolchain.h"
#include "driver/files.h"
#include "driver/words.h"

#include <stdlib.h>
#include <string.h>

Command gpupp_command(const Job *job, const char *folder) {
    const Invocation *run = job->run;
    const CommandArguments *arguments = &run->arguments;
    Arena *arena = run->arena;
    Command command = {0};
    StringVec *words = &command.words;
    ADD_WORDS(arena, words, path_join(arena, run->program_folder, "gpupp"), "--backend",
              backend_name(run->backend), "--for-cc", "-o", folder);
    VEC_EACH (word, run->host_compiler)
        ADD_WORDS(arena, words, "--host-cc", *word);
    add_by_name(arena, words, arguments, "--with --report --line-markers --openmp-loops --plain");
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
const char *batch_folder(const Job *job, int batch) {
    return arena_printf(job->run->arena, "%s/%d/a/b/c/d/e/f/g", job->scratch, batch);
}

/* One run of gpupp takes all the waiting sources whose outputs have different names. Where the
 * linker may redirect calls, it takes one alone. */
static bool take_batch(Job *job, const char *folder, Command *command) {
    Arena *arena = job->run->arena;
    Map stems = {0};
    const bool may_lend = job->stage != STAGE_LINK || !redirecting_option(job->run);
    bool may_await_link =
        job->stage >= STAGE_OBJECT && !last_option(&job->run->arguments, "--separate");
    VEC_EACH (item, job->items) {
        const char *stem = path_stem(arena, item->path);
        if (item->kind == ITEM_ANNOTATED && !item->host_source && !map_get_string(&stems, stem) &&
            (may_lend || stems.count == 0)) {
            map_put_string(arena, &stems, stem, item);
            item->host_source = arena_printf(arena, "%s/%s", folder, stem);
            may_await_link &= item->source_hash != 0;
            ADD_WORDS(arena, &command->words, item->path);
        } else if (may_lend && item_is_c(item) && file_exists(item->path)) {
            ADD_WORDS(arena, &command->words, "--with", item->path);
        }
        if (item->path != item->argument->value)
            ADD_WORDS(arena, &command->words, "-iquote", ".");
    }
    if (may_await_link)
        ADD_WORDS(arena, &command->words, "--may-await-link");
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
    item->host_hash = hash_bytes(0, text_string(&host), host.size);
    const size_t generated_size = host.size;
    if (job->stage == STAGE_OBJECT)
        add_lender_records(job, item, &host);
    if (item->must_lie_in_place) {
        item->host_source =
            arena_printf(arena, "%s.%s-%s", path_folder(arena, item->path),
                         path_name(job->outer_scratch ? job->outer_scratch : job->scratch),
                         path_name(item_scratch(job, item, ".host.c")));
        if (!remove_with_scratch(arena, run->diags,
                                 job->outer_scratch ? job->outer_scratch : job->scratch,
                                 path_join(arena, job->folder, item->host_source)))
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
    item->kernel_hash = hash_bytes(0, text_string(&kernels), kernels.size);
    Text marked = text_new(arena);
    text_line(&marked, "#line 1 %s", string_literal(arena, shown_path, strlen(shown_path)));
    text_append_bytes(&marked, text_string(&kernels), kernels.size);
    item->kernel_source = item_scratch(job, item, ".cu");
    VEC_PUSH(arena, files, (NewFile){item->kernel_source, text_string(&marked), marked.size});
    return write_files(arena, run->diags, &files);
}

static Tally read_tally(Arena *arena, const char *stem) {
    Text text = text_new(arena);
    read_file(arena_printf(arena, "%s.tally", stem), &text);
    const StringVec words = split_words(arena, text_string(&text));
    return words.count < 3 ? (Tally){0}
                           : (Tally){strtoul(words.items[0], NULL, 10),
                                     strtoul(words.items[1], NULL, 10), *words.items[2] == '1'};
}

static const char *if_present(Arena *arena, const char *stem, const char *suffix) {
    const char *path = arena_printf(arena, "%s%s", stem, suffix);
    return file_exists(path) ? path : NULL;
}

bool take_outputs(Job *job, Item *item, const char *stem, Map *kept_names) {
    Arena *arena = job->run->arena;
    item->tally = read_tally(arena, stem);
    item->host_source = if_present(arena, stem, ".host.c");
    item->kernel_source = if_present(arena, stem, ".kernels.cu");
    item->kind = item->kernel_source ? ITEM_ANNOTATED
                 : item->host_source ? ITEM_GUARDED
                                     : ITEM_PLAIN;
    job->needs.runtime |= item_is_ours(item);
    if (item->kernel_source)
        job->needs.kernels[job->run->backend] = item->argument->value;
    const char *kept =
        last_option(&job->run->arguments, "--keep") ? kept_name(job, item, kept_names) : NULL;
    return (!item->host_source || place_host_file(job, item, kept)) &&
           (!item->kernel_source || place_kernels(job, item, kept));
}

int run_gpupp(const Invocation *run, const Command *command) {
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

    Map kept_names = {0};
    VEC_EACH (item, job->items)
        if (item->host_source && !take_outputs(job, item, item->host_source, &kept_names))
            return EXIT_FAILURE;
    return exit_status(run);
}
