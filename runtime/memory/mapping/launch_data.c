#include "memory/mapping/launch_data.h"

#include "base/device.h"
#include "base/error.h"
#include "base/settings.h"
#include "memory/blocks/twins.h"
#include "memory/coherence/automatic.h"
#include "memory/coherence/listed.h"
#include "memory/coherence/sharing.h"
#include "memory/host/values.h"
#include "memory/mapping/launch_state.h"
#include "memory/mapping/recall.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* As a float, a double or an integer this is an unlikely result. */
enum { POISON_BYTE = 0xF7 };

static Problem find_needs(Layout *layout, const gpupp_array *arrays, size_t count, bool recalls) {
    LIST_RESERVE(layout->needs, count);
    bool has_links = false;
    for (size_t i = 0; i < count; i++) {
        const Problem problem = gpupp_find_need(&arrays[i], array_pointer(&arrays[i]),
                                                &layout->needs.items[layout->needs.count++]);
        if (problem != PROBLEM_NONE)
            return problem;
        has_links |= arrays[i].element && arrays[i].element->link_count > 0;
    }
    if (!has_links)
        return PROBLEM_NONE;
    if (recalls && gpupp_kept_any())
        gpupp_recall_tables(layout);
    return gpupp_follow_links(layout);
}

static Problem find(LaunchData *data, const gpupp_array *arrays, size_t count, bool recalls) {
    Layout *layout = &data->layout;
    gpupp_listed_lock();
    data->holds_lock = true;
    const Problem problem = find_needs(layout, arrays, count, recalls);
    if (problem != PROBLEM_NONE)
        return problem;
    for (size_t i = 0; i < layout->needs.count; i++)
        if (layout->needs.items[i].home == HOME_LISTED)
            gpupp_listed_end_wait(layout->needs.items[i].block);
    gpupp_form_groups(layout, arrays, count);
    return PROBLEM_NONE;
}

LaunchData *gpupp_data_find(const char *place, const gpupp_array *arrays, size_t count,
                            bool recalls, char *why_not) {
    LaunchData *data = gpupp_launch_data_begin(place);
    Problem problem = find(data, arrays, count, recalls);
    if (problem == PROBLEM_NONE && gpupp_has_recalled(&data->layout) &&
        !gpupp_recalled_are_apart(&data->layout)) {
        gpupp_data_cancel(data);
        problem = find(data, arrays, count, false);
    }
    if (problem == PROBLEM_NONE)
        return data;
    gpupp_explain_problem(&data->layout.needs.items[data->layout.needs.count - 1], problem,
                          why_not);
    if (problem != PROBLEM_UNKNOWN_SIZE)
        gpupp_fail(place, "%s", why_not);
    gpupp_data_cancel(data);
    return NULL;
}

static size_t bytes_missing(const Layout *layout, const Need *need) {
    const Group *group = group_of(layout, need);
    if (!group)
        return 0;
    Range rest = need_touched(need), found;
    const Block *block =
        group->is_listed ? need->block : gpupp_table_holding(gpupp_automatic(), rest);
    if (!block || !block_is_placed(block) || group_has_image(group))
        return range_size(group->extent);
    size_t bytes = 0;
    while (gpupp_spans_next(&block->spans, &rest, HOST_NEWER, &found))
        bytes += range_size(found);
    return bytes;
}

LaunchData *gpupp_data_find_on_device(const char *place, const gpupp_array *arrays, size_t count) {
    enum { LITTLE_BYTES = 16 << 10 };
    LaunchData *data = gpupp_launch_data_begin(place);
    const Problem problem = find(data, arrays, count, false);
    size_t missing = 0;
    for (size_t i = 0; problem == PROBLEM_NONE && i < data->layout.needs.count; i++)
        missing += bytes_missing(&data->layout, &data->layout.needs.items[i]);
    if (problem == PROBLEM_NONE && missing <= LITTLE_BYTES)
        return data;
    gpupp_data_cancel(data);
    return NULL;
}

void gpupp_data_cancel(LaunchData *data) {
    gpupp_launch_data_end(data);
    gpupp_automatic_wake_guards();
}

/* Returns whether something must come back as soon as the kernel ends. */
static inline bool take_groups(LaunchData *data) {
    bool must_wait = false;
    for (size_t i = 0; i < data->layout.groups.count; i++) {
        const Group *group = &data->layout.groups.items[i];
        bool has_image = group_has_image(group);
        group->block->misses = 0;
        data->has_images |= has_image;
        must_wait |= group->is_written && (has_image || !(group->stays || group->is_listed));
        if (!group->is_listed)
            continue;
        group->block->listing->launches++;
        data->uses_sections = true;
        data->holds_lock |= has_image || group->is_written;
    }
    return must_wait;
}

