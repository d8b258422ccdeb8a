#include "pipeline/spelling.h"

#include "respell/respell.h"
#include "schedule/arrangement.h"

static const Attempt *first_of(const Choice *choice) {
    return choice->offer.fault ? &choice->main : &choice->offer;
}

static bool is_tiled(const Attempt *made) {
    return made->launch.nest->arrangement && made->launch.nest->arrangement->tiling;
}

static size_t spread_loops(const Attempt *made) {
    const Nest *nest = made->launch.nest;
    return made->launch.dependence->launch->loops.count - nest->is_serial +
           (nest->arrangement ? nest->arrangement->chosen.count : 0);
}

static bool is_better(const Attempt *made, const Attempt *other) {
    if (attempt_is_proved(made) < attempt_is_proved(other) ||
        made->launch.nest->is_serial > other->launch.nest->is_serial)
        return false;
    return is_tiled(made) != is_tiled(other) ? is_tiled(made)
                                             : spread_loops(made) > spread_loops(other);
}

Choice choose_spelling(Compiler *compiler, const PipelineOptions *options, const Nest *parsed) {
    const Choice written = choose_way(compiler, options, parsed);
    const bool is_hopeless = written.main.fault == FAULT_OTHER && !written.main.launch.dependence;
    const Nest *nest = is_hopeless ? NULL : respell_inner_loops(compiler, parsed);
    if (!nest)
        return written;
    const Choice respelt = choose_way(compiler, options, nest);
    return !respelt.main.fault &&
                   (written.main.fault || is_better(first_of(&respelt), first_of(&written)))
               ? respelt
               : written;
}
