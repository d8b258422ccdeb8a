#include "driver/cc/cache_key.h"

#include "driver/cc/lenders.h"
#include "driver/cc/toolchain.h"
#include "driver/files.h"
#include "driver/words.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void describe_program(Text *key, const char *path) {
    struct stat status;
    if (path && stat(path, &status) == 0)
        text_printf(key, "%jd %jd\n", (intmax_t)status.st_size, (intmax_t)status.st_mtime);
}

static uint64_t hash_of_setting(const Job *job, const SourceVec *lenders) {
    Invocation quiet = *job->run;
    Arena *arena = quiet.arena;
    quiet.diags = diags_new(arena, NULL, false, false);
    Text key = text_new(arena);
    Command command = {0};
    device_command(&quiet, DEVICE_CODE_GENERATED, "", "", &command);
    text_append(&key, quote_words(arena, command.words.items, command.words.count));
    text_append(&key, last_option(&quiet.arguments, "--openmp-loops") ? " openmp" : "");
    text_append(&key, last_option(&quiet.arguments, "--plain") ? " plain" : "");
    describe_program(&key, find_device_compiler(&quiet, quiet.backend));
    describe_program(&key, find_program(arena, quiet.host_compiler.items[0]));
    describe_program(&key, path_join(arena, quiet.program_folder, "gpupp"));
    VEC_EACH (lender, *lenders) {
        const char *text = host_view(&quiet, lender, false).text;
        text_append(&key, text ? text : "");
        read_file(lender->path, &key); /* the object records this, comments and all */
    }
    return hash_bytes(0, text_string(&key), key.size);
}

static const Item *sole_source(const Job *job) {
    const CommandArguments *arguments = &job->run->arguments;
    if (job->items.count != 1 || !last_option(arguments, "-E") ||
        last_option(arguments, "-P -dM -M -MM -###"))
        return NULL;
    const CommandArgument *input = job->items.items[0].argument;
    struct stat status;
    const bool is_c =
        input->language ? strcmp(input->language, "c") == 0 : ends_with(input->value, ".c");
    return is_c && stat(input->value, &status) == 0 && S_ISREG(status.st_mode) ? job->items.items
                                                                               : NULL;
}

static bool append_to_output(const Invocation *run, const char *text) {
    const char *output = last_value(&run->arguments, "-o --output");
    const bool is_file = output && strcmp(output, "-") != 0;
    const int descriptor =
        is_file ? open(output, O_WRONLY | O_APPEND | O_CLOEXEC) : dup(STDOUT_FILENO);
    if (descriptor >= 0 && dprintf(descriptor, "%s", text) >= 0 && close(descriptor) == 0)
        return true;
    diag_error(run->diags, NO_PLACE, "cannot write '%s': %s", is_file ? output : "-",
               strerror(errno));
    return false;
}

bool add_cache_key(const Job *job) {
    const Invocation *run = job->run;
    const Item *item = sole_source(job);
    if (!item)
        return true;
    const SourceVec lenders = lenders_of(job, item);
    const char *text =
        host_view(run, &(Source){.path = item->path, .arguments = run->arguments}, false).text;
    if (!lenders.count && !(text && has_loops_to_launch(run, text)))
        return true;

    const char *header = path_join(run->arena, run->include_folder, "gpupp/abi/cache_key.h");
    return append_to_output(
        run, arena_printf(run->arena, "# 1 %s\n# 1 \"<gpupp %s %016" PRIx64 ">\"\n",
                          string_literal(run->arena, header, strlen(header)),
                          backend_name(run->backend), hash_of_setting(job, &lenders)));
}
