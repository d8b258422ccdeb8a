#include "pipeline/pipeline.h"

#include "check/checks.h"
#include "facts/flow/liveness.h"
#include "pipeline/marks.h"
#include "pipeline/spelling.h"
#include "pipeline/suggest.h"
#include "schedule/arrangement.h"
#include "schedule/time_loops.h"
#include <inttypes.h>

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

/* One unit on its way. */
typedef struct {
    Marks marks;
    /* Of the latest round. */
    Compiler compiler;
    Text dump;
    LaunchVec chosen;
    bool awaits_link;
} Work;

/* Unless `is_whole`, it passes over the launches that are settled. Returns whether the unit
 * changed. */
static bool choose_launches(Work *work, PipelineOptions options, bool is_whole) {
    Arena *arena = work->marks.arena;
    const Unit *unit = work->marks.unit;
    *work = (Work){work->marks,
                   {arena, diags_deferred(arena), unit, options.backend, options.is_plain,
                    options.may_lack_directives, .calls = calls_new(arena, unit->dialect)},
                   .dump = text_new(arena)};
    Compiler *compiler = &work->compiler;
    compiler->flow = flow_new(arena, compiler->calls);
    compiler->liveness = liveness_new(arena, compiler->calls, compiler->flow, unit);
    options.dump = &work->dump;

    const LaunchVec candidates = find_launches(compiler);
    VEC_EACH (launch, candidates) {
        if (!is_whole && mark_is_settled(&work->marks, launch->nest->origin))
            continue;
        const Choice choice = choose_spelling(compiler, &options, launch->nest);
        if (!review_launch(&work->marks, compiler, launch->nest, &choice))
            continue;
        if (choice.main.fault && options.may_await_link &&
            needs_other_files(compiler, launch->nest))
            work->awaits_link = true;
        else if (launch->nest->directive->author == BY_USER)
            diags_replay(choice.main.diags, compiler->diags);
        if (!choice.offer.fault)
            take(compiler, &options, &choice.offer, &work->chosen);
        take(compiler, &options, &choice.main, &work->chosen);
    }
    return revise_marks(&work->marks);
}

/* A kernel may reach any unit's marks, so the last round is a whole one that changes none. */
static void choose_everywhere(Work *works, size_t count, const PipelineOptions *options) {
    for (bool is_whole = true;;) {
        bool has_changed = false;
        for (Work *work = works; work < works + count; work++)
            has_changed |= work->marks.unit && choose_launches(work, *options, is_whole);
        if (is_whole && !has_changed)
            return;
        is_whole = !has_changed;
    }
}

static Translated plan_work(Work *work, Diags *diags, PipelineOptions options) {
    Compiler *compiler = &work->compiler;
    if (work->awaits_link)
        work->chosen.count = 0;
    VEC_EACH (place, work->marks.left_for_order) {
        diag_warning(compiler->diags, *place,
                     "this loop is not launched, since that would reorder its floating-point sums");
        diag_note(compiler->diags, *place,
                  "to allow that, move the pragma here, or build with -fassociative-math");
    }
    LaunchVec all = work->chosen;
    Text *dump = options.dump;
    options.dump = &work->dump;
    if (diags_error_count(compiler->diags) == 0)
        add_time_loops(compiler, &options, &all);
    UnitPlan *plan = plan_unit(compiler, &all);
    plan->awaits_link = work->awaits_link;
    if (dump)
        text_append(dump, text_string(&work->dump));
    if (!compiler->unit->is_optional)
        diags_replay(compiler->diags, diags);
    return (Translated){diags_error_count(compiler->diags) ? NULL : plan,
                        .refusals = work->marks.refusals, .unwritten = marks_left(&work->marks)};
}

static void add_exports(Arena *arena, Exports *exports, const UnitPlan *plan) {
    VEC_EACH (launch, plan->launches)
        VEC_EACH (passed, (*launch)->passed) {
            Symbol *symbol = passed->symbol;
            if (passed->text || symbol->storage != STORAGE_STATIC ||
                symbol->unit == plan->unit->file || map_get(&exports->names, symbol))
                continue;
            const Unit *home = map_get(&plan->unit->surroundings->linked, symbol->unit);
            map_put(arena, &exports->names, symbol,
                    arena_printf(arena, "gpupp_address_of_%s_%" PRIx64 "_%zu", symbol->name,
                                 home->fingerprint, exports->symbols.count));
            VEC_PUSH(arena, exports->symbols, symbol);
        }
}

/* Those of one link get their guards together; any other gets them alone. */
static void add_residency(Arena *arena, Translated *first, size_t count) {
    UnitVec units = {0};
    Map launched = {0};
    Exports *exports = ARENA_NEW(arena, Exports);
    for (const Translated *unit = first; unit < first + count; unit++) {
        if (!unit->plan)
            continue;
        VEC_PUSH(arena, units, (Unit *)unit->plan->unit);
        VEC_EACH (launch, unit->plan->launches)
            map_add(arena, &launched, (*launch)->outer.nest->origin);
        add_exports(arena, exports, unit->plan);
    }
    const Residency *next = units.count ? plan_residency(arena, &units, launched) : NULL;
    for (Translated *unit = first; unit < first + count; unit++) {
        unit->exports = exports;
        if (unit->plan && next)
            unit->residency = *next++;
    }
}

TranslatedVec translate_units(Arena *arena, Diags *diags, const UnitVec *units,
                              const PipelineOptions *options, bool *has_marked) {
    Work *works = arena_alloc(arena, units->count * sizeof *works);
    bool are_linked = false;
    for (size_t i = 0; i < units->count; i++) {
        const Unit *unit = units->items[i];
        works[i].marks = (Marks){.arena = arena, .unit = unit};
        are_linked |= unit && unit->surroundings->linked.count > 0;
        if (unit && unit->launches_openmp_loops)
            mark_openmp_loops(&works[i].marks);
        if (unit && options->suggests)
            mark_likely_loops(&works[i].marks);
    }
    choose_everywhere(works, units->count, options);

    TranslatedVec translated = {0};
    for (size_t i = 0; i < units->count; i++) {
        VEC_PUSH(arena, translated,
                 units->items[i] ? plan_work(&works[i], diags, *options) : (Translated){0});
        *has_marked |= works[i].marks.has_changed_unit;
    }
    if (options->suggests)
        drop_inner_suggestions(arena, &translated);
    for (size_t i = 0; !options->suggests && i < (are_linked ? 1 : units->count); i++)
        add_residency(arena, &translated.items[i], are_linked ? units->count : 1);
    return translated;
}
