#include "driver/passes.h"

#include <stdlib.h>

enum { MOST_PASSES = 4 };

typedef struct {
    UnitVec units;
    TranslatedVec translated;
    Diags *diags;
    Text dump;
} Pass;

static void translate_pass(const Invocation *run, Arena *parsed, Pass *pass) {
    const PipelineOptions options = {.backend = run->backend,
                                     .is_plain = last_option(&run->arguments, "--plain"),
                                     .may_lack_directives = diags_error_count(pass->diags) > 0,
                                     .verifies = getenv("GPUPP_VERIFY_STAGES") != NULL,
                                     .dumped_stage = last_value(&run->arguments, "--dump"),
                                     .dump = &pass->dump,
                                     .suggests = last_option(&run->arguments, "--suggest"),
                                     .may_await_link =
                                         last_option(&run->arguments, "--may-await-link")};
    const uint64_t checksum = options.verifies ? arena_checksum(parsed) : 0;
    bool has_marked = false;
    pass->translated =
        translate_units(run->arena, pass->diags, &pass->units, &options, &has_marked);
    if (options.verifies && !has_marked && arena_checksum(parsed) != checksum)
        diag_error(pass->diags, NO_PLACE, "a fault in gpupp: a stage changed the parsed program");
}

/* Before the pass is translated, for its directives; afterwards, for its guards. */
static bool write_out_hidden(const Invocation *run, const InputVec *inputs, Flattening *so_far,
                             const Pass *pass) {
    bool has_changed = false;
    for (size_t i = 0; i < inputs->count && !last_option(&run->arguments, "--suggest"); i++) {
        const Unit *unit = pass->units.items[i];
        has_changed |= unit && front_write_out(run->arena, &inputs->items[i], &so_far[i], unit,
                                               pass->translated.count
                                                   ? &pass->translated.items[i].residency.hidden
                                                   : &unit->hidden);
    }
    return has_changed;
}

static bool is_worse(const Pass *pass, const Pass *best) {
    bool has_lost_unit = false;
    for (size_t i = 0; i < best->units.count; i++)
        has_lost_unit |= best->units.items[i] && !pass->units.items[i];
    return best->diags && !diags_error_count(best->diags) &&
           (has_lost_unit || diags_error_count(pass->diags));
}

TranslatedVec translate_inputs(const Invocation *run, Arena *parsed, const InputVec *inputs,
                               Text *dump) {
    Flattening *so_far = arena_alloc(run->arena, inputs->count * sizeof *so_far);
    Pass best = {0};
    for (int number = 1;; number++) {
        Pass pass = {.diags = diags_deferred(run->arena), .dump = text_new(run->arena)};
        pass.units = front_parse(parsed, pass.diags, inputs);
        if (number < MOST_PASSES && write_out_hidden(run, inputs, so_far, &pass))
            continue;
        translate_pass(run, parsed, &pass);
        if (is_worse(&pass, &best))
            break;
        best = pass;
        if (number == MOST_PASSES || diags_error_count(pass.diags) ||
            !write_out_hidden(run, inputs, so_far, &pass))
            break;
    }
    diags_replay(best.diags, run->diags);
    text_append(dump, text_string(&best.dump));
    return best.translated;
}
