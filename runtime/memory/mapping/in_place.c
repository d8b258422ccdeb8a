/* Lays out a launch for which the other steps would find nothing to do. It errs towards them. */
#include "base/device.h"
#include "memory/coherence/automatic.h"
#include "memory/coherence/listed.h"
#include "memory/mapping/layout.h"

static bool is_undisturbed(const Block *section) {
    const Listing *listing = section->listing;
    return block_is_placed(section) && !listing->awaits_update && listing->doubts.count == 0 &&
           is_sole_sharer(listing) && !table_first(gpupp_automatic(), section->host);
}

static Block *automatic_block(const gpupp_array *array, uintptr_t pointer, Range touched) {
    const Range declared = range_from(pointer, array->declared);
    const bool is_exact = (range_is_empty(declared) || range_contains(declared, touched)) &&
                          !gpupp_device_limits_seen()->checks_bounds;
    return is_exact ? gpupp_table_holding(gpupp_automatic(), touched) : NULL;
}

static bool add_in_place(Layout *layout, const gpupp_array *array, bool may_stay) {
    const uintptr_t pointer = array_pointer(array);
    const Range read = array->access & GPUPP_READS ? range_from(pointer, array->read) : (Range){0};
    const Range written =
        array->access & GPUPP_WRITES ? range_from(pointer, array->written) : (Range){0};
    const Range touched = range_hull(read, written);
    const bool is_written = !range_is_empty(written);
    if (!pointer || range_is_empty(touched))
        return false;
    const size_t index = layout->needs.count;
    for (size_t i = 0; i < index; i++)
        if (ranges_overlap(layout->needs.items[i].extent, touched) &&
            (is_written || layout->groups.items[i].is_written))
            return false;

    Block *block = table_first(gpupp_listed(), touched);
    const bool is_listed = block != NULL;
    if (is_listed
            ? !range_contains(block->host, touched) || !is_undisturbed(block)
            : (is_written && !may_stay) || !(block = automatic_block(array, pointer, touched)))
        return false;
    if (!block_is_ready(block, read, written))
        return false;

    Need *need = &layout->needs.items[layout->needs.count++];
    zero_out(need, sizeof *need);
    need->name = array->name;
    need->element = array->element;
    need->pointer = pointer;
    need->read = read;
    need->written = written;
    need->extent = touched;
    need->block = block;
    need->home = is_listed ? HOME_LISTED : HOME_HOST;
    need->comes_back = true;
    need->group = (uint32_t)index;
    layout->groups.items[layout->groups.count++] = (Group){
        .block = block, .is_listed = is_listed, .is_written = is_written, .stays = !is_listed};
    return true;
}

bool gpupp_lay_out_in_place(Layout *layout, const gpupp_array *arrays, size_t count,
                            bool may_stay) {
    LIST_RESERVE(layout->needs, count);
    LIST_RESERVE(layout->groups, count);
    for (size_t i = 0; i < count; i++)
        if (!add_in_place(layout, &arrays[i], may_stay))
            return false;
    layout->are_disjoint = true;
    return true;
}