/* To the rest of the device's data, a copy made for one launch is an access by the host. */
static void borrow_from_tables(const Layout *layout) {
    const Table *tables[] = {gpupp_automatic(), gpupp_listed()};
    for (size_t t = 0; t < 2; t++) {
        if (tables[t]->block_count == 0)
            continue;
        for (size_t i = 0; i < layout->needs.count; i++) {
            const Need *need = &layout->needs.items[i];
            if (need->home != HOME_HOST || group_of(layout, need)->stays)
                continue;
            gpupp_fetch(tables[t], need_touched(need), layout->place, COPY_FOR_LAUNCH);
            gpupp_table_host_writes(tables[t], need->written);
        }
    }
}

static void send_ahead(const Layout *layout, Copies *uploads) {
    for (size_t i = 0; i < layout->needs.count; i++) {
        const Need *need = &layout->needs.items[i];
        if (!need->block || range_is_empty(need->block->walk.to_send))
            continue;
        bool goes_up = (need->uploads_read && !range_is_empty(need->read)) || need->uploads_written;
        if (goes_up)
            gpupp_copies_refresh(uploads, need->name, need->block, need->block->walk.to_send);
        need->block->walk.to_send = (Range){0};
    }
}

OUT_OF_LINE static void upload(LaunchData *data) {
    Layout *layout = &data->layout;
    Copies uploads = {.direction = COPY_UPLOAD, .cause = COPY_FOR_LAUNCH, .place = layout->place};
    /* First, so that the rest has the last word on which copy is newest. */
    if (!data->has_images)
        send_ahead(layout, &uploads);
    if (layout->temporaries.count > 0)
        borrow_from_tables(layout);
    if (data->has_images)
        gpupp_send_images(layout, &uploads);
    for (size_t i = 0; i < layout->needs.count; i++) {
        const Need *need = &layout->needs.items[i];
        const Group *group = group_of(layout, need);
        if (!group || group_has_image(group))
            continue;
        if (need->uploads_read && !range_is_empty(need->read))
            gpupp_copies_refresh(&uploads, need->name, need->block, need->read);
        if (need->uploads_written &&
            !range_contains(need->uploads_read ? need->read : (Range){0}, need->written))
            gpupp_copies_refresh(&uploads, need->name, need->block, need->written);
    }
    gpupp_copies_run(&uploads);
}

/* So that a wrong claim that all is written shows, even if the memory holds earlier results. */
OUT_OF_LINE static void poison_what_was_not_sent(const Layout *layout) {
    BackendStream *stream = gpupp_device_if_started()->stream;
    for (size_t i = 0; i < layout->needs.count; i++) {
        const Need *need = &layout->needs.items[i];
        const Group *group = group_of(layout, need);
        Range rest = need->written, found;
        while (group && !group_has_image(group) &&
               gpupp_spans_next(&need->block->spans, &rest, HOST_NEWER, &found))
            gpupp_check(gpupp_backend.fill(stream, block_device_address(need->block, found.begin),
                                           POISON_BYTE, range_size(found)),
                        layout->place, "fill '%s' on the GPU", need->name);
    }
}

static bool is_ready(const LaunchData *data) {
    const Layout *layout = &data->layout;
    bool is_all_ready = !data->has_images && layout->temporaries.count == 0;
    for (size_t i = 0; is_all_ready && i < layout->needs.count; i++) {
        const Need *need = &layout->needs.items[i];
        is_all_ready = !need->block || block_is_ready(need->block, need->read, need->written);
    }
    return is_all_ready;
}

static long int_sized(long number) {
    return number < -INT_MAX ? -INT_MAX : number > INT_MAX ? INT_MAX + 1L : number;
}

OUT_OF_LINE static gpupp_window window_of(const Layout *layout, const Need *need, uintptr_t shift) {
    Range touched = need_touched(need);
    /* A sanitizer that checks bounds is left to it, since it shows the statement. */
    if (need->is_unbounded ||
        (gpupp_device_if_started()->limits.checks_bounds && !layout->may_stray))
        return (gpupp_window){need->name, 0,        ADDRESS_LIMIT, shift,
                              -INT_MAX,   UINT_MAX, ADDRESS_LIMIT, 0};
    if (range_is_empty(touched))
        return (gpupp_window){need->name, .shift = shift};
    const long size = (long)need_element_size(need);
    if (size <= GPUPP_LARGEST_CHECKED_ELEMENT)
        touched = need_whole_elements(need, touched);
    const Range whole = need_inner_elements(need, touched);
    const long first = int_sized((long)(whole.begin - need->pointer) / size);
    const long end = int_sized((long)(whole.end - need->pointer) / size);
    return (gpupp_window){
        need->name,
        touched.begin + shift,
        range_size(touched),
        shift,
        (int)first,
        end > first ? (unsigned)(end - first) : 0,
        range_size(touched) < (size_t)size ? 0 : range_size(touched) - (size_t)size + 1,
        whole.begin + shift};
}

