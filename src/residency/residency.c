#include "residency/placer.h"

#include <gpupp/abi/host.h>

int placer_slot(Placer *placer, const char *text) {
    int *slot = map_get_string(&placer->slots, text);
    if (!slot) {
        slot = ARENA_NEW(placer->arena, int);
        *slot = placer->next_slot++ % GPUPP_SLOTS;
        map_put_string(placer->arena, &placer->slots, text, slot);
    }
    return *slot;
}

static bool is_called_back_in_region(const Functions *functions, const FunctionFacts *facts) {
    return functions->regions.has_any && facts->function->is_address_taken;
}

Residency plan_residency(const Compiler *compiler, const LaunchVec *launches) {
    Arena *arena = compiler->arena;
    const Unit *unit = compiler->unit;
    Placer placer = {.arena = arena,
                     .calls = compiler->calls,
                     .functions = functions_survey(arena, unit, launches)};
    VEC_EACH (global, unit->globals)
        map_put(arena, &placer.own_globals, *global, *global);
    VEC_EACH (item, placer.functions.all) {
        const FunctionFacts *facts = *item;
        if (facts->why_unseen)
            map_put(arena, &placer.result.unguarded, facts->function, (void *)facts->why_unseen);
        else if (facts->is_editable &&
                 (facts->traits & LAUNCHES || is_called_back_in_region(&placer.functions, facts)))
            placer_enqueue(&placer, facts);
    }
    for (size_t i = 0; i < placer.queue.count; i++)
        place_in_function(&placer, placer.queue.items[i]);

    VEC_EACH (facts, placer.functions.all)
        if ((*facts)->is_editable && (*facts)->traits & READS_CLOCK)
            place_clock_waits(&placer, (*facts)->function);
    VEC_EACH (guard, placer.result.guards)
        if (guard->kind == GUARD_STAY)
            map_add(arena, &placer.result.staying, guard->launch);

    return placer.result;
}
