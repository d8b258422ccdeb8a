#include "driver/cc/needs.h"

#include "driver/cc/lenders.h"
#include "driver/files.h"
#include "driver/words.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A shared library names the libraries that it needs near its start. */
enum { SHARED_LIBRARY_HEAD = 4 << 20 };

/* A symbol that every object with kernels refers to. */
static const char *const kernel_symbols[BACKEND_COUNT] = {
    [BACKEND_CUDA] = "__cudaRegisterFatBinary",
    [BACKEND_EMU] = "gpupp_emu_",
    [BACKEND_HIP] = "__hipRegisterFatBinary",
    [BACKEND_SYCL] = "__sycl_register_lib",
};

bool mentions_runtime(const char *bytes, size_t size) {
    static const char prefix[] = "gpupp_";
    const char *end = bytes + size;
    for (const char *at = bytes; (at = memmem(at, (size_t)(end - at), prefix, strlen(prefix)));) {
        bool follows_slash = at > bytes && at[-1] == '/';
        while (at < end && (isalnum((unsigned char)*at) || *at == '_'))
            at++;
        if (!follows_slash && (at == end || (*at != '/' && *at != '.')))
            return true;
    }
    return false;
}

static bool contains(const char *bytes, size_t size, const char *text) {
    return memmem(bytes, size, text, strlen(text)) != NULL;
}

static void scan_code(const Invocation *run, Needs *needs, const char *path, const char *bytes,
                      size_t size) {
    bool calls_runtime = mentions_runtime(bytes, size);
    if (calls_runtime)
        check_lender_records(run, path, bytes, size);
    needs->runtime |= calls_runtime;
    needs->tracker |= calls_runtime && contains(bytes, size, "gpupp_allocation_tracker");
    for (Backend backend = 0; backend < BACKEND_COUNT; backend++) {
        if (!contains(bytes, size, kernel_symbols[backend]))
            continue;
        needs->vendor_library = true;
        if (calls_runtime)
            needs->kernels[backend] = path;
    }
}

static void scan_shared_library(Arena *arena, Needs *needs, const char *path, const char *bytes,
                                size_t size) {
    for (Backend backend = 0; backend < BACKEND_COUNT; backend++)
        if (contains(bytes, size < SHARED_LIBRARY_HEAD ? size : SHARED_LIBRARY_HEAD,
                     arena_printf(arena, "libgpupp-%s.so", backend_name(backend))))
            needs->kernels[backend] = path;
}

static void scan_file(const Invocation *run, Needs *needs, const char *path);

/* It holds only its members' paths, each on a line that ends in a slash. */
static void scan_thin_archive(const Invocation *run, Needs *needs, const char *path,
                              const char *bytes, size_t size) {
    Arena *arena = run->arena;
    const char *end = bytes + size;
    for (const char *at = bytes; (at = memmem(at, (size_t)(end - at), ".o/\n", 4)); at++) {
        const char *line = (const char *)memrchr(bytes, '\n', (size_t)(at - bytes)) + 1;
        const char *member = arena_strndup(arena, line, (size_t)(at - line) + strlen(".o"));
        scan_file(run, needs, path_join(arena, path_folder(arena, path), member));
    }
}

static void scan_file(const Invocation *run, Needs *needs, const char *path) {
    static const char thin_magic[] = "!<thin>\n";
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size < 16)
        return;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    size_t size = (size_t)status.st_size;
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return;
    if (ends_with(path, ".a"))
        ADD_WORDS(run->arena, &needs->archives, path);
    if (ends_with(path, ".a") && memcmp(bytes, thin_magic, strlen(thin_magic)) == 0)
        scan_thin_archive(run, needs, path, bytes, size);
    else if (ends_with(path, ".so") || strstr(path_name(path), ".so."))
        scan_shared_library(run->arena, needs, path, bytes, size);
    else
        scan_code(run, needs, path, bytes, size);
    munmap(bytes, size);
}