/* Returns whether all that are used are multiples of 16. */
static bool store_device_pointers(LaunchData *data, gpupp_array *arrays, size_t count) {
    uintptr_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        const Need *need = &data->layout.needs.items[i];
        uintptr_t device = need->pointer + (need->block ? need->block->shift : 0);
        memcpy(arrays[i].slot, &device, sizeof device);
        if (arrays[i].window)
            *arrays[i].window = window_of(&data->layout, need, device - need->pointer);
        bits |= device;
    }
    data->arrays = arrays;
    data->array_count = count;
    return bits % 16 == 0;
}

static void add_bytes(DataFacts *facts, size_t touched, size_t read, size_t written) {
    facts->bytes += touched;
    facts->traffic += read + written;
}

static void hand_to_kernel(LaunchData *data, gpupp_array *arrays, size_t count, DataFacts *facts) {
    const Layout *layout = &data->layout;
    if (!data->holds_lock)
        gpupp_listed_unlock();
    for (size_t i = 0; i < layout->needs.count; i++)
        add_bytes(facts, range_size(need_touched(&layout->needs.items[i])),
                  range_size(layout->needs.items[i].read),
                  range_size(layout->needs.items[i].written));
    for (size_t i = 0; i < layout->tables.count && layout->tables.items[i].kept; i++) {
        const KeptTable *kept = layout->tables.items[i].kept;
        add_bytes(facts, kept->bytes, kept->bytes, kept->written_bytes);
    }
    facts->has_walked = layout->needs.count > count;
    facts->are_disjoint = layout->are_disjoint;
    facts->are_aligned = store_device_pointers(data, arrays, count);
}

void gpupp_data_to_device(LaunchData *data, gpupp_array *arrays, size_t count, bool may_stay,
                          DataFacts *facts) {
    const Settings *settings = gpupp_settings();
    Layout *layout = &data->layout;
    data->holds_lock = false; /* unless a group turns out to need it */
    gpupp_join_sections(layout);
    gpupp_place_groups(layout, may_stay && settings->resident);
    facts->must_wait = take_groups(data);
    if (!is_ready(data)) {
        gpupp_keep_twins(layout);
        upload(data);
        if (settings->verify)
            poison_what_was_not_sent(layout);
    }
    hand_to_kernel(data, arrays, count, facts);
}

LaunchData *gpupp_data_use_in_place(const char *place, gpupp_array *arrays, size_t count,
                                    bool may_stay, DataFacts *facts) {
    for (size_t i = 0; i < count; i++)
        if (!array_is_plain(&arrays[i]))
            return NULL;
    LaunchData *data = gpupp_launch_data_begin(place);
    gpupp_listed_lock();
    if (!gpupp_lay_out_in_place(&data->layout, arrays, count,
                                may_stay && gpupp_settings()->resident)) {
        data->layout.needs.count = data->layout.groups.count = 0;
        gpupp_listed_unlock();
        return NULL;
    }
    facts->must_wait = take_groups(data);
    hand_to_kernel(data, arrays, count, facts);
    return data;
}

/* The device's copy of these bytes is no longer of use. */
OUT_OF_LINE static void discard_written(const Need *need) {
    gpupp_spans_set(&need->block->spans, need->written, HOST_NEWER);
    if (range_is_empty(need->written))
        return;
    block_disturb(need->block, KEPT_AS_IS);
    gpupp_block_changes(need->block, need->written);
}

static void note_writes(const Layout *layout) {
    const Need *needs = layout->needs.items, *end = needs + layout->needs.count;
    for (const Need *need = needs; need < end; need++)
        if (!need->comes_back && group_of(layout, need))
            discard_written(need);
    for (const Need *need = needs; need < end; need++) {
        const Group *group = range_is_empty(need->written) ? NULL : group_of(layout, need);
        if (group && !group_has_image(group) && need->comes_back) {
            gpupp_block_device_wrote(need->block, need->written);
            if (group->stays)
                need->block->name = need->name;
        }
    }
}

