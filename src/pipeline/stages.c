#include "pipeline/stages.h"

#include "check/checks.h"
#include "dependence/dependence.h"
#include "facts/trace/launch.h"
#include "idioms/idioms.h"
#include "outline/implied.h"
#include "outline/outline.h"
#include "pipeline/inspect.h"
#include "repair/repair.h"
#include "roles/roles.h"
#include "schedule/arrangement.h"
#include "slice/slice.h"

#include <string.h>

typedef struct {
    const char *name;
    const Nest *(*pass)(Compiler *compiler, const Nest *given); /* or NULL */
    /* These then check the result, or add facts about it to the launch. */
    void (*analyses[3])(Compiler *compiler, Launch *launch);
    /* In place of `pass`, one that needs those facts. */
    const Nest *(*guided_pass)(Compiler *compiler, const Launch *launch);
    Fault fault; /* what an error here means, if not FAULT_OTHER */
} Stage;

static const Nest *infer_reductions(Compiler *compiler, const Nest *given);

static const Stage stages[] = {
    {.name = "parse"},
    {"calls", .pass = prepare_calls},
    {"inline", .pass = inline_gpu_loops},
    {"constants", .pass = fold_constants},
    {"idioms", .pass = name_carried_values},
    {"headers", normalise_headers, .analyses = {check_exits}, .fault = FAULT_OF_FORM},
    {"reach", .analyses = {check_reachable_code}},
    {"libm", store_signs, .analyses = {check_side_effects}},
    {"sizes", .pass = resolve_array_sizes},
    {"inference", .pass = infer_reductions},
    {"targets", .pass = name_clause_targets},
    {"reductions", .pass = lower_reductions},
    {"atomics", lower_atomics, .analyses = {check_lowered_code}},
    {"declarations", .pass = sink_declarations},
    {"carried", .pass = start_carried_values},
    {"identities", .pass = keep_identities},
    {"roles", assign_roles, .analyses = {check_backend_support}, .fault = FAULT_OF_VARIABLES},
    {"hoist", .pass = hoist_members},
    {"scratch", .pass = privatise_scratch},
    {"phases", .pass = split_into_phases, .fault = FAULT_OF_ORDER},
    {"wavefront", .pass = line_up_steps},
    {"dependence", .analyses = {trace_launch, check_pointers, analyze_dependence},
     .fault = FAULT_OF_MEMORY},
    {"footprint", .analyses = {analyze_footprint}},
    {"updates", .guided_pass = repair_updates},
    {"addresses", .guided_pass = repair_addresses, .analyses = {slice_launch}},
    {"stores", .guided_pass = repair_stores},
    {"bounds", .guided_pass = check_bounds},
    {"arrange", .guided_pass = arrange_nest, .analyses = {note_chosen_loops}},
    {"schedule", promote_own_elements, .analyses = {check_mappings, measure_strides}},
    {"blocks", .pass = sort_block_body},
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
    else if (stage->guided_pass)
        launch->nest = stage->guided_pass(compiler, launch);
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

/* How many errors the stages up to the roles would find with these clauses; or SIZE_MAX. */
static size_t errors_with(const Compiler *compiler, const Nest *given, const ImpliedVec *added) {
    Compiler trial = *compiler;
    trial.diags = diags_new(compiler->arena, NULL, false, false);
    trial.inspected = trial.lowered = trial.checked = (Map){0};
    Launch launch = {.nest = with_reductions(compiler->arena, given, added)};
    const Stage *stage = stages;
    while (stage->pass != name_clause_targets)
        stage++;
    for (; stage->pass != assign_roles; stage++)
        if (stage->pass != start_carried_values &&
            !run_stage(&trial, &(PipelineOptions){0}, stage, &launch))
            return SIZE_MAX;
    assign_roles(&trial, launch.nest);
    return diags_error_count(trial.diags);
}

/* A clause is right if those stages accept it, so that inference and clauses cannot disagree. */
static const Nest *infer_reductions(Compiler *compiler, const Nest *given) {
    enum { MOST_TRIALS = 32 };
    const ImpliedVec all = implied_reductions(compiler, given);
    if (all.count == 0 || errors_with(compiler, given, &all) == 0)
        return with_reductions(compiler->arena, given, &all);
    ImpliedVec kept = {0};
    size_t fewest = errors_with(compiler, given, &kept);
    for (size_t i = 0; i < all.count && i < MOST_TRIALS; i++) {
        VEC_PUSH(compiler->arena, kept, all.items[i]);
        const size_t errors = errors_with(compiler, given, &kept);
        if (errors < fewest || errors == 0)
            fewest = errors;
        else
            kept.count--;
    }
    return with_reductions(compiler->arena, given, &kept);
}

Attempt attempt(Compiler *compiler, const PipelineOptions *options, const Nest *parsed) {
    Attempt made = {
        {.nest = parsed}, diags_deferred(compiler->arena), .dump = text_new(compiler->arena)};
    Diags *const diags = compiler->diags;
    PipelineOptions own = *options;
    compiler->diags = made.diags;
    own.dump = &made.dump;
    for (const Stage *stage = stages; stage < stages + COUNT_OF(stages) && !made.fault; stage++)
        if (!run_stage(compiler, &own, stage, &made.launch))
            made.fault = stage->fault ? stage->fault : FAULT_OTHER;
    compiler->diags = diags;
    return made;
}
