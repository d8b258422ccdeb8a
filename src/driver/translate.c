#include "driver/translate.h"

#include "driver/files.h"
#include "driver/sources.h"
#include "driver/words.h"
#include "pipeline/pipeline.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    const Invocation *run;
    Sources sources;
    Arena *parsed; /* holds what the front end makes */
    VEC(Outputs)
    outputs; /* one per translated source, unless there are errors or under --check or --dump */
} Translation;

static const char *output_path(const Invocation *run, const char *source, const char *suffix) {
    const char *name = arena_printf(run->arena, "%s%s", path_stem(run->arena, source), suffix);
    return path_join(run->arena, last_value(&run->arguments, "-o --output"), name);
}

static bool calls_a_launch_elsewhere(const Translated *unit) {
    VEC_EACH (guard, unit->residency.guards)
        if (guard->kind == GUARD_FAR_CALL)
            return true;
    return false;
}

/* For gpupp-cc, whose sources here have no directive. One that gets no host file is compiled as it
 * is, so an error in one does not hold up the others. */
static void *write_guarded_files(void *context) {
    const Translation *translation = context;
    const Invocation *run = translation->run;
    UnitVec units = front_parse(translation->parsed, run->diags, &translation->sources.inputs);
    VEC_EACH (unit, units) {
        const Translated translated =
            *unit ? translate_unit(run->arena, run->diags, *unit,
                                   &(PipelineOptions){.backend = run->backend})
                  : (Translated){0};
        if (!*unit || !calls_a_launch_elsewhere(&translated))
            continue;
        const Outputs outputs = emit_outputs(run->arena, &translated, false);
        write_file(run->arena, run->diags,
                   (NewFile){output_path(run, (*unit)->file->path, ".host.c"), outputs.host,
                             outputs.host_size});
    }
    return NULL;
}

typedef VEC(Translated) TranslatedVec;

static TranslatedVec translate_units(const Translation *translation, Text *dump) {
    const Invocation *run = translation->run;
    const UnitVec units =
        front_parse(translation->parsed, run->diags, &translation->sources.inputs);
    const PipelineOptions options = {.backend = run->backend,
                                     .may_lack_directives = diags_error_count(run->diags) > 0,
                                     .verifies = getenv("GPUPP_VERIFY_STAGES") != NULL,
                                     .dumped_stage = last_value(&run->arguments, "--dump"),
                                     .dump = dump};
    const uint64_t checksum = options.verifies ? arena_checksum(translation->parsed) : 0;
    TranslatedVec translated = {0};
    VEC_EACH (unit, units)
        if (*unit)
            VEC_PUSH(run->arena, translated,
                     translate_unit(run->arena, run->diags, *unit, &options));
    if (options.verifies && arena_checksum(translation->parsed) != checksum)
        diag_error(run->diags, NO_PLACE, "a fault in gpupp: a stage changed the parsed program");
    return translated;
}

static void *run_phases(void *context) {
    Translation *translation = context;
    const Invocation *run = translation->run;
    Arena *arena = run->arena;
    Text dump = text_new(arena);
    const TranslatedVec units = translate_units(translation, &dump);
    fputs(text_string(&dump), stdout);
    if (diags_error_count(run->diags))
        return NULL;

    bool line_markers = last_option(&run->arguments, "--line-markers");
    VEC_EACH (unit, units) {
        if (last_option(&run->arguments, "--report"))
            fputs(emit_report(arena, unit), stdout);
        if (!last_option(&run->arguments, "--check --dump"))
            VEC_PUSH(arena, translation->outputs, emit_outputs(arena, unit, line_markers));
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

static void add_file(Arena *arena, NewFileVec *files, const char *path, const Text *text) {
    VEC_PUSH(arena, *files, (NewFile){path, text_string(text), text->size});
}

/* Any source may lend functions to any other, so every output depends on them all. */
static void add_dependency_files(const Translation *translation, NewFileVec *files) {
    const Invocation *run = translation->run;
    const SourceVec *sources = &translation->sources.sources;
    const char *common_path = last_value(&run->arguments, "-MF");
    Text common = text_new(run->arena);
    for (size_t i = 0; i < translation->sources.translated_count; i++) {
        const char *source = sources->items[i].path;
        StringVec targets = {0};
        ADD_WORDS(run->arena, &targets, output_path(run, source, ".host.c"),
                  output_path(run, source, ".kernels.cu"));
        Text own = text_new(run->arena);
        add_dependency_rules(run, sources, &targets, common_path ? &common : &own);
        if (!common_path)
            add_file(run->arena, files, output_path(run, source, ".d"), &own);
    }
    if (common_path)
        add_file(run->arena, files, common_path, &common);
}

static void write_outputs(const Translation *translation) {
    const Invocation *run = translation->run;
    NewFileVec files = {0};
    for (size_t i = 0; i < translation->outputs.count; i++) {
        const char *source = translation->sources.sources.items[i].path;
        const Outputs *outputs = &translation->outputs.items[i];
        VEC_PUSH(run->arena, files,
                 (NewFile){output_path(run, source, ".host.c"), outputs->host, outputs->host_size});
        VEC_PUSH(run->arena, files,
                 (NewFile){output_path(run, source, ".kernels.cu"), outputs->kernels,
                           outputs->kernels_size});
    }
    if (last_option(&run->arguments, "-MD -MMD"))
        add_dependency_files(translation, &files);

    VEC_EACH (file, files)
        VEC_EACH (source, translation->sources.sources)
            if (same_file(file->path, source->path))
                diag_error(run->diags, NO_PLACE,
                           "the output '%s' would replace an input; choose another folder with -o",
                           file->path);
    const char *folder = last_value(&run->arguments, "-o --output");
    if (!diags_error_count(run->diags) && (!folder || make_folder(run->arena, run->diags, folder)))
        write_files(run->arena, run->diags, &files);
}

int translate(const Invocation *run) {
    if (!require_host_compiler(run))
        return exit_status(run);
    Translation translation = {.run = run, .sources = gather_sources(run)};
    if (diags_error_count(run->diags))
        return exit_status(run);
    translation.parsed = arena_new();

    run_on_large_stack(last_option(&run->arguments, "--guards-only") ? write_guarded_files
                                                                     : run_phases,
                       &translation);
    if (!diags_error_count(run->diags) && translation.sources.host_messages) {
        fputs(translation.sources.host_messages, stderr);
        diag_error(run->diags, NO_PLACE, "the C compiler '%s' cannot preprocess the input",
                   run->host_compiler.items[0]);
    }
    if (!diags_error_count(run->diags) && translation.outputs.count)
        write_outputs(&translation);
    arena_free(translation.parsed);
    return exit_status(run);
}
