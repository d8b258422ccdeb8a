#include "pipeline/pipeline.h"

#include "check/checks.h"
#include "dependence/dependences.h"
#include "facts/flow/liveness.h"
#include "facts/trace/launch.h"
#include "outline/outline.h"
#include "pipeline/inspect.h"
#include "roles/roles.h"

#include <string.h>

typedef struct {
    const char *name;
    const Nest *(*pass)(Compiler *compiler, const Nest *given); /* or NULL */
    /* These then check the result, or add facts about it to the launch. */
    void (*analyses[3])(Compiler *compiler, Launch *launch);
} Stage;

static const Stage stages[] = {
    {"parse", NULL, {NULL}},
    {"headers", normalise_headers, {check_reachable_code}},
    {"libm", store_signs, {check_side_effects}},
    {"sizes", resolve_array_sizes, {NULL}},
    {"targets", name_clause_targets, {NULL}},
    {"reductions", lower_reductions, {NULL}},
    {"atomics", lower_atomics, {check_lowered_code}},
    {"declarations", sink_declarations, {NULL}},
    {"roles", assign_roles, {check_backend_support}},
    {"hoist", hoist_members, {NULL}},
    {"dependence", NULL, {trace_launch, check_pointers, check_dependences}},
    {"footprint", NULL, {analyze_footprint}},
    {"schedule", promote_own_elements, {check_mappings, measure_strides}},
    {"blocks", sort_block_body, {NULL}},
};

const char *stage_name(size_t number) {
    return number < COUNT_OF(stages) ? stages[number].name : NULL;
}

/* Nothing runs after an error in the launch, so that one fault gives one message. */
static bool run_stage(Compiler *compiler, const PipelineOptions *options, const Stage *stage,
                      Launch *launch) {
    const size_t errors = diags_error_count(compiler->diags);
    const Nest *given = launch->nest;
    const char *before = options->verifies ? launch_text(compiler, given) : NULL;
    if (stage->pass)
        launch->nest = stage->pass(compiler, given);
    for (size_t i = 0; i < COUNT_OF(stage->analyses) && stage->analyses[i]; i++)
        if (diags_error_count(compiler->diags) == errors)
            stage->analyses[i](compiler, launch);
    if (diags_error_count(compiler->diags) > errors)
        return false;
    if (options->verifies)
        verify_stage(compiler, stage->name, given, before, launch->nest);
    if (options->dumped_stage && strcmp(options->dumped_stage, stage->name) == 0)
        text_append(options->dump, launch_text(compiler, launch->nest));
    return true;
}

static bool run_stages(Compiler *compiler, const PipelineOptions *options, Launch *launch) {
    for (const Stage *stage = stages; stage < stages + COUNT_OF(stages); stage++)
        if (!run_stage(compiler, options, stage, launch))
            return false;
    return true;
}

Translated translate_unit(Arena *arena, Diags *diags, const Unit *unit,
                          const PipelineOptions *options) {
    const size_t errors = diags_error_count(diags);
    Compiler compiler = {arena,
                         diags,
                         unit,
                         options->backend,
                         options->may_lack_directives,
                         .calls = calls_new(arena, unit->dialect)};
    compiler.flow = flow_new(arena, compiler.calls);
    compiler.liveness = liveness_new(arena, compiler.calls, compiler.flow, unit);

    const LaunchVec candidates = find_launches(&compiler);
    LaunchVec chosen = {0};
    VEC_EACH (launch, candidates)
        if (run_stages(&compiler, options, launch))
            VEC_PUSH(arena, chosen, *launch);
    const UnitPlan *plan = plan_unit(&compiler, &chosen);
    if (diags_error_count(diags) > errors)
        return (Translated){0};
    return (Translated){plan, plan_residency(&compiler, &chosen)};
}
