/* --report: what was decided for each loop. */
#include "emit/common/spelling.h"
#include "emit/device/verdicts.h"
#include "emit/emit.h"

#include <stdlib.h>
#include <string.h>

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

static void report_stay(Text *out, const Residency *residency, const LaunchPlan *launch) {
    const Function *function = launch->outer.nest->function;
    const char *why = map_get(&residency->unguarded, function);
    if (map_get(&residency->staying, nest_as_written(launch->outer.nest)))
        text_line(out, "residency: heap and static data stays on the device");
    else if (why)
        text_line(out, "residency: none, since this is in '%s', which %s", function->name, why);
    else
        text_line(out, "residency: none, since this is in code that is flushed as a whole");
}

typedef struct {
    Place place;
    const char *text;
} Trip;

typedef VEC(Trip) Trips;

/* Where a function that only this file can call returns to unseen code, the call is listed. */
static void add_return(Arena *arena, Trips *trips, const Guard *frame) {
    const Function *function = frame->function;
    if (function->is_static && !function->is_address_taken)
        return;
    const char *caller =
        strcmp(function->name, "main") == 0 ? "" : ", to a caller that gpupp cannot see";
    VEC_PUSH(arena, *trips,
             (Trip){frame->place,
                    arena_printf(arena, "the return from '%s'%s", function->name, caller)});
}

static void add_trips(Arena *arena, Trips *trips, const Guard *guard) {
    if (guard->kind == GUARD_FRAME)
        add_return(arena, trips, guard);
    VEC_EACH (demand, guard->demands)
        if (demand->why && !demand->is_for_listed)
            VEC_PUSH(
                arena, *trips,
                (Trip){guard->place,
                       arena_printf(arena, "%s%s%s%s", demand->why,
                                    demand->use == USE_READ ? " (the device keeps a copy)" : "",
                                    demand->remedy ? "; to avoid that, " : "",
                                    demand->remedy ? demand->remedy : "")});
}

static int compare_trips(const void *first, const void *second) {
    const Trip *a = first, *b = second;
    if (a->place.offset != b->place.offset)
        return a->place.offset < b->place.offset ? -1 : 1;
    return strcmp(a->text, b->text);
}

static void report_residency(Text *out, const Translated *unit) {
    Trips trips = {0};
    VEC_EACH (guard, unit->residency.guards)
        add_trips(out->arena, &trips, guard);
    if (trips.count == 0)
        return;
    qsort(trips.items, trips.count, sizeof(Trip), compare_trips);
    text_line(out, "%s: residency ends, and all data that gpu_data does not list goes back, at",
              unit->plan->unit->file->path);
    out->depth++;
    VEC_EACH (trip, trips)
        text_line(out, "%s: %s", place_text(out->arena, trip->place), trip->text);
    out->depth--;
}

static void report_launch(Text *out, Calls *calls, const Residency *residency,
                          const LaunchPlan *launch) {
    Arena *arena = out->arena;
    const Nest *nest = launch->outer.nest;
    text_line(out, "%s: %s in %s, kernel %s", place_text(arena, nest->directive->place),
              nest->host_loop                            ? "host loop around launches"
              : nest->directive->author == BY_OPENMP     ? "OpenMP loop"
              : nest->directive->author == BY_OUTER_LOOP ? "loop inside a serial gpu_launch"
                                                         : "gpu_launch",
              nest->function->name, launch->name);
    out->depth++;
    if (launch->offer)
        text_line(out, "used %s; else the next one is",
                  launch->offer == OFFER_IF_LONG ? "for many iterations" : "where its tests pass");
    if (!nest->host_loop)
        report_verdicts(out, calls, launch);
    const StringVec schedule = describe_schedule(arena, nest, launch->outer.spread.fastest_loop);
    if (launch_tiling(launch))
        VEC_EACH (part, launch_tiling(launch)->parts)
            text_line(out, "schedule: %s", describe_contraction(arena, *part));
    VEC_EACH (line, schedule)
        text_line(out, "schedule: %s", *line);
    if (nest->host_loop) {
        out->depth--;
        return;
    }
    if (!launch_has_teams(launch))
        report_mapping(out, &launch->outer);
    report_variables(out, nest);
    StringVec shared = {0}, of_team = {0};
    VEC_EACH (placed, launch->placed)
        if (placed->home == HOME_TEAM)
            VEC_PUSH(arena, of_team, placed->symbol->name);
        else if (placed->home != HOME_SCRATCH)
            VEC_PUSH(arena, shared, placed->symbol->name);
    report_names(out, "in shared memory", &shared);
    report_names(out, "one for each team", &of_team);
    VEC_EACH (root, launch->footprint->roots)
        text_line(out, "array %s: %s", root->name, root_describe(arena, root));
    report_stay(out, residency, launch);
    VEC_EACH (inner, launch->inner) {
        text_line(out, "%s: gpu_loop", place_text(arena, inner->nest->directive->place));
        out->depth++;
        report_mapping(out, inner);
        report_variables(out, inner->nest);
        out->depth--;
    }
    out->depth--;
}

const char *emit_report(Arena *arena, const Translated *unit) {
    Text out = text_new(arena);
    VEC_EACH (launch, unit->plan->launches)
        report_launch(&out, unit->plan->calls, &unit->residency, *launch);
    VEC_EACH (refusal, unit->refusals)
        text_line(&out, "%s: OpenMP loop, not launched: %s: %s", place_text(arena, refusal->place),
                  place_text(arena, refusal->cause), refusal->why);
    report_residency(&out, unit);
    return text_string(&out);
}
