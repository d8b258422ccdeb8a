#include "pipeline/pipeline.h"

#include "check/checks.h"
#include "facts/flow/liveness.h"
#include "pipeline/choice.h"
#include "schedule/arrangement.h"
#include "schedule/time_loops.h"

static void take(Compiler *compiler, const PipelineOptions *options, const Attempt *made,
                 LaunchVec *launches) {
    if (options->dumped_stage)
        text_append(options->dump, text_string(&made->dump));
    if (!made->fault)
        VEC_PUSH(compiler->arena, *launches, made->launch);
}

/* These are only an offer, so one that fails says nothing. */
static void add_time_loops(Compiler *compiler, const PipelineOptions *options,
                           LaunchVec *launches) {
    const TimeLoopVec loops = find_time_loops(compiler, launches);
    VEC_EACH (loop, loops) {
        Attempt made = attempt(compiler, options, as_serial_nest(compiler, loop->nest));
        if (made.fault || !time_loop_is_spread(loop, &made.launch))
            continue;
        made.launch.checker = NULL;
        take(compiler, options, &made, launches);
    }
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
    VEC_EACH (launch, candidates) {
        const Choice choice = choose_way(&compiler, options, launch->nest);
        diags_replay(choice.main.diags, diags);
        if (!choice.offer.fault)
            take(&compiler, options, &choice.offer, &chosen);
        take(&compiler, options, &choice.main, &chosen);
    }
    LaunchVec all = chosen;
    if (diags_error_count(diags) == errors)
        add_time_loops(&compiler, options, &all);
    const UnitPlan *plan = plan_unit(&compiler, &all);
    if (diags_error_count(diags) > errors)
        return (Translated){0};
    return (Translated){plan, plan_residency(&compiler, &chosen)};
}
