/* gpupp-cc: stands in for cc. It translates and compiles the sources that have directives, leaves
 * everything else to the host compiler, and adds the runtime to a link that needs it. */
#include "driver/cc/cache_key.h"
#include "driver/cc/compile.h"
#include "driver/cc/generate.h"
#include "driver/cc/link.h"
#include "driver/cc/recipe.h"
#include "driver/cc/scratch.h"
#include "driver/cc/whole_program.h"
#include "driver/files.h"
#include "driver/words.h"

#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Example: gpupp-cc -O2 saxpy.c -o saxpy      or: make CC=gpupp-cc\n"
    "\n"
    "Usage: gpupp-cc [OPTION]... FILE...\n"
    "Stands in for cc, and runs each loop under '#pragma gpu_launch' on the GPU.\n"
    "Options other than these go to the C compiler.\n"
    "\n"
    "  --backend=NAME    cuda (the default), emu (runs on the CPU), hip or sycl\n"
    "  --gpu-arch=LIST   targets, such as sm_80,sm_90; by default, any CUDA GPU\n"
    "  --with OTHER.c    let kernels call the functions of OTHER.c\n"
    "  --openmp-loops    take each OpenMP loop for a gpu_launch\n"
    "  --plain           write kernels that use nothing from gpupp's headers\n"
    "  --separate        compile each file alone, and not again at the link\n"
    "  --keep            leave FILE.host.c and FILE.kernels.cu beside the output\n"
    "  --report          print how each loop is mapped and what it copies\n"
    "  --help, --version\n"
    "\n"
    "Environment:\n"
    "  GPUPP_CC          the C compiler, cc by default; clang and mpicc work\n"
    "  GPUPP_BACKEND     the default for --backend\n"
    "\n"
    "More: 'man gpupp-cc', and 'man gpu_launch' for the directives.\n";

static bool is_preprocessed_by_host(const Item *item) {
    const char *language = item->argument->language;
    if (item_is_ours(item))
        return false;
    return language ? is_one_of(language, "c c++ c-header c++-header assembler-with-cpp")
                    : is_one_of(path_suffix(item->argument->value), ".c .h .cc .cpp .cxx .C .S") ||
                          strcmp(item->argument->value, "-") == 0;
}

/* Each input is preceded by the -x that it needs, since objects now stand among the sources. */
static void add_input(Arena *arena, Command *command, const char **language_in_force,
                      const char *language, const char *path) {
    if (!path)
        return;
    if (language != *language_in_force)
        ADD_WORDS(arena, &command->words, "-x", language ? language : "none");
    *language_in_force = language;
    ADD_WORDS(arena, &command->words, path);
}

/* The user's command line, with objects in place of the sources that are already compiled. */
static Command remaining_command(const Job *job) {
    const Invocation *run = job->run;
    Arena *arena = run->arena;
    Command command = {0};
    add_words_of(arena, &command.words, &run->host_compiler);
    bool preprocesses = false;
    VEC_EACH (item, job->items)
        preprocesses |= is_preprocessed_by_host(item);
    if (preprocesses)
        add_gpupp_flags(run, &command.words);

    const Item *item = job->items.items;
    const char *language = NULL;
    VEC_EACH (argument, run->arguments) {
        const StringVec *objects = map_get(&job->objects_before, argument);
        for (size_t i = 0; objects && i < objects->count; i++)
            add_input(arena, &command, &language, NULL, objects->items[i]);
        if (!(argument->role & (ARG_INPUT | ARG_INPUT_LANGUAGE | ARG_OWN)))
            add_words_of(arena, &command.words, &argument->words);
        if (argument->role != ARG_INPUT)
            continue;
        if (!item_is_ours(item)) {
            bool is_standard_input = strcmp(argument->value, "-") == 0;
            if (is_standard_input && item->path != argument->value)
                command.input = item->path;
            add_input(arena, &command, &language, argument->language,
                      is_standard_input ? "-" : item->path);
        } else if (job->stage == STAGE_LINK) {
            add_input(arena, &command, &language, NULL, item->host_object);
            add_input(arena, &command, &language, NULL, item->kernel_object);
        }
        item++;
    }
    return command;
}

