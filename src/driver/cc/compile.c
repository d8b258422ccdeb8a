#include "driver/cc/compile.h"

#include "driver/cc/lenders.h"
#include "driver/cc/recipe.h"
#include "driver/cc/scratch.h"
#include "driver/cc/toolchain.h"
#include "driver/files.h"
#include "driver/words.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *host_object_path(const Job *job, const Item *item) {
    Arena *arena = job->run->arena;
    const char *output = item_output(job, item);
    if (job->stage == STAGE_ASSEMBLY)
        return output;
    const char *scratch = item_scratch(job, item, ".host.o");
    if (!has_side_files(&job->run->arguments))
        return scratch;
    if (job->stage != STAGE_LINK)
        return output;
    const char *beside = arena_printf(arena, "%s-%s", output, path_name(scratch));
    return remove_with_scratch(arena, job->run->diags, job->scratch, beside) ? beside : scratch;
}

/* The generated file stands in for the user's, so it is compiled as if it lay in its place. */
static Command host_compilation(const Job *job, const Item *item) {
    const Invocation *run = job->run;
    Arena *arena = run->arena;
    const char *folder = item->path == item->argument->value ? path_folder(arena, item->path) : "";
    Command command = host_command(run, &run->arguments, 0);
    StringVec *words = &command.words;
    if (!item->must_lie_in_place)
        ADD_WORDS(arena, words, "-iquote", *folder ? folder : ".");
    if (item->kernel_source && !allows_fusing(&run->arguments))
        ADD_WORDS(arena, words, "-ffp-contract=off");
    add_by_role(arena, words, &run->arguments, ARGS_PREPROCESS | ARG_LISTING | ARG_STAGE);
    if (!strchr(item->host_source, '=') && !strchr(item->path, '='))
        ADD_WORDS(arena, words,
                  arena_printf(arena, "-ffile-prefix-map=%s=%s", item->host_source, item->path));
    /* Code for link-time optimisation would not survive being merged with the kernels. */
    if (job->stage == STAGE_OBJECT && item->kernel_source && last_option(&run->arguments, "-flto*"))
        ADD_WORDS(arena, words, "-fno-lto");
    if (job->stage == STAGE_LINK)
        ADD_WORDS(arena, words, "-c");
    ADD_WORDS(arena, words, "-Wno-unknown-pragmas", item->host_source);
    if (job->stage != STAGE_CHECK)
        ADD_WORDS(arena, words, "-o", item->host_object);
    return command;
}

/* Where a C compiler would write the item's dependencies, or NULL if they are not wanted. */
static const char *dependency_path(const Job *job, const Item *item) {
    const CommandArguments *arguments = &job->run->arguments;
    const CommandArgument *wrapped = last_option(arguments, "-Wp,-MD,* -Wp,-MMD,*");
    if (wrapped)
        return strchr(wrapped->name + strlen("-Wp,"), ',') + 1;
    if (!last_option(arguments, "-MD -MMD"))
        return NULL;
    if (last_option(arguments, "-MF"))
        return last_value(arguments, "-MF");
    Arena *arena = job->run->arena;
    const char *output = item_output(job, item);
    return arena_printf(arena, "%s%s.d", path_folder(arena, output), path_stem(arena, output));
}

static bool is_generated(const Item *item) {
    return item->kind == ITEM_ANNOTATED || ends_with(item->path, ".kernels.cu");
}

static bool add_device_compilation(const Job *job, Item *item, CommandVec *commands) {
    const Invocation *run = job->run;
    item->kernel_object = item_scratch(job, item, ".kernels.o");
    Command command = {0};
    Invocation for_item = *run;
    for_item.arguments = item->arguments;
    if (!device_command(&for_item,
                        is_generated(item) ? DEVICE_CODE_GENERATED : DEVICE_CODE_HAND_WRITTEN,
                        item->kernel_source, item->kernel_object, &command))
        return false;
    if (item->kind == ITEM_DEVICE && dependency_path(job, item)) {
        const char *target = last_value(&run->arguments, "-MT -MQ");
        ADD_WORDS(run->arena, &command.words, last_option(&run->arguments, "-MD") ? "-MD" : "-MMD",
                  "-MF", dependency_path(job, item), "-MT",
                  target ? target : item_output(job, item));
        add_by_name(run->arena, &command.words, &run->arguments, "-MP");
    }
    VEC_PUSH(run->arena, *commands, command);
    return true;
}

