#include "memory/mapping/host_loop.h"

#include "base/device.h"
#include "base/error.h"
#include "memory/coherence/automatic.h"
#include "memory/coherence/listed.h"
#include "memory/coherence/sharing.h"
#include "memory/mapping/launch_state.h"

/* Returns whether all that the loop may touch is known. */
static bool find_needs(Layout *layout, const gpupp_array *arrays, size_t count) {
    bool is_all_known = true;
    LIST_RESERVE(layout->needs, count);
    for (size_t i = 0; i < count; i++)
        is_all_known &=
            gpupp_find_need(&arrays[i], array_pointer(&arrays[i]),
                            &layout->needs.items[layout->needs.count++]) == PROBLEM_NONE;
    return is_all_known;
}

static void refuse_device_memory(const Layout *layout) {
    for (size_t i = 0; i < layout->needs.count; i++) {
        const Need *need = &layout->needs.items[i];
        if (need->home == HOME_DEVICE && !gpupp_device_shares((void *)need->pointer))
            gpupp_fail(layout->place,
                       "'%s' is device memory, so this loop cannot run on the host, as a false "
                       "if() or GPUPP_VERIFY=1 would have it",
                       need->name);
    }
}

static void hand_over(const Layout *layout, const Table *table) {
    Copies copies = {.direction = COPY_DOWNLOAD, .cause = COPY_FOR_LAUNCH, .place = layout->place};
    for (size_t i = 0; i < layout->needs.count; i++) {
        gpupp_copies_refresh_table(&copies, table, layout->needs.items[i].read);
        gpupp_copies_refresh_table(&copies, table, layout->needs.items[i].written);
    }
    gpupp_copies_run(&copies);
    for (size_t i = 0; i < layout->needs.count; i++)
        gpupp_table_host_writes(table, layout->needs.items[i].written);
}

void gpupp_data_to_host(const char *place, const gpupp_array *arrays, size_t count) {
    if (!gpupp_device_if_started())
        return;
    LaunchData *data = gpupp_launch_data_begin(place);
    gpupp_listed_lock();
    const bool is_known = find_needs(&data->layout, arrays, count);
    refuse_device_memory(&data->layout);
    const bool has_data = gpupp_automatic()->block_count > 0 || gpupp_listed()->block_count > 0;
    if ((has_data && gpupp_follow_links(&data->layout) != PROBLEM_NONE) || !is_known)
        gpupp_automatic_evict(EVERYTHING, place, COPY_FOR_UNSEEN_CODE);
    hand_over(&data->layout, gpupp_automatic());
    hand_over(&data->layout, gpupp_listed());
    for (size_t i = 0; i < count; i++)
        gpupp_sharing_host_writes(data->layout.needs.items[i].written);
    gpupp_listed_unlock();
    gpupp_launch_data_end(data);
}

static bool is_newer_in(const Table *table, Range range) {
    Range rest = range, found;
    for (Block *block; (block = gpupp_table_next(table, &rest));) {
        Range part = range_common(range, block->host);
        if (gpupp_spans_next(&block->spans, &part, DEVICE_NEWER, &found))
            return true;
    }
    return false;
}

bool gpupp_data_is_on_host(const gpupp_array *arrays, size_t count) {
    LaunchData *data = gpupp_launch_data_begin(NULL);
    Layout *layout = &data->layout;
    gpupp_listed_lock();
    bool is_on_host =
        find_needs(layout, arrays, count) && gpupp_follow_links(layout) == PROBLEM_NONE;
    for (const Need *need = layout->needs.items;
         is_on_host && need < layout->needs.items + layout->needs.count; need++)
        is_on_host = need->home != HOME_DEVICE && need->home != HOME_LISTED &&
                     !is_newer_in(gpupp_automatic(), need_touched(need));
    gpupp_listed_unlock();
    gpupp_launch_data_end(data);
    return is_on_host;
}
