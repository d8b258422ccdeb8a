#include "driver/translate.h"

#include "driver/files.h"
#include "driver/sources.h"
#include "driver/words.h"
#include "emit/emit.h"

#include <pthread.h>

typedef struct {
    const Invocation *run;
    Sources sources;
    VEC(Outputs) outputs; /* one per translated source, unless there are errors or under --check */
} Translation;

static const char *output_path(const Invocation *run, const char *source, const char *suffix) {
    const char *name = arena_printf(run->arena, "%s%s", path_stem(run->arena, source), suffix);
    return path_join(run->arena, last_value(&run->arguments, "-o --output"), name);
}

static bool calls_a_launch_elsewhere(const UnitPlan *plan) {
    VEC_EACH (guard, plan->residency.guards)
        if (guard->kind == GUARD_FAR_CALL)
            return true;
    return false;
}

/* For gpupp-cc, whose sources here have no directive. One that gets no host file is compiled as it
 * is, so an error in one does not hold up the others. */
static void *write_guarded_files(void *context) {
    const Translation *translation = context;
    const Invocation *run = translation->run;
    UnitVec units = front_parse(run->arena, run->diags, &translation->sources.inputs);
    VEC_EACH (unit, units) {
        const UnitPlan *plan =
            *unit ? plan_unit(run->arena, run->diags, *unit, run->backend) : NULL;
        if (!plan || !calls_a_launch_elsewhere(plan))
            continue;
        const Outputs outputs = emit_outputs(run->arena, plan, false);
        write_file(run->arena, run->diags,
                   (NewFile){output_path(run, (*unit)->file->path, ".host.c"), outputs.host,
                             outputs.host_size});
    }
    return NULL;
}

static void *run_phases(void *context) {
    Translation *translation = context;
    const Invocation *run = translation->run;
    Arena *arena = run->arena;

    UnitVec units = front_parse(arena, run->diags, &translation->sources.inputs);
    VEC(UnitPlan *) plans = {0};
    VEC_EACH (unit, units)
        if (*unit)
            VEC_PUSH(arena, plans, plan_unit(arena, run->diags, *unit, run->backend));
    if (diags_error_count(run->diags))
        return NULL;

    bool line_markers = last_option(&run->arguments, "--line-markers");
    VEC_EACH (plan, plans) {
        if (last_option(&run->arguments, "--report"))
            fputs(emit_report(arena, *plan), stdout);
        if (!last_option(&run->arguments, "--check"))
            VEC_PUSH(arena, translation->outputs, emit_outputs(arena, *plan, line_markers));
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
    return exit_status(run);
}