static void store_changes(const Layout *layout) {
    for (size_t i = 0; i < layout->needs.count; i++) {
        const Need *need = &layout->needs.items[i];
        const Group *group = group_of(layout, need);
        Range rest = need->written, found;
        while (group && group->received && need->comes_back &&
               gpupp_next_change(group, &rest, &found))
            memcpy((void *)found.begin, image_at(group->received, found.begin), range_size(found));
    }
}

static void finish(LaunchData *data) {
    if (data->has_images)
        gpupp_listed_settle(EVERYTHING, data->layout.place);
    gpupp_launch_data_end(data);
    gpupp_automatic_wake_guards();
    gpupp_loads_begin();
}

OUT_OF_LINE static void bring_back(LaunchData *data) {
    Layout *layout = &data->layout;
    Copies downloads = {
        .direction = COPY_DOWNLOAD, .cause = COPY_FOR_LAUNCH, .place = layout->place};
    if (data->uses_sections)
        gpupp_listed_lock_to_add();
    for (size_t i = 0; i < layout->needs.count && layout->temporaries.count > 0; i++) {
        const Need *need = &layout->needs.items[i];
        if (need->home == HOME_HOST && !group_of(layout, need)->stays)
            gpupp_copies_refresh(&downloads, need->name, need->block, need->written);
    }
    if (data->has_images)
        gpupp_receive_images(layout, &downloads);
    if (data->uses_sections)
        gpupp_listed_unlock();
    gpupp_copies_run(&downloads);
    if (data->has_images) {
        gpupp_unpatch_images(layout);
        store_changes(layout);
        gpupp_drop_images(layout);
    }
}

void gpupp_data_kernel_done(LaunchData *data) {
    Layout *layout = &data->layout;
    note_writes(layout); /* if any is to a section, the launch still holds the lock */
    if (data->has_images || layout->temporaries.count > 0)
        bring_back(data);
    if (layout->tables.count > 0)
        gpupp_keep_tables(layout, data->keeps_tables);
    finish(data);
}

typedef struct {
    void (*show)(void *context, const WrittenRange *);
    void *context;
} Viewer;

static void show_range(Viewer viewer, const Need *need, Range range, const void *from_device,
                       const void *before) {
    viewer.show(viewer.context,
                &(WrittenRange){need->name, need->element, (const char *)need->pointer,
                                (const char *)range.begin, range_size(range), from_device, before});
}

static void show_image(Viewer viewer, const Need *need, const Group *group, Range range) {
    show_range(viewer, need, range, image_at(group->received, range.begin),
               gpupp_sharing_is_possible() ? image_at(group->sent, range.begin) : NULL);
}

/* The rest of an uncertain range may not be the array's, so only changed elements are shown. */
static void show_changed_elements(Viewer viewer, const Need *need, const Group *group) {
    Range rest = need->written, found;
    while (gpupp_next_change(group, &rest, &found)) {
        found = range_common(need_whole_elements(need, found), need->written);
        rest.begin = found.end;
        show_image(viewer, need, group, found);
    }
}

static void show_downloaded(Viewer viewer, const Need *need, const char *place) {
    char *buffer = gpupp_need(place, malloc(range_size(need->written)));
    Copies download = {.direction = COPY_DOWNLOAD, .cause = COPY_FOR_LAUNCH, .place = place};
    gpupp_copies_add_buffer(&download, need->name, need->block, need->written, buffer);
    gpupp_copies_run(&download);
    Range twinned = need->written;
    const char *twin = gpupp_twin_at(need->block, &twinned);
    show_range(viewer, need, need->written, buffer, twinned.end == need->written.end ? twin : NULL);
    free(buffer);
}

void gpupp_data_kernel_shown(LaunchData *data, void (*show)(void *context, const WrittenRange *),
                             void *context) {
    Viewer viewer = {show, context};
    Layout *layout = &data->layout;
    Copies downloads = {
        .direction = COPY_DOWNLOAD, .cause = COPY_FOR_LAUNCH, .place = layout->place};
    gpupp_listed_lock();
    gpupp_receive_images(layout, &downloads);
    gpupp_copies_run(&downloads);
    gpupp_unpatch_images(layout);
    for (size_t i = 0; i < layout->needs.count; i++) {
        const Need *need = &layout->needs.items[i];
        const Group *group = group_of(layout, need);
        if (!group || range_is_empty(need->written))
            continue;
        discard_written(need);
        if (!need->comes_back)
            continue;
        if (need->is_uncertain)
            show_changed_elements(viewer, need, group);
        else if (group->received)
            show_image(viewer, need, group, need->written);
        else
            show_downloaded(viewer, need, layout->place);
    }
    gpupp_listed_unlock();
    gpupp_launch_data_end(data);
    gpupp_automatic_wake_guards();
}
