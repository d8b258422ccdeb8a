/* Gives device memory to the groups that are not listed: automatic data if they may stay, else
 * blocks that last for one launch. */
#include "base/device.h"
#include "base/quick.h"
#include "memory/blocks/pool.h"
#include "memory/coherence/automatic.h"
#include "memory/coherence/listed.h"
#include "memory/mapping/layout.h"

enum { LARGEST_PACKED_ROW = 256 << 10 };

typedef struct {
    Layout *layout;
    /* A sanitizer sees a bad index only if each block is an allocation of its exact size. */
    bool is_exact;
    bool wants_margins;
    const char *unplaced_name;
    size_t unplaced_bytes;
} Placement;

OUT_OF_LINE static bool can_stay(const Group *group) {
    if (group->is_uncertain || table_first(gpupp_listed(), group->extent))
        return false;
    return group->is_local || gpupp_automatic_can_hold(group->extent, group->is_heap);
}

/* False if every group has its block already. */
static bool decide_which_stay(Layout *layout, bool may_stay) {
    bool is_any_missing = false;
    for (Group *group = layout->groups.items; group < layout->groups.items + layout->groups.count;
         group++) {
        if (group->is_listed)
            continue;
        if (!group->is_uncertain && (may_stay || !group->is_written))
            group->block = gpupp_table_holding(gpupp_automatic(), group->extent);
        group->stays = group->block || (may_stay && can_stay(group));
        is_any_missing |= !group->block;
    }
    return is_any_missing;
}

static bool is_packed(const Placement *placement, const Group *group) {
    return group->is_row && !group->is_listed && !placement->is_exact &&
           range_size(group->extent) <= LARGEST_PACKED_ROW &&
           !(group->stays && table_first(gpupp_automatic(), group->extent));
}

static bool finish_slab(Placement *placement, Slab *slab, bool stays) {
    if (!gpupp_slab_place(slab, placement->layout->place)) {
        placement->unplaced_name = slab->blocks[0].name;
        placement->unplaced_bytes =
            slab->count > 1 ? slab->bytes : range_size(slab->blocks[0].host);
        gpupp_slab_drop(slab);
        return false;
    }
    if (stays)
        gpupp_automatic_add(slab);
    else
        LIST_ADD(placement->layout->temporaries, slab);
    return true;
}

static bool place_rows(Placement *placement, bool stays) {
    Layout *layout = placement->layout;
    Slab *slab = NULL;
    for (size_t i = 0; i < layout->groups.count; i++) {
        Group *group = &layout->groups.items[i];
        if (group->block || group->stays != stays || !is_packed(placement, group))
            continue;
        if (!slab)
            slab = gpupp_slab_new(layout->groups.count - i);
        group->block = gpupp_slab_add(slab, group->name, group->extent,
                                      (Alignment){.unit = group->alignment}, 0);
    }
    return !slab || finish_slab(placement, slab, stays);
}

static bool place_alone(Placement *placement, Group *group) {
    Alignment alignment = placement->is_exact ? (Alignment){.unit = group->alignment}
                                              : (Alignment){DEVICE_ALIGNMENT, group->origin};
    if (!group->stays) {
        Slab *slab = gpupp_slab_new(1);
        group->block = gpupp_slab_add(slab, group->name, group->extent, alignment, 0);
        return finish_slab(placement, slab, false);
    }
    if (gpupp_table_holding(gpupp_automatic(), group->extent))
        return true;
    placement->unplaced_name = group->name;
    placement->unplaced_bytes =
        gpupp_automatic_cover(placement->layout->place, group->name, group->extent, alignment,
                              placement->wants_margins && !group->is_local);
    return placement->unplaced_bytes == 0;
}

static bool place_missing(Placement *placement) {
    Layout *layout = placement->layout;
    if (!place_rows(placement, true) || !place_rows(placement, false))
        return false;
    Group *groups = layout->groups.items, *end = groups + layout->groups.count;
    for (Group *group = groups; group < end; group++)
        if (!group->block && !place_alone(placement, group))
            return false;
    /* Placing one group may have merged the block of another. */
    for (Group *group = groups; group < end; group++)
        if (group->stays) {
            group->block = gpupp_table_holding(gpupp_automatic(), group->extent);
            group->block->is_local |= group->is_local;
        }
    return true;
}

static void make_room(Layout *layout, bool may_stay) {
    gpupp_drop_temporaries(layout);
    gpupp_automatic_evict(EVERYTHING, layout->place, COPY_FOR_ROOM);
    for (size_t i = 0; i < layout->groups.count; i++) {
        Group *group = &layout->groups.items[i];
        if (!group->is_listed) {
            group->block = NULL;
            group->stays &= may_stay;
        }
    }
}

OUT_OF_LINE static void place_or_fail(Layout *layout, bool may_stay) {
    bool is_exact = gpupp_device_if_started()->limits.checks_bounds;
    Placement placement = {.layout = layout, .is_exact = is_exact, .wants_margins = !is_exact};
    if (place_missing(&placement))
        return;
    make_room(layout, may_stay);
    placement.wants_margins = false;
    if (!place_missing(&placement))
        gpupp_fail_for_room(layout->place, placement.unplaced_name, placement.unplaced_bytes);
}

void gpupp_place_groups(Layout *layout, bool may_stay) {
    if (decide_which_stay(layout, may_stay))
        place_or_fail(layout, may_stay);
    for (size_t i = 0; i < layout->needs.count; i++) {
        Need *need = &layout->needs.items[i];
        if (need->home == HOME_HOST)
            need->block = group_of(layout, need)->block;
    }
}

void gpupp_drop_temporaries(Layout *layout) {
    for (size_t i = 0; i < layout->temporaries.count; i++)
        gpupp_slab_drop(layout->temporaries.items[i]);
    layout->temporaries.count = 0;
}