/* What came in an @file may be too long for a command line, so it leaves in one too. */
static bool shorten(const Job *job, Command *command) {
    enum { LONG_COMMAND_BYTES = 100000 };
    const Invocation *run = job->run;
    size_t kept = run->host_compiler.count;
    const char *text =
        quote_words(run->arena, command->words.items + kept, command->words.count - kept);
    if (strlen(text) < LONG_COMMAND_BYTES)
        return true;
    const char *path = path_join(run->arena, job->scratch, "arguments");
    command->words.count = kept;
    ADD_WORDS(run->arena, &command->words, arena_printf(run->arena, "@%s", path));
    return write_file(run->arena, run->diags, (NewFile){path, text, strlen(text)});
}

static int finish_job(Job *job) {
    const Invocation *run = job->run;
    bool is_linking = job->stage == STAGE_LINK;
    bool has_work_left = is_linking || !job->items.count;
    VEC_EACH (item, job->items)
        has_work_left |= !item_is_ours(item);
    if (!has_work_left)
        return EXIT_SUCCESS;

    Command command = remaining_command(job);
    if (!shorten(job, &command))
        return EXIT_FAILURE;
    if (!is_linking) {
        int status = run_command(run->arena, run->diags, &command);
        return status == 0 && !(add_cache_key(job) && append_plain_recipes(job)) ? EXIT_FAILURE
                                                                                 : status;
    }
    add_link_needs(run, &job->needs);
    VEC_EACH (item, job->items)
        if (item->host_object)
            add_object_needs(run, item->host_object, &job->needs);
    if (diags_error_count(run->diags) || !rebuild_for_link(job, &command))
        return EXIT_FAILURE;
    command = remaining_command(job);
    return shorten(job, &command) ? link_with_runtime(job, &command) : EXIT_FAILURE;
}

static int run_job(void *context, const char *scratch) {
    Job job;
    if (!plan_job(context, scratch, &job))
        return EXIT_FAILURE;
    int status = generate_sources(&job);
    if (status == 0)
        status = compile_items(&job);
    return status == 0 ? finish_job(&job) : status;
}

/* The host compiler's lines come first, since build scripts read the first line. */
static int print_version(const Invocation *run) {
    Command command = {0};
    add_words_of(run->arena, &command.words, &run->host_compiler);
    ADD_WORDS(run->arena, &command.words, "--version");
    int status = run_command(run->arena, run->diags, &command);
    printf("gpupp-cc %s\n", GPUPP_VERSION);
    return status;
}

/* Marks this process, so that a gpupp-cc that it starts by mistake does not go on for ever. */
static bool is_outermost(const Invocation *run) {
    static const char mark[] = "GPUPP_CC_IS_RUNNING";
    if (!getenv(mark))
        return setenv(mark, "1", 1) == 0;
    diag_error(run->diags, NO_PLACE, "gpupp-cc ran itself; set GPUPP_CC to a real C compiler");
    return false;
}

static int dispatch(Arena *arena, int count, char **words) {
    Invocation run;
    if (!read_invocation(arena, PROGRAM_CC, count, words, &run))
        return EXIT_USAGE;
    if (last_option(&run.arguments, "--help")) {
        fputs(help, stdout);
        return EXIT_SUCCESS;
    }
    if (count == 1 ||
        last_option(&run.arguments,
                    "--check --dump --suggest --host-flag --members --for-cc --may-await-link")) {
        diag_error(run.diags, NO_PLACE, "%s; 'gpupp-cc --help' lists the options",
                   count == 1 ? "no input file"
                              : "--check, --dump, --suggest and --host-flag are options of gpupp");
        return EXIT_USAGE;
    }
    if (!is_outermost(&run) || !require_host_compiler(&run))
        return EXIT_FAILURE;
    if (last_option(&run.arguments, "--version"))
        return print_version(&run);
    return run_with_scratch(arena, run.diags, run_job, &run);
}

int main(int count, char **words) {
    Arena *arena = arena_new();
    int status = dispatch(arena, count, words);
    arena_free(arena);
    return status;
}