static bool write_dependencies(const Job *job, const Item *item) {
    const Invocation *run = job->run;
    const char *path = dependency_path(job, item);
    if (!path || !item->host_source)
        return true;
    SourceVec sources = {0};
    if (!starts_with(item->path, job->scratch))
        VEC_PUSH(run->arena, sources, (Source){.path = item->path, .arguments = run->arguments});
    const SourceVec lenders = lenders_of(job, item);
    VEC_EACH (lender, lenders)
        VEC_PUSH(run->arena, sources, *lender);
    StringVec targets = {0};
    ADD_WORDS(run->arena, &targets, item_output(job, item));
    Text rules = text_new(run->arena);
    return add_dependency_rules(run, &sources, &targets, &rules) &&
           write_file(run->arena, run->diags,
                      (NewFile){strcmp(path, "-") == 0 ? "/dev/stdout" : path, text_string(&rules),
                                rules.size});
}

/* The vendor's constructor registers the kernels, and must run before any of the user's that
 * launches. CUDA's library starts itself at priority 150. */
bool register_kernels_early(const Invocation *run, const Item *item) {
    if (!item->kernel_object || (run->backend != BACKEND_CUDA && run->backend != BACKEND_HIP) ||
        !is_generated(item))
        return true;
    Command command = {0};
    ADD_WORDS(run->arena, &command.words, "objcopy", "--rename-section",
              ".init_array=.init_array.00151", item->kernel_object);
    return run_command(run->arena, run->diags, &command) == 0;
}

/* -c gives one object per source, so the host code and the kernels are merged. */
static bool write_object(const Job *job, const Item *item) {
    const Invocation *run = job->run;
    const char *object = item->kernel_object ? item->kernel_object : item->host_object;
    if (item->host_object && item->kernel_object) {
        object = item_scratch(job, item, ".o");
        Command merge = {0};
        ADD_WORDS(run->arena, &merge.words, "ld", "-r", item->host_object, item->kernel_object,
                  "-o", object);
        if (run_command(run->arena, run->diags, &merge) != 0)
            return false;
    }
    Text bytes = text_new(run->arena);
    return load_file(run->diags, object, &bytes) && append_recipe(job, item, &bytes) &&
           write_file(run->arena, run->diags,
                      (NewFile){item_output(job, item), text_string(&bytes), bytes.size});
}

bool add_compilations(const Job *job, Item *item, CommandVec *commands) {
    const size_t first = commands->count;
    if (item->kernel_source && job->stage >= STAGE_OBJECT &&
        !add_device_compilation(job, item, commands))
        return false;
    if (item->host_source) {
        item->host_object = host_object_path(job, item);
        VEC_PUSH(job->run->arena, *commands, host_compilation(job, item));
    }
    for (size_t i = first; i < commands->count; i++)
        commands->items[i].folder = job->folder;
    return true;
}

int compile_items(Job *job) {
    const Invocation *run = job->run;
    CommandVec commands = {0};
    VEC_EACH (item, job->items)
        if (!add_compilations(job, item, &commands))
            return EXIT_FAILURE;
    bool succeeded = run_commands(run->arena, run->diags, &commands) == 0;
    VEC_EACH (item, job->items)
        if (succeeded && item_is_ours(item))
            succeeded = register_kernels_early(run, item) && write_dependencies(job, item) &&
                        (job->stage != STAGE_OBJECT || write_object(job, item));
    /* An object with side files is written in place, and is no use without its kernels. */
    VEC_EACH (item, job->items)
        if (!succeeded && job->stage == STAGE_OBJECT && item->host_object &&
            ends_with(item->host_object, ".o"))
            unlink(item->host_object);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
