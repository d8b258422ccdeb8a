#include "driver/sources.h"

#include "base/folder.h"
#include "driver/files.h"
#include "driver/meaning.h"
#include "driver/words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file is read several times, so a pipe will not do. */
static bool check_readable(const Invocation *run, const char *path) {
    struct stat status;
    bool is_readable = stat(path, &status) == 0 && access(path, R_OK) == 0;
    if (is_readable && S_ISREG(status.st_mode))
        return true;
    diag_error(run->diags, NO_PLACE, "cannot read '%s': %s", path,
               is_readable ? "it is not an ordinary file" : strerror(errno));
    return false;
}

/* The entry's words, with its paths as seen from the current folder. */
static StringVec rebased_words(const Invocation *run, const DatabaseEntry *entry) {
    Arena *arena = run->arena;
    CommandArguments arguments = parse_arguments(arena, run->diags, PROGRAM_CC, &entry->arguments);
    StringVec words = {0};
    VEC_EACH (argument, arguments) {
        const char *path = argument->role == ARG_SEARCH && argument->value
                               ? path_join(arena, entry->directory, argument->value)
                               : NULL;
        /* A file to include that is not there is looked for among the headers. */
        if (path && !is_one_of(argument->name, "-D -U") &&
            (!is_one_of(argument->name, "-include -imacros") || file_exists(path)))
            ADD_WORDS(arena, &words, argument->name, path);
        else
            add_words_of(arena, &words, &argument->words);
    }
    return words;
}

/* The flags of the compilation database come first, so that the command line overrides them. */
static bool describe_source(const Invocation *run, const char *path, Source *source) {
    const char *database = last_value(&run->arguments, "-p");
    DatabaseEntry entry = {0};
    if (database && !front_read_database(run->arena, run->diags, database, path, &entry))
        return false;
    StringVec words = rebased_words(run, &entry);
    VEC_EACH (argument, run->arguments) {
        if (argument->role & ARGS_PREPROCESS)
            add_words_of(run->arena, &words, &argument->words);
        else if (argument->role == ARG_OWN && strcmp(argument->name, "--host-flag") == 0)
            ADD_WORDS(run->arena, &words, argument->value);
    }
    *source = (Source){.path = path,
                       .arguments = parse_arguments(run->arena, run->diags, PROGRAM_CC, &words)};
    return true;
}

static const char *find_resource_folder(const Invocation *run) {
    const char *folder = getenv("GPUPP_CLANG_RESOURCE_DIR");
    if (!folder || !*folder)
        folder = GPUPP_CLANG_RESOURCE_DIR;
    if (!file_exists(path_join(run->arena, folder, "include/stddef.h")))
        diag_error(run->diags, NO_PLACE,
                   "libclang's own headers are not in '%s'; install them (libclang-common-*-dev on "
                   "Debian), or set GPUPP_CLANG_RESOURCE_DIR to what 'clang -print-resource-dir' "
                   "prints",
                   folder);
    return folder;
}

static StringVec parser_flags(const Invocation *run, const Source *source, const HostView *view) {
    StringVec flags = {0};
    ADD_WORDS(run->arena, &flags, "-resource-dir", find_resource_folder(run));
    add_gpupp_flags(run, &flags);
    add_by_role(run->arena, &flags, &source->arguments, ARG_SEARCH | ARG_DIALECT);
    /* Naming a folder again would make a system folder of it, and move it down the list. */
    for (size_t i = 0; i < view->search_flags.count; i += 2) {
        const char *folder = view->search_flags.items[i + 1];
        bool is_named = false;
        VEC_EACH (argument, source->arguments)
            is_named |= argument->role == ARG_SEARCH && argument->value &&
                        is_one_of(argument->name, "-I -isystem -idirafter") &&
                        same_file(folder, argument->value);
        if (!is_named)
            ADD_WORDS(run->arena, &flags, view->search_flags.items[i], folder);
    }
    return flags;
}

static void add_source(const Invocation *run, Sources *all, const char *path, bool is_translated,
                       const char *folder) {
    Source source;
    if (!check_readable(run, path) || !describe_source(run, path, &source))
        return;
    VEC_EACH (other, all->sources)
        if (!folder && same_file(other->path, path))
            return;
    if (is_translated && !front_check_macros(run->arena, run->diags, path, NULL))
        return;
    HostView view = host_view(run, &source, true);
    add_hidden_flags(run, &view, &source.arguments);
    if (is_translated && view.text && !front_check_macros(run->arena, run->diags, path, view.text))
        return;
    if (view.is_too_large && !is_translated)
        return;
    if (view.is_too_large)
        diag_error(run->diags, NO_PLACE,
                   "'%s' is larger than the limit of %d MiB once its macros and headers are "
                   "expanded; move its annotated loops to a smaller file",
                   path, LARGEST_VIEW_MIB);
    if (is_translated && !view.text && !all->host_messages)
        all->host_messages = view.messages;
    if (is_translated && (!view.text || has_loops_to_launch(run, view.text) || folder))
        refuse_flags(run, &source);
    if (folder && diags_error_count(run->diags) > 0)
        return;
    VEC_PUSH(run->arena, all->output_folders, last_value(&run->arguments, "-o --output"));
    VEC_PUSH(run->arena, all->sources, source);
    VEC_PUSH(run->arena, all->inputs,
             (Input){.path = source.path,
                     .flags = parser_flags(run, &source, &view),
                     .is_translated = is_translated,
                     .host_view = view.text,
                     .dialect = dialect_of(&source.arguments),
                     .folder = folder,
                     .is_linked = folder,
                     .launches_openmp_loops = last_option(&run->arguments, "--openmp-loops"),
                     .is_searched = last_option(&run->arguments, "--suggest"),
                     .is_optional = last_option(&run->arguments, "--for-cc") && view.text &&
                                    !find_directive(view.text)});
}

static void add_sources(const Invocation *run, Sources *all, const char *folder) {
    VEC_EACH (argument, run->arguments)
        if (argument->role == ARG_INPUT)
            add_source(run, all, argument->value, true, folder);
    const char *database = last_value(&run->arguments, "-p");
    const StringVec listed = database && all->inputs.count == 0 && !diags_error_count(run->diags)
                                 ? front_list_database(run->arena, run->diags, database)
                                 : (StringVec){0};
    VEC_EACH (path, listed)
        add_source(run, all, *path, true, folder);
    VEC_EACH (argument, run->arguments)
        if (argument->role == ARG_OWN && strcmp(argument->name, "--with") == 0)
            add_source(run, all, argument->value, false, folder);
}

/* One that cannot be read is left out, which gpupp-cc notices if it matters. */
static void add_member(const Invocation *run, Sources *all, const char *line) {
    StringVec words = split_words(run->arena, line);
    if (words.count == 0)
        return;
    const char *folder = words.items[0];
    Invocation member;
    const int before = enter_folder(folder);
    if (read_stored_invocation(run, PROGRAM_GPUPP,
                               &(StringVec){words.items + 1, words.count - 1, 0}, &member))
        add_sources(&member, all, folder);
    leave_folder(before);
}

Sources gather_sources(const Invocation *run) {
    Sources all = {0};
    const char *list = last_value(&run->arguments, "--members");
    Text text = text_new(run->arena);
    if (!list)
        add_sources(run, &all, NULL);
    else if (load_file(run->diags, list, &text))
        for (const char *line = text_string(&text); line < text.bytes + text.size;
             line += strlen(line) + 1)
            add_member(run, &all, line);
    return all;
}
