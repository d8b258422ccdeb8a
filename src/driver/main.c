/* gpupp: translates annotated C into host C and kernels. */
#include "base/map.h"
#include "driver/files.h"
#include "driver/translate.h"
#include "driver/words.h"
#include "front/front.h"
#include "pipeline/pipeline.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Example: gpupp -Iinclude saxpy.c      writes saxpy.host.c and saxpy.kernels.cu\n"
    "\n"
    "Usage: gpupp [OPTION]... FILE.c...\n"
    "Turns each loop under '#pragma gpu_launch' into a GPU kernel.\n"
    "To translate, compile and link in one step, use gpupp-cc instead.\n"
    "\n"
    "  -o DIR          write to DIR, not to the current folder\n"
    "  --check         only look for errors\n"
    "  --report        print how each loop is mapped and what it copies\n"
    "  --suggest       print a patch that marks the loops worth launching\n"
    "  --openmp-loops  take each OpenMP loop for a gpu_launch\n"
    "  --plain         write kernels that use nothing from gpupp's headers\n"
    "  --dump=STAGE    print each launch as C after a stage; --dump=help lists them\n"
    "  --backend=NAME  cuda (the default), emu (runs on the CPU), hip or sycl\n"
    "  --with OTHER.c  let kernels call the functions of OTHER.c\n"
    "  --line-markers  make debuggers show kernels at the lines of FILE.c\n"
    "  -p DIR          take each file's flags from DIR/compile_commands.json\n"
    "  -I -D -U -isystem -include -std= -Werror -MD -MMD -MF -MT -MP\n"
    "                  as for a C compiler\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 done, 1 the input has errors, 2 wrong usage.\n"
    "More: 'man gpupp', and 'man gpu_launch' for the directives.\n";

static void check_option(const Invocation *run, const CommandArgument *option) {
    if (option->role == ARG_UNKNOWN)
        diag_error(run->diags, NO_PLACE, "unknown option '%s'", option->name);
    else if (option->role == ARG_STAGE ||
             is_one_of(option->name, "--keep --gpu-arch --separate -l"))
        diag_error(run->diags, NO_PLACE, "'%s' is an option of gpupp-cc; gpupp only translates",
                   option->name);
}

static void check_input(const Invocation *run, const CommandArgument *input, Map *by_stem) {
    const char *path = input->value;
    if (input->language ? strcmp(input->language, "c") != 0 : !ends_with(path, ".c"))
        diag_error(run->diags, NO_PLACE,
                   "'%s' is not named like a C file; if it is one, put '-x c' before it", path);
    const char *stem = path_stem(run->arena, path);
    const char *other = map_get_string(by_stem, stem);
    if (other && !same_file(other, path) &&
        !last_option(&run->arguments, "--check --dump --suggest"))
        diag_error(run->diags, NO_PLACE,
                   "'%s' and '%s' would both give '%s.host.c'; translate them one at a time, each "
                   "with its own -o folder",
                   other, path, stem);
    map_put_string(run->arena, by_stem, stem, (void *)path);
}

static void check_stage(const Invocation *run, const char *given) {
    StringVec names = {0};
    for (size_t i = 0; stage_name(i); i++)
        VEC_PUSH(run->arena, names, stage_name(i));
    if (given && !is_one_of(given, string_join(run->arena, &names, " ")))
        diag_error(run->diags, NO_PLACE, "--dump=%s names no stage; use one of %s", given,
                   string_join(run->arena, &names, ", "));
}

static bool check_usage(const Invocation *run) {
    check_stage(run, last_value(&run->arguments, "--dump"));
    Map by_stem = {0};
    VEC_EACH (argument, run->arguments) {
        if (argument->role == ARG_INPUT)
            check_input(run, argument, &by_stem);
        else
            check_option(run, argument);
    }
    const bool lists_inputs =
        last_option(&run->arguments, "--members") ||
        (last_option(&run->arguments, "--suggest") && last_option(&run->arguments, "-p"));
    if (!by_stem.count && !lists_inputs && !diags_error_count(run->diags))
        diag_error(run->diags, NO_PLACE, "no input file");
    return !diags_error_count(run->diags);
}

static int dispatch(Arena *arena, int count, char **words) {
    Invocation run;
    bool is_understood = read_invocation(arena, PROGRAM_GPUPP, count, words, &run);
    const char *stage = last_value(&run.arguments, "--dump");
    if (last_option(&run.arguments, "--help -h")) {
        fputs(help, stdout);
    } else if (last_option(&run.arguments, "--version")) {
        printf("gpupp %s\nparser: %s\n", GPUPP_VERSION, front_version(arena));
    } else if (stage && strcmp(stage, "help") == 0) {
        for (size_t i = 0; stage_name(i); i++)
            puts(stage_name(i));
    } else if (is_understood && check_usage(&run)) {
        translate(&run);
    } else {
        fputs("Usage: gpupp [OPTION]... FILE.c...    'gpupp --help' lists the options\n", stderr);
        return EXIT_USAGE;
    }
    if (fflush(stdout) != 0)
        diag_error(run.diags, NO_PLACE, "cannot write to standard output: %s", strerror(errno));
    return exit_status(&run);
}

int main(int count, char **words) {
    Arena *arena = arena_new();
    int status = dispatch(arena, count, words);
    arena_free(arena);
    return status;
}
