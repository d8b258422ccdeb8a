/* --report: what was decided for each loop. */
#include "emit/emit.h"
#include "emit/spelling.h"

static void report_mapping(Text *out, const NestPlan *plan) {
    const Spread *spread = &plan->spread;
    text_line(out, "mapping: %s.%s.%s (%s)", level_name(spread->level),
              spread->axes[0] ? spread->axes : "x", fit_name(spread->fit), spread->reason);
    if (plan->nest->loops.count > 1)
        text_line(out, "collapsed: %zu loops%s, with '%s' the fastest", plan->nest->loops.count,
                  plan->is_ragged ? " whose inner bounds vary" : "",
                  plan->nest->loops.items[spread->fastest_loop].counter->name);
}

static void report_names(Text *out, const char *label, const StringVec *names) {
    if (names->count)
        text_line(out, "%s: %s", label, string_join(out->arena, names, ", "));
}

static void report_variables(Text *out, const Nest *nest) {
    Arena *arena = out->arena;
    StringVec by_value = {0}, private = {0}, reduced = {0};
    VEC_EACH (variable, nest->variables) {
        const Symbol *symbol = variable->symbol;
        if (variable->role == ROLE_VALUE) {
            if (symbol->type->kind != TYPE_POINTER && !symbol->host_text &&
                nest->directive->kind == DIRECTIVE_LAUNCH)
                VEC_PUSH(arena, by_value, symbol->name);
        } else if (variable->role != ROLE_MEMORY && variable->role != ROLE_REDUCED) {
            VEC_PUSH(arena, private,
                     arena_printf(arena, "%s%s", symbol->name,
                                  variable->is_read_later ? " (keeps its last value)" : ""));
        }
    }
    VEC_EACH (reduction, nest->reductions) {
        const ReduceItem *clause = reduction->clause;
        VEC_PUSH(arena, reduced,
                 arena_printf(arena, "%s:%s%s%s%s", reduce_op_name(clause->op),
                              clause->target.base.text, reduction->index ? "," : "",
                              reduction->index ? clause->index.text : "",
                              reduction->is_section ? " (a section)" : ""));
    }
    report_names(out, "by value", &by_value);
    report_names(out, "private", &private);
    report_names(out, "reductions", &reduced);
}

static void report_launch(Text *out, const LaunchPlan *launch) {
    Arena *arena = out->arena;
    const Nest *nest = launch->outer.nest;
    text_line(out, "%s: gpu_launch in %s, kernel %s", place_text(arena, nest->directive->place),
              nest->function->name, launch->name);
    out->depth++;
    report_mapping(out, &launch->outer);
    report_variables(out, nest);
    StringVec shared = {0};
    VEC_EACH (placed, launch->placed)
        if (placed->home != HOME_SCRATCH)
            VEC_PUSH(arena, shared, placed->symbol->name);
    report_names(out, "in shared memory", &shared);
    VEC_EACH (root, launch->footprint->roots)
        text_line(out, "array %s: %s", root->name, root_describe(arena, root));
    VEC_EACH (inner, launch->inner) {
        text_line(out, "%s: gpu_loop", place_text(arena, inner->nest->directive->place));
        out->depth++;
        report_mapping(out, inner);
        report_variables(out, inner->nest);
        out->depth--;
    }
    out->depth--;
}

const char *emit_report(Arena *arena, const UnitPlan *plan) {
    Text out = text_new(arena);
    VEC_EACH (launch, plan->launches)
        report_launch(&out, *launch);
    return text_string(&out);
}
