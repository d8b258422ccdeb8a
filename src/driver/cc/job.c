#include "driver/cc/job.h"

#include "driver/cc/other_languages.h"
#include "driver/files.h"
#include "driver/meaning.h"
#include "driver/words.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *item_output(const Job *job, const Item *item) {
    const char *output = last_value(&job->run->arguments, "-o --output");
    if (output)
        return output;
    if (job->stage == STAGE_LINK)
        return "a.out";
    return arena_printf(job->run->arena, "%s.%s", path_stem(job->run->arena, item->argument->value),
                        job->stage == STAGE_ASSEMBLY ? "s" : "o");
}

/* nvcc and hipcc pass file names through a shell. */
const char *item_scratch(const Job *job, const Item *item, const char *suffix) {
    Arena *arena = job->run->arena;
    char *stem = arena_printf(arena, "%.64s", path_stem(arena, item->argument->value));
    for (char *at = stem; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    return arena_printf(arena, "%s/%s-%td%s", job->scratch, stem, item - job->items.items, suffix);
}

static Stage find_stage(const CommandArguments *arguments) {
    if (last_option(arguments, "-E -M -MM -###"))
        return STAGE_PREPROCESS;
    if (last_option(arguments, "-fsyntax-only"))
        return STAGE_CHECK;
    if (last_option(arguments, "-S"))
        return STAGE_ASSEMBLY;
    return last_option(arguments, "-c") ? STAGE_OBJECT : STAGE_LINK;
}

static bool has_language(const CommandArgument *input, const char *language, const char *suffix) {
    return input->language ? strcmp(input->language, language) == 0
                           : ends_with(input->value, suffix);
}

/* Standard input and pipes are copied, since a source is read more than once. */
static bool make_rereadable(const Job *job, Item *item) {
    const Invocation *run = job->run;
    bool is_standard_input = strcmp(item->path, "-") == 0;
    struct stat status;
    if (!is_standard_input && (stat(item->path, &status) != 0 || !S_ISFIFO(status.st_mode)))
        return true;
    Text text = text_new(run->arena);
    if (is_standard_input ? !read_descriptor(STDIN_FILENO, &text) : !read_file(item->path, &text)) {
        diag_error(run->diags, NO_PLACE, "cannot read '%s': %s", item->path, strerror(errno));
        return false;
    }
    item->path = item_scratch(job, item, ".c");
    return write_file(run->arena, run->diags, (NewFile){item->path, text_string(&text), text.size});
}

/* UTF-16 or binary. gpupp says so, where a C compiler gives pages of errors. */
static bool is_not_text(const Job *job, const Item *item) {
    FILE *stream = fopen(item->path, "rb");
    if (!stream)
        return false;
    char head[8];
    size_t size = fread(head, 1, sizeof head, stream);
    fclose(stream);
    return size == sizeof head && memchr(head, '\0', size) &&
           !last_option(&job->run->arguments, "-finput-charset=*");
}

/* Whether some ending of the header's path names another file, when seen from `folder`. */
static bool has_namesake(Arena *arena, const char *folder, const char *header) {
    for (const char *name = header; name; name = strchr(name, '/')) {
        name += strspn(name, "/");
        const char *namesake = path_join(arena, folder, name);
        if (file_exists(namesake) && !same_file(namesake, header))
            return true;
    }
    return false;
}

/* Reads the line markers, such as: # 1 "lib/config.h" 1 */
static bool hides_a_header(Arena *arena, const char *folder, const char *preprocessed) {
    static const char marker[] = "\n# 1 \"";
    for (const char *at = preprocessed; (at = strstr(at, marker));) {
        at += strlen(marker);
        const char *header = arena_strndup(arena, at, strcspn(at, "\"\n"));
        if (!starts_with(header, "/usr/") && has_namesake(arena, folder, header))
            return true;
    }
    return false;
}

static bool item_contains(const Job *job, const Item *item, const char *part) {
    Text text = text_new(job->run->arena);
    return read_file(item->path, &text) && strstr(text_string(&text), part);
}

/* Of their bytes, since __TIME__ changes what the preprocessor makes of them. */
static uint64_t hash_of_files(Arena *arena, const char *preprocessed) {
    uint64_t hash = 0;
    Map seen = {0};
    for (LineMarker marker; next_line_marker(arena, &preprocessed, &marker);) {
        Text text = text_new(arena);
        if (map_get_string(&seen, marker.path) || !read_file(marker.path, &text))
            continue;
        map_put_string(arena, &seen, marker.path, &seen);
        hash = hash_bytes(hash, text_string(&text), text.size + 1);
    }
    return hash;
}

static ItemKind classify_source(Job *job, Item *item) {
    if (is_not_text(job, item))
        return ITEM_ANNOTATED;
    Source source = {.path = item->path, .arguments = job->run->arguments};
    if (item->path != item->argument->value) {
        StringVec words = {0};
        ADD_WORDS(job->run->arena, &words, "-iquote", ".");
        VEC_PUSH(
            job->run->arena, source.arguments,
            (CommandArgument){.role = ARG_SEARCH, .name = "-iquote", .value = ".", .words = words});
    }
    const HostView view = host_view(job->run, &source, false);
    add_hidden_flags(job->run, &view, &item->arguments);
    const char *text = view.text;
    if (!text) /* Either program says why. Only gpupp can be trusted not to go on regardless. */
        return item_contains(job, item, "gpu_launch") ? ITEM_ANNOTATED : ITEM_PLAIN;
    job->needs.runtime |= mentions_runtime(text, strlen(text));

    item->must_lie_in_place =
        item->path == item->argument->value &&
        hides_a_header(job->run->arena, path_folder(job->run->arena, item->path), text);
    if (item->path == item->argument->value && !has_side_files(&job->run->arguments))
        item->source_hash = hash_of_files(job->run->arena, text);
    return has_loops_to_launch(job->run, text) ? ITEM_ANNOTATED : ITEM_PLAIN;
}

static void refuse_preprocessed_directives(const Job *job, const Item *item) {
    Text text = text_new(job->run->arena);
    if (read_file(item->path, &text) && find_directive(text_string(&text)))
        diag_error(job->run->diags, NO_PLACE,
                   "'%s' has directives but is already preprocessed; compile its .c file instead",
                   item->argument->value);
}

static void classify(Job *job, Item *item) {
    if (has_language(item->argument, "cu", ".cu")) {
        item->kind = ITEM_DEVICE;
        item->kernel_source = item->path;
        job->needs.runtime = true;
        job->needs.kernels[job->run->backend] = item->argument->value;
        const Source empty = {.path = "/dev/null", .arguments = job->run->arguments};
        const HostView view = host_view(job->run, &empty, false);
        add_hidden_flags(job->run, &view, &item->arguments);
        if (job->stage < STAGE_OBJECT)
            diag_error(job->run->diags, NO_PLACE, "'%s' can only be compiled with -c, or linked",
                       item->path);
        else
            refuse_device_directives(job->run, item->path);
    } else if (has_language(item->argument, "c", ".c")) {
        /* What gpupp wrote earlier still holds the pragmas. */
        if (ends_with(item->path, ".host.c") && item_contains(job, item, "<gpupp/abi/host.h>"))
            job->needs.runtime = true;
        else if (make_rereadable(job, item))
            item->kind = classify_source(job, item);
    } else if (has_language(item->argument, "cpp-output", ".i") && make_rereadable(job, item)) {
        refuse_preprocessed_directives(job, item);
    } else if (other_language(item->argument) && make_rereadable(job, item)) {
        refuse_foreign_directives(job->run, item->path, other_language(item->argument));
    }
}

bool check_output(const Job *job, const Item *item) {
    const Invocation *run = job->run;
    const char *output = item_output(job, item);
    if (same_file(output, item->path))
        diag_error(run->diags, NO_PLACE, "the output '%s' would replace an input", output);
    if (job->stage != STAGE_LINK && job->items.count > 1 &&
        last_option(&run->arguments, "-o --output"))
        diag_error(run->diags, NO_PLACE, "-o names one file, but -c and -S give one per input");
    return !diags_error_count(run->diags);
}

bool plan_job(const Invocation *run, const char *scratch, Job *job) {
    *job = (Job){.run = run, .scratch = scratch, .stage = find_stage(&run->arguments)};
    VEC_EACH (argument, run->arguments)
        if (argument->role == ARG_INPUT)
            VEC_PUSH(
                run->arena, job->items,
                (Item){.argument = argument, .path = argument->value, .arguments = run->arguments});
    if (job->stage == STAGE_PREPROCESS)
        return true;
    VEC_EACH (item, job->items) {
        classify(job, item);
        if (item_is_ours(item))
            check_output(job, item);
    }
    return !diags_error_count(run->diags);
}

bool has_side_files(const CommandArguments *arguments) {
    return last_option(arguments, "--coverage -ftest-coverage -fprofile-arcs -fprofile-generate* "
                                  "-fprofile-use* -gsplit-dwarf -fstack-usage -save-temps*");
}
