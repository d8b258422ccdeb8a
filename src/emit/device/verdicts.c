#include "emit/device/verdicts.h"

#include "algebra/notation.h"
#include "emit/common/spelling.h"
#include "ir/expr.h"

typedef struct {
    Arena *arena;
    const Nest *launch;
} Names;

static const char *spell_input(const Atom *atom, void *context) {
    const Names *names = context;
    if (atom->kind == ATOM_TRIPS)
        return arena_printf(
            names->arena, "trips(%s)",
            names->launch->loops.items[poly_constant_term(atom->operands[0])].counter->name);
    const char *text = expr_describe(names->arena, atom->expr);
    return atom->kind == ATOM_INPUT
               ? text
               : arena_printf(names->arena, "(a %s in %s)",
                              atom->kind == ATOM_LOAD ? "number" : "length", text);
}

static const char *pair_text(Arena *arena, const Verdict *verdict) {
    const char *source = expr_describe(arena, verdict->source->expr);
    if (expr_equal(verdict->source->expr, verdict->sink->expr))
        return arena_printf(arena, "'%s' may repeat", source);
    return arena_printf(arena, "'%s' may meet '%s'", source,
                        expr_describe(arena, verdict->sink->expr));
}

static const char *conditions_text(const Notation *notation, const Verdict *verdict) {
    StringVec hazards = {0};
    VEC_EACH (hazard, verdict->hazards)
        VEC_PUSH(notation->arena, hazards, notate_facts(notation, hazard));
    if (verdict->needs_rows_apart)
        VEC_PUSH(notation->arena, hazards, "rows share memory");
    return string_join(notation->arena, &hazards, ", or ");
}

static bool is_spread(const LaunchPlan *launch, const LoopVerdict *loop) {
    return loop->is_marked || loop_is_chosen(launch->dependence, loop->stmt);
}

static const char *kind_text(const Notation *notation, const LaunchPlan *launch,
                             const LoopVerdict *loop) {
    Arena *arena = notation->arena;
    const Verdict *verdict = &loop->verdict;
    switch (verdict->kind) {
    case VERDICT_PARALLEL: return "parallel, proved";
    case VERDICT_PARALLEL_IF:
        return arena_printf(arena, "parallel unless %s%s", conditions_text(notation, verdict),
                            is_spread(launch, loop) ? ", which each launch tests" : "");
    case VERDICT_TESTED:
        return arena_printf(arena, "tested at each launch, since %s", pair_text(arena, verdict));
    case VERDICT_CHECKED:
        return arena_printf(arena, "checked on the device, since %s", pair_text(arena, verdict));
    case VERDICT_TRUSTED: return "parallel, as 'independent' says";
    case VERDICT_SERIAL: break;
    }
    return arena_printf(arena, "serial, since %s",
                        verdict->obstacle ? verdict->obstacle : pair_text(arena, verdict));
}

static void add_names(Text *line, const char *what, const StringVec *names) {
    if (names->count)
        text_printf(line, "; %s %s", what, string_join(line->arena, names, ", "));
}

static void report_second_names(Text *out, const LaunchPlan *launch) {
    StringVec names = {0};
    VEC_EACH (object, launch->dependence->objects)
        if (dependence_traffic(launch->dependence, *object)->has_second_name)
            VEC_PUSH(out->arena, names, (*object)->name);
    VEC_EACH (held, launch->held)
        VEC_PUSH(out->arena, names, expr_describe(out->arena, held->lvalue));
    const size_t in_memory = names.count;
    VEC_EACH (reduction, launch->outer.nest->reductions) {
        const Symbol *whole =
            reduction->is_inferred ? NULL : expr_variable(reduction->clause->target.base.expr);
        if (!reduction->is_inferred && (!whole || symbol_may_have_alias(whole)))
            VEC_PUSH(out->arena, names, reduction->clause->target.base.text);
    }
    if (names.count > 1 && in_memory > 0 && !launch->outer.nest->directive->independent)
        text_line(out, "tested for overlap at each launch: %s",
                  string_join(out->arena, &names, ", "));
}

void report_verdicts(Text *out, Calls *calls, const LaunchPlan *launch) {
    Arena *arena = out->arena;
    const Notation notation = {arena, spell_input, &(Names){arena, launch->outer.nest},
                               "",    NULL,        false};
    const LoopVerdicts all = judge_all_loops(arena, calls, launch->dependence);
    VEC_EACH (loop, all) {
        Text line = text_new(arena);
        LoopForm form;
        if (loop->is_marked && launch->outer.nest->is_serial)
            continue;
        text_append(&line, "loop ");
        if (loop_counts(arena, loop->stmt, &form))
            text_printf(&line, "over %s ", symbol_describe(form.counter));
        text_printf(&line, "at %s%s: %s", place_text(arena, loop->stmt->place),
                    is_spread(launch, loop) ? "" : ", run in order",
                    kind_text(&notation, launch, loop));
        add_names(&line, "atomic updates of", &loop->verdict.atomics);
        add_names(&line, "the last store wins in", &loop->verdict.last_stores);
        if (loop->verdict.kind != VERDICT_SERIAL)
            add_names(&line, "as a reduction of", &loop->verdict.sums);
        text_line(out, "%s", text_string(&line));
    }
    report_second_names(out, launch);
}

StringVec describe_spread_loops(Arena *arena, Calls *calls, const LaunchPlan *launch) {
    const Notation notation = {arena, spell_input, &(Names){arena, launch->outer.nest},
                               "",    NULL,        false};
    const LoopVerdicts all = judge_all_loops(arena, calls, launch->dependence);
    StringVec lines = {0};
    VEC_EACH (loop, all) {
        LoopForm form;
        if (is_spread(launch, loop) && !(loop->is_marked && launch->outer.nest->is_serial) &&
            loop_counts(arena, loop->stmt, &form))
            VEC_PUSH(arena, lines,
                     arena_printf(arena, "the loop over %s is %s", symbol_describe(form.counter),
                                  kind_text(&notation, launch, loop)));
    }
    return lines;
}
