#include "driver/cc/exports.h"

#include "driver/files.h"
#include "driver/words.h"

static bool run_words(const Invocation *run, const char *const *words) {
    Command command = {0};
    add_word_list(run->arena, &command.words, words);
    return run_command(run->arena, run->diags, &command) == 0;
}

/* A version script passes over a symbol that names its own version, and NAME@@ names the base. */
static bool name_versions(const Invocation *run, const char *object) {
    Arena *arena = run->arena;
    if (!run_words(run, (const char *[]){"objcopy", "--localize-hidden", object, NULL}))
        return false;
    const StringVec names =
        ask_program(arena, (const char *[]){"nm", "--extern-only", "--defined-only",
                                            "--format=just-symbols", object, NULL});
    Command rename = {0};
    ADD_WORDS(arena, &rename.words, "objcopy", object);
    VEC_EACH (name, names)
        ADD_WORDS(arena, &rename.words,
                  arena_printf(arena, "--redefine-sym=%s=%s@@", *name, *name));
    return run_command(arena, run->diags, &rename) == 0;
}

/* For a shared library, only GNU's linkers take such names. */
static bool takes_base_version(const CommandArguments *arguments) {
    const CommandArgument *linker = last_option(arguments, "-fuse-ld=* --ld-path=*");
    return !linker || ends_with(linker->name, "bfd") || ends_with(linker->name, "gold") ||
           !last_option(arguments, "-shared");
}

static const char *exported_form(const Job *job, const char *archive, bool needs_versions) {
    const Invocation *run = job->run;
    if ((!job->needs.hides_archives && !needs_versions) ||
        last_option(&run->arguments, "-static -static-pie"))
        return archive;
    const char *object =
        arena_printf(run->arena, "%s/%s.o", job->scratch, path_stem(run->arena, archive));
    const bool is_made = run_words(run, (const char *[]){"ld", "-r", "--whole-archive", archive,
                                                         "-o", object, NULL}) &&
                         (!needs_versions || name_versions(run, object));
    return is_made ? object : NULL;
}

const char *exported_runtime(const Job *job, const char *archive) {
    return exported_form(job, archive, false);
}

const char *exported_tracker(const Job *job, const char *archive) {
    if (!job->needs.tracker)
        return archive;
    return exported_form(job, archive,
                         job->needs.has_version_script && takes_base_version(&job->run->arguments));
}
