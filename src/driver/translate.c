#include "driver/translate.h"

#include "driver/files.h"
#include "driver/passes.h"
#include "driver/patch.h"
#include "driver/sources.h"
#include "driver/words.h"
#include "emit/helpers/helpers.h"
#include "pipeline/pipeline.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Invocation *run;
    Sources sources;
    Arena *parsed;    /* holds what the front end makes */
    NewFileVec files; /* none after an error, or under --check, --dump or --suggest */
} Translation;

static const char *output_path(const Translation *translation, size_t source, const char *suffix) {
    Arena *arena = translation->run->arena;
    const char *name = arena_printf(
        arena, "%s%s", path_stem(arena, translation->sources.sources.items[source].path), suffix);
    return path_join(arena, translation->sources.output_folders.items[source], name);
}

static void print_suggestions(const Invocation *run, const Translated *unit) {
    Text patch = text_new(run->arena);
    PlaceVec loops = {0};
    VEC_EACH (mark, unit->unwritten)
        VEC_PUSH(run->arena, loops, (Place){.offset = (*mark)->span.begin});
    write_patch(&patch, unit->plan->unit->file, loops);
    fputs(text_string(&patch), stdout);
    VEC_EACH (refusal, unit->refusals)
        fprintf(stderr, "%s:%u:%u: note: the loop of line %u is left as it is: %s\n",
                refusal->cause.file->path, refusal->cause.line, refusal->cause.column,
                refusal->place.line, refusal->why);
}

static void add_file(Translation *translation, size_t source, const char *suffix, const char *bytes,
                     size_t size) {
    VEC_PUSH(translation->run->arena, translation->files,
             (NewFile){output_path(translation, source, suffix), bytes, size});
}

/* A file of a link that has no directive may still have to tell the sizes of its arrays. */
static bool needs_host_file(const Translated *unit, bool program_needs_sizes) {
    bool is_needed = !unit->plan->unit->is_optional || unit->plan->launches.count > 0 ||
                     unit->residency.guards.count > 0 || unit->residency.entries.count > 0;
    VEC_EACH (symbol, unit->exports->symbols)
        is_needed |= (*symbol)->unit == unit->plan->unit->file;
    VEC_EACH (global, unit->plan->unit->globals)
        is_needed |= program_needs_sizes && (*global)->is_address_taken &&
                     (*global)->type->kind == TYPE_ARRAY;
    return is_needed;
}

/* gpupp-cc gets only the files that it must compile, and a tally. */
static void add_outputs(Translation *translation, size_t source, const Translated *unit,
                        bool program_needs_sizes) {
    const Invocation *run = translation->run;
    const bool is_for_cc = last_option(&run->arguments, "--for-cc");
    const Helpers *helpers =
        last_option(&run->arguments, "--plain") && unit->plan->launches.count
            ? read_helpers(run->arena, run->diags, run->include_folder, read_file)
            : NULL;
    const Outputs outputs = emit_outputs(
        run->arena, unit, (KernelStyle){last_option(&run->arguments, "--line-markers"), helpers});
    if (!is_for_cc || needs_host_file(unit, program_needs_sizes))
        add_file(translation, source, ".host.c", outputs.host, outputs.host_size);
    if (!is_for_cc || unit->plan->launches.count > 0 || unit->plan->host_directives.count > 0)
        add_file(translation, source, ".kernels.cu", outputs.kernels, outputs.kernels_size);
    size_t launched = 0;
    VEC_EACH (mark, unit->unwritten)
        launched += (*mark)->directive.directive->author == BY_OPENMP;
    const char *tally = arena_printf(run->arena, "%zu %zu %d\n", launched, unit->refusals.count,
                                     unit->plan->awaits_link);
    if (is_for_cc)
        add_file(translation, source, ".tally", tally, strlen(tally));
}

static void *run_phases(void *context) {
    Translation *translation = context;
    const Invocation *run = translation->run;
    Text dump = text_new(run->arena);
    const TranslatedVec units =
        translate_inputs(run, translation->parsed, &translation->sources.inputs, &dump);
    fputs(text_string(&dump), stdout);
    bool needs_sizes = false;
    VEC_EACH (unit, units)
        needs_sizes |= unit->plan && unit->plan->needs_allocation_sizes &&
                       last_option(&run->arguments, "--members");
    for (size_t i = 0; i < units.count && !diags_error_count(run->diags); i++) {
        const Translated *unit = &units.items[i];
        if (!unit->plan)
            continue;
        if (last_option(&run->arguments, "--report"))
            fputs(emit_report(run->arena, unit), stdout);
        if (last_option(&run->arguments, "--suggest"))
            print_suggestions(run, unit);
        else if (!last_option(&run->arguments, "--check --dump"))
            add_outputs(translation, i, unit, needs_sizes);
    }
    return NULL;
}

/* Trees are walked recursively, and may be as deep as the front end allows. */
static void run_on_large_stack(void *(*work)(void *), void *context) {
    for (size_t mebibytes = 1024; mebibytes >= 16; mebibytes /= 4) {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, mebibytes << 20);
        pthread_t thread;
        int error = pthread_create(&thread, &attributes, work, context);
        pthread_attr_destroy(&attributes);
        if (!error) {
            pthread_join(thread, NULL);
            return;
        }
    }
    work(context);
}

/* Any source may lend functions to any other, so every output depends on them all. */
static void add_dependency_files(Translation *translation) {
    const Invocation *run = translation->run;
    const SourceVec *sources = &translation->sources.sources;
    const char *common_path = last_value(&run->arguments, "-MF");
    Text common = text_new(run->arena);
    for (size_t i = 0; i < sources->count && translation->sources.inputs.items[i].is_translated;
         i++) {
        StringVec targets = {0};
        ADD_WORDS(run->arena, &targets, output_path(translation, i, ".host.c"),
                  output_path(translation, i, ".kernels.cu"));
        Text own = text_new(run->arena);
        add_dependency_rules(run, sources, &targets, common_path ? &common : &own);
        if (!common_path)
            add_file(translation, i, ".d", text_string(&own), own.size);
    }
    if (common_path)
        VEC_PUSH(run->arena, translation->files,
                 (NewFile){common_path, text_string(&common), common.size});
}

static void write_outputs(Translation *translation) {
    const Invocation *run = translation->run;
    if (last_option(&run->arguments, "-MD -MMD"))
        add_dependency_files(translation);
    VEC_EACH (file, translation->files)
        VEC_EACH (source, translation->sources.sources)
            if (same_file(file->path, source->path))
                diag_error(run->diags, NO_PLACE,
                           "the output '%s' would replace an input; choose another folder with -o",
                           file->path);
    VEC_EACH (folder, translation->sources.output_folders)
        if (*folder && !diags_error_count(run->diags))
            make_folder(run->arena, run->diags, *folder);
    if (!diags_error_count(run->diags))
        write_files(run->arena, run->diags, &translation->files);
}

int translate(const Invocation *run) {
    if (!require_host_compiler(run))
        return exit_status(run);
    Translation translation = {.run = run, .sources = gather_sources(run)};
    if (diags_error_count(run->diags))
        return exit_status(run);
    translation.parsed = arena_new();

    run_on_large_stack(run_phases, &translation);
    if (!diags_error_count(run->diags) && translation.sources.host_messages) {
        fputs(translation.sources.host_messages, stderr);
        diag_error(run->diags, NO_PLACE, "the C compiler '%s' cannot preprocess the input",
                   run->host_compiler.items[0]);
    }
    if (!diags_error_count(run->diags) && translation.files.count)
        write_outputs(&translation);
    arena_free(translation.parsed);
    return exit_status(run);
}
