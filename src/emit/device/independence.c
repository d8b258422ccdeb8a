#include "emit/device/independence.h"

#include "footprint/root_ranges.h"

static void add_tests(StringVec *calls, const Notation *notation, const char *method,
                      const Hazards *hazards) {
    VEC_EACH (hazard, *hazards)
        VEC_PUSH(notation->arena, *calls,
                 arena_printf(notation->arena, ".%s(%s)", method, notate_facts(notation, hazard)));
}

static void add_collisions(StringVec *calls, const Notation *notation, const char *method,
                           const Traffic *traffic) {
    if (traffic->is_unproved)
        VEC_PUSH(notation->arena, *calls, arena_printf(notation->arena, ".%s()", method));
    else
        add_tests(calls, notation, method, &traffic->hazards);
}

static bool has_patterns(const Traffic *traffic) { return traffic && traffic->patterns.count > 0; }

void add_doubts(StringVec *calls, const LaunchPlan *launch, const Notation *notation,
                const Object *object) {
    const Traffic *traffic = dependence_traffic(launch->dependence, object);
    if (has_patterns(traffic)) {
        add_collisions(calls, notation, "may_collide", traffic);
        add_tests(calls, notation, "may_wrap", &traffic->wraps);
    }
    if (launch->checker && map_get(&launch->checker->whole.steering, object))
        VEC_PUSH(notation->arena, *calls,
                 map_get(&launch->checker->alone.steering, object) ? ".steers()"
                                                                   : ".steers_if_arrays_overlap()");
}

static size_t loop_number(const Trace *trace, const TracedLoop *loop) {
    size_t number = 0;
    while (trace->all_loops.items[number] != loop)
        number++;
    return number + 1;
}

static const char *pattern_line(const Dependence *dependence, const Notation *notation,
                                size_t array, const Pattern *pattern) {
    Text line = text_new(notation->arena);
    const char *verb = pattern->is_write ? "writes" : "reads";
    if (!pattern->start)
        text_printf(&line, ".%s_anywhere(%zu)", verb, array);
    else
        text_printf(&line, ".%s(%zu, %s, %s%s%s)", verb, array, notate(notation, pattern->start),
                    notate(notation, pattern->size), pattern->conditions.count ? ", " : "",
                    notate_facts(notation, &pattern->conditions));
    VEC_EACH (axis, pattern->axes) {
        const ParallelLoop *marked = axis->loop->marked;
        const bool is_parallel =
            marked && !(marked->nest->launch && marked->nest->directive->independent);
        text_printf(&line, ".%s(%zu, %s, %s, %s)",
                    is_parallel                                    ? "parallel"
                    : loop_is_chosen(dependence, axis->loop->stmt) ? "chosen"
                                                                   : "serial",
                    loop_number(dependence->trace, axis->loop), notate(notation, axis->stride),
                    notate(notation, axis->first), notate(notation, axis->last));
    }
    const Site *site = pattern->site;
    if (site->sharing != SHARING_NONE && site->sharing != SHARING_LAST_WINS)
        text_printf(&line, ".shares%s(%u)",
                    site->sharing == SHARING_ATOMIC_IF_NEEDED ? "_if_atomic" : "", site->group);
    return text_string(&line);
}

static void emit_other_doubts(Generator *generator, Text *out, const Notation *notation) {
    const Dependence *dependence = generator->launch->dependence;
    StringVec calls = {0};
    VEC_EACH (object, dependence->objects) {
        const Traffic *traffic = dependence_traffic(dependence, *object);
        if (has_patterns(traffic) || !(*object)->is_written)
            continue;
        add_collisions(&calls, notation, "needs_check", traffic);
        add_tests(&calls, notation, "needs_check", &traffic->wraps);
    }
    Map printed = {0};
    VEC_EACH (call, calls) {
        if (!map_get_string(&printed, *call))
            text_line(out, "%s%s;", own_name(generator, "stub"), *call);
        map_put_string(generator->arena, &printed, *call, generator);
    }
}

void emit_patterns(Generator *generator, Text *out, const Notation *notation) {
    const LaunchPlan *launch = generator->launch;
    emit_other_doubts(generator, out, notation);
    StringVec lines = {0};
    for (size_t array = 0; array < launch->footprint->roots.count; array++) {
        const Traffic *traffic = dependence_traffic(
            launch->dependence, launch->footprint->roots.items[array].ranges->object);
        for (size_t i = 0; traffic && i < traffic->patterns.count; i++)
            VEC_PUSH(
                generator->arena, lines,
                pattern_line(launch->dependence, notation, array, &traffic->patterns.items[i]));
    }
    if (lines.count == 0)
        return;
    const char *name = own_name(generator, "patterns"), *adder = own_name(generator, "add");
    text_open(out, "const auto %s = [&](gpupp::patterns &%s)", name, adder);
    VEC_EACH (line, lines)
        text_line(out, "%s%s;", adder, *line);
    text_close(out, ";");
    text_line(out, "%s.follows(%zu, %s);", own_name(generator, "stub"), lines.count, name);
}
