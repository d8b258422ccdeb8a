#include "memory/mapping/launch_state.h"

#include "base/error.h"
#include "base/held.h"
#include "base/threads.h"
#include "memory/coherence/automatic.h"
#include "memory/coherence/listed.h"

#include <stdlib.h>
#include <string.h>

static _Thread_local LaunchData current;
static _Thread_local bool is_registered;

static void end_thread(void *unused) {
    (void)unused;
    gpupp_automatic_thread_ends();
    Layout *layout = &current.layout;
    free(layout->needs.items);
    free(layout->patches.items);
    free(layout->tables.items);
    free(layout->order.items);
    free(layout->groups.items);
    free(layout->temporaries.items);
    free(gpupp_holding()->values.items);
    *gpupp_holding() = (Holding){0};
    current = (LaunchData){0};
    is_registered = false;
}

static void hold_blocks(bool is_held) {
    for (size_t i = 0; current.arrays && i < current.layout.groups.count; i++)
        if (current.layout.groups.items[i].stays)
            current.layout.groups.items[i].block->is_held = is_held;
}

void gpupp_make_room_beside_launch(const char *place) {
    hold_blocks(true);
    gpupp_automatic_evict(EVERYTHING, place, COPY_FOR_ROOM);
    hold_blocks(false);
}

/* The error handler and the atexit functions are host code that gpupp cannot see. */
static void recover(const char *place) {
    static _Thread_local bool is_recovering;
    if (is_recovering)
        return;
    is_recovering = true;
    hold_blocks(false);
    gpupp_launch_data_end(&current);
    gpupp_listed_unlock_all();
    gpupp_automatic_rescue(place);
    is_recovering = false;
}

__attribute__((constructor(101))) static void set_up(void) { gpupp_before_failure(recover); }

LaunchData *gpupp_launch_data_begin(const char *place) {
    if (!is_registered) {
        gpupp_at_thread_end(end_thread);
        is_registered = true;
    }
    current.layout.place = place;
    return &current;
}

static void release_sections(LaunchData *data) {
    if (!data->holds_lock)
        gpupp_listed_lock_to_add();
    data->holds_lock = true;
    for (size_t i = 0; i < data->layout.groups.count; i++)
        if (data->layout.groups.items[i].is_listed)
            gpupp_listed_launch_ends(data->layout.groups.items[i].block);
}

void gpupp_launch_data_end(LaunchData *data) {
    Layout *layout = &data->layout;
    for (size_t i = 0; data->arrays && i < data->array_count; i++)
        memcpy(data->arrays[i].slot, &layout->needs.items[i].pointer, sizeof(void *));
    if (data->has_images)
        gpupp_drop_images(layout);
    if (layout->temporaries.count > 0)
        gpupp_drop_temporaries(layout);
    if (data->uses_sections)
        release_sections(data);
    if (data->holds_lock)
        gpupp_listed_unlock();

    layout->needs.count = layout->patches.count = layout->order.count = layout->groups.count = 0;
    layout->tables.count = 0;
    layout->has_dead_links = false;
    data->arrays = NULL;
    data->keeps_tables = data->uses_sections = data->has_images = data->holds_lock = false;
}
