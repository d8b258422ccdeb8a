#include "driver/cc/link.h"

#include "driver/cc/exports.h"
#include "driver/cc/toolchain.h"
#include "driver/files.h"
#include "driver/words.h"

#include <stdlib.h>
#include <string.h>

/* That of the kernels among the inputs, so that a link needs no --backend. */
static bool choose_backend(const Invocation *run, const Needs *needs, Backend *chosen) {
    *chosen = run->backend;
    const char *witness = NULL;
    for (Backend backend = 0; backend < BACKEND_COUNT; backend++) {
        const char *input = needs->kernels[backend];
        if (!input)
            continue;
        if (witness || (run->backend_is_given && backend != run->backend)) {
            diag_error(run->diags, NO_PLACE,
                       "'%s' was compiled for the %s back end, but %s is for %s; a program has one "
                       "back end, so rebuild it all with the same one (after 'make clean')",
                       input, backend_name(backend),
                       witness ? arena_printf(run->arena, "'%s'", witness) : "this link",
                       backend_name(*chosen));
            return false;
        }
        *chosen = backend;
        witness = input;
    }
    return true;
}

static const char *library_file(const Invocation *run, Backend backend, const char *ending) {
    return arena_printf(run->arena, "%s/libgpupp-%s%s", run->library_folder, backend_name(backend),
                        ending);
}

static void add_if_present(Arena *arena, StringVec *words, const char *path) {
    if (file_exists(path))
        ADD_WORDS(arena, words, path);
}

/* An executable carries the runtime and exports it. A shared library refers to the shared one,
 * which an executable's copy overrides. Either way a process uses only one. */
static bool add_runtime(const Job *job, Backend backend, StringVec *words) {
    const Invocation *run = job->run;
    Arena *arena = run->arena;
    bool is_shared = last_option(&run->arguments, "-shared");
    const char *runtime = is_shared ? library_file(run, backend, ".so")
                                    : exported_runtime(job, library_file(run, backend, ".a"));
    const char *tracker =
        exported_tracker(job, path_join(arena, run->library_folder, "libgpupp-tracker.a"));
    if (!runtime || !tracker)
        return false;
    add_if_present(arena, words, library_file(run, backend, "-library.a"));
    ADD_WORDS(arena, words, runtime);
    if (is_shared)
        ADD_WORDS(arena, words, "-Xlinker", "-rpath", "-Xlinker", run->library_folder);
    else if (!last_option(&run->arguments, "-static -static-pie"))
        ADD_WORDS(arena, words, "-Xlinker",
                  arena_printf(arena, "--dynamic-list=%s/exports.list", run->library_folder));
    /* After libc, so that a call of malloc alone does not bring the tracker in. */
    ADD_WORDS(arena, words, "-lc");
    add_if_present(arena, words, tracker);
    return true;
}

/* The runtime reads CUDA's structs, and those change between major releases. */
static bool check_toolkit(const Invocation *run) {
    const char *nvcc = find_device_compiler(run, BACKEND_CUDA);
    Text built_with = text_new(run->arena);
    if (!nvcc || !read_file(library_file(run, BACKEND_CUDA, ".release"), &built_with))
        return true;
    const long own = strtol(text_string(&built_with), NULL, 10);
    const StringVec words = ask_program(run->arena, (const char *[]){nvcc, "--version", NULL});
    for (size_t i = 1; i < words.count; i++) {
        const long found = strtol(words.items[i], NULL, 10);
        if (strcmp(words.items[i - 1], "release") != 0 || found == own)
            continue;
        diag_error(run->diags, NO_PLACE,
                   "this gpupp was built with CUDA %ld, but '%s' is CUDA %ld; name the nvcc of "
                   "CUDA %ld in GPUPP_NVCC, or build gpupp again with this one",
                   own, nvcc, found, own);
        return false;
    }
    return true;
}

static bool check_vendor(const Invocation *run, Backend backend) {
    const CommandArgument *is_static = last_option(&run->arguments, "-static -static-pie");
    if (is_static && backend != BACKEND_EMU) {
        diag_error(run->diags, NO_PLACE,
                   "a program linked with %s cannot load a GPU's driver; leave that out, and put "
                   "your own libraries between -Wl,-Bstatic and -Wl,-Bdynamic",
                   is_static->name);
        return false;
    }
    return backend != BACKEND_CUDA || check_toolkit(run);
}

/* Those beside the device compiler in use come before those that gpupp was built with. */
static void add_vendor_libraries(const Invocation *run, Backend backend, StringVec *words) {
    Arena *arena = run->arena;
    const char *compiler = find_device_compiler(run, backend);
    char *real = compiler && backend != BACKEND_EMU ? realpath(compiler, NULL) : NULL;
    if (real && !starts_with(real, "/usr/bin/"))
        ADD_WORDS(arena, words, arena_printf(arena, "-L%s../lib64", path_folder(arena, real)),
                  arena_printf(arena, "-L%s../lib", path_folder(arena, real)));
    free(real);
    Text recorded = text_new(arena);
    read_file(library_file(run, backend, ".libs"), &recorded);
    StringVec flags = split_words(arena, text_string(&recorded));
    add_words_of(arena, words, &flags);
}

int link_with_runtime(const Job *job, Command *command) {
    const Invocation *run = job->run;
    const Needs *needs = &job->needs;
    Arena *arena = run->arena;
    if (!(needs->runtime || needs->vendor_library) || last_option(&run->arguments, "-r"))
        return run_command(arena, run->diags, command);
    Backend backend = run->backend;
    if (!choose_backend(run, needs, &backend))
        return EXIT_FAILURE;

    if (!file_exists(library_file(run, backend, ".a"))) {
        /* Without kernels, the names that were seen may not be gpupp's at all. */
        if (!needs->kernels[backend] && run_command(arena, run->diags, command) == 0)
            return EXIT_SUCCESS;
        diag_error(run->diags, NO_PLACE,
                   "this gpupp has no runtime for the %s back end ('%s'); build gpupp again with "
                   "that back end's compiler on PATH, or use --backend=emu",
                   backend_name(backend), library_file(run, backend, ".a"));
        return EXIT_FAILURE;
    }
    ADD_WORDS(arena, &command->words, "-x", "none", "-Wl,--push-state,--as-needed");
    if (needs->runtime && !((!needs->kernels[backend] || check_vendor(run, backend)) &&
                            add_runtime(job, backend, &command->words)))
        return EXIT_FAILURE;
    add_vendor_libraries(run, backend, &command->words);
    ADD_WORDS(arena, &command->words, "-Wl,--pop-state");
    return run_command(arena, run->diags, command);
}