static void scan_library(const Invocation *run, Needs *needs, const StringVec *folders,
                         const char *name) {
    Arena *arena = run->arena;
    StringVec files = {0};
    if (*name == ':')
        ADD_WORDS(arena, &files, name + 1);
    else
        ADD_WORDS(arena, &files, arena_printf(arena, "lib%s.so", name),
                  arena_printf(arena, "lib%s.a", name));
    VEC_EACH (folder, *folders) {
        bool is_found = false;
        VEC_EACH (file, files) {
            const char *path = path_join(arena, *folder, *file);
            is_found |= file_exists(path);
            scan_file(run, needs, path);
        }
        if (is_found)
            return;
    }
}

static void add_parts(Arena *arena, StringVec *words, const char *list, const char *separator) {
    for (char *rest = list ? arena_strdup(arena, list) : NULL; rest;)
        ADD_WORDS(arena, words, strsep(&rest, separator));
}

/* Gives each of the linker's ways to name a library or a folder the form -lNAME or -LFOLDER. */
static StringVec with_libraries_joined(Arena *arena, const StringVec *words) {
    StringVec joined = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        const char *option = is_one_of(word, "-l --library --library=*")             ? "-l"
                             : is_one_of(word, "-L --library-path --library-path=*") ? "-L"
                                                                                     : NULL;
        if (option && strchr(word, '='))
            word = arena_printf(arena, "%s%s", option, strchr(word, '=') + 1);
        else if (option && i + 1 < words->count)
            word = arena_printf(arena, "%s%s", option, words->items[++i]);
        ADD_WORDS(arena, &joined, word);
    }
    return joined;
}

/* Files, -lNAME and -LFOLDER, also those that go straight to the linker, and some noise. */
StringVec linker_words(const Invocation *run) {
    StringVec words = {0};
    VEC_EACH (argument, run->arguments) {
        if (argument->role == ARG_INPUT) {
            if (!argument->language && !is_one_of(path_suffix(argument->value), ".c .cu"))
                ADD_WORDS(run->arena, &words, argument->value);
        } else if (is_one_of(argument->name, "-l -L")) {
            ADD_WORDS(run->arena, &words,
                      arena_printf(run->arena, "%s%s", argument->name, argument->value));
        } else if (strcmp(argument->name, "-Xlinker") == 0) {
            ADD_WORDS(run->arena, &words, argument->value);
        } else if (starts_with(argument->name, "-Wl,")) {
            add_parts(run->arena, &words, argument->name + strlen("-Wl,"), ",");
        }
    }
    StringVec expanded = {0};
    expand_response_files(run->arena, &words, &expanded);
    return with_libraries_joined(run->arena, &expanded);
}

const char *linker_option(const Invocation *run, const char *choices) {
    const StringVec words = linker_words(run);
    VEC_EACH (word, words)
        if (is_one_of(*word, choices))
            return *word;
    return NULL;
}

const char *redirecting_option(const Invocation *run) {
    return linker_option(run, "--wrap* -wrap* --defsym* -defsym* muldefs -zmuldefs "
                              "--allow-multiple-definition -allow-multiple-definition");
}

void add_link_needs(const Invocation *run, Needs *needs) {
    StringVec words = linker_words(run);
    StringVec folders = {0};
    VEC_EACH (word, words)
        if (starts_with(*word, "-L"))
            ADD_WORDS(run->arena, &folders, *word + 2);
    add_parts(run->arena, &folders, getenv("LIBRARY_PATH"), ":");
    ADD_WORDS(run->arena, &folders, "/usr/local/lib", "/usr/lib");

    const char *output = last_value(&run->arguments, "-o --output");
    VEC_EACH (word, words) {
        needs->hides_archives |= is_one_of(*word, "--exclude-libs* -exclude-libs*");
        needs->takes_whole_archives |= is_one_of(*word, "--whole-archive -whole-archive");
        needs->has_version_script |= is_one_of(*word, "--version-script* -version-script*");
        if (starts_with(*word, "-l"))
            scan_library(run, needs, &folders, *word + 2);
        else if (**word != '-' && !(output && same_file(*word, output))) /* as after -soname */
            scan_file(run, needs, *word);
    }
}

void add_object_needs(const Invocation *run, const char *path, Needs *needs) {
    scan_file(run, needs, path);
}
