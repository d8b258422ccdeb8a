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

void placer_declare_entry(Placer *placer, const FunctionFacts *facts) {
    Home *home = map_get(&placer->homes, facts->function->unit);
    if (!facts->function->is_weak && map_add(placer->arena, &placer->entries, facts))
        VEC_PUSH(placer->arena, home->residency.entries, facts->function);
}

static Home *make_homes(Placer *placer, const UnitVec *units) {
    Home *homes = arena_alloc(placer->arena, units->count * sizeof *homes);
    for (Home *home = homes; home < homes + units->count; home++) {
        home->unit = units->items[home - homes];
        map_put(placer->arena, &placer->homes, home->unit->file, home);
        VEC_EACH (global, home->unit->globals)
            map_add(placer->arena, &home->globals, *global);
    }
    return homes;
}

static void place_guards(Placer *placer) {
    VEC_EACH (item, placer->functions.all) {
        const FunctionFacts *facts = *item;
        Home *home = map_get(&placer->homes, facts->function->unit);
        if (facts->why_unseen && home)
            map_put(placer->arena, &home->residency.unguarded, facts->function,
                    (void *)facts->why_unseen);
        else if (facts->is_editable &&
                 (facts->traits & LAUNCHES || is_called_back_in_region(&placer->functions, facts)))
            placer_enqueue(placer, facts);
        if (facts->is_editable && facts->traits & LAUNCHES)
            place_teams_of_one(placer, facts->function);
    }
    for (size_t i = 0; i < placer->queue.count; i++)
        place_in_function(placer, placer->queue.items[i]);
    VEC_EACH (facts, placer->functions.all)
        if ((*facts)->is_editable && (*facts)->traits & READS_CLOCK)
            place_clock_waits(placer, (*facts)->function);
}

const Residency *plan_residency(Arena *arena, const UnitVec *units, Map launched) {
    Placer placer = {.arena = arena,
                     .calls = calls_new(arena, units->items[0]->dialect),
                     .functions = functions_survey(arena, units, launched)};
    Home *homes = make_homes(&placer, units);
    place_guards(&placer);
    for (size_t i = 0; i < units->count; i++) {
        note_hidden_code(&placer, &homes[i]);
        list_trusted(&placer, &homes[i]);
    }
    Residency *all = arena_alloc(arena, units->count * sizeof *all);
    for (size_t i = 0; i < units->count; i++) {
        all[i] = homes[i].residency;
        VEC_EACH (guard, all[i].guards)
            if (guard->kind == GUARD_STAY)
                map_add(arena, &all[i].staying, guard->launch);
    }
    return all;
}
