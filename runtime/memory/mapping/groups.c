/* Finds the needs that must share a block, and whether any of them overlap. */
#include "base/error.h"
#include "base/quick.h"
#include "memory/coherence/listed.h"
#include "memory/mapping/layout.h"
#include "track/allocations.h"

enum {
    LEAST_ALIGNMENT = 16,
    /* Pointers further apart than this, in no known allocation, are taken for two objects'. */
    WIDEST_GAP_IN_OBJECT = 256 << 20,
};

static size_t first_of_its_set(const gpupp_array *arrays, size_t index) {
    while (arrays[index].moves_with)
        index = arrays[index].moves_with - 1;
    return index;
}

static bool may_be_one_object(const Need *a, const Need *b) {
    HostAllocation allocation;
    if (gpupp_allocation_holding(a->extent.begin, &allocation))
        return range_holds(allocation.range, b->extent.begin);
    if (gpupp_allocation_holding(b->extent.begin, &allocation))
        return false;
    if (a->home != b->home || a->home == HOME_LISTED)
        return false;
    return range_size(range_hull(a->extent, b->extent)) <=
           range_size(a->extent) + range_size(b->extent) + WIDEST_GAP_IN_OBJECT;
}

static void tie_together(const Layout *layout, Need *a, Need *b) {
    if (a->home == HOME_DEVICE || b->home == HOME_DEVICE ||
        (a->home == HOME_LISTED && a->block == b->block) || !may_be_one_object(a, b))
        return;
    if (a->home == HOME_LISTED || b->home == HOME_LISTED)
        gpupp_fail(layout->place,
                   "the loop subtracts or compares '%s' and '%s', which point into one array but "
                   "not into one listed section; list a section that holds both",
                   a->name, b->name);
    a->extent = b->extent = range_hull(a->extent, b->extent);
}

/* A pointer that is only compared, such as an array's end, goes with the nearest that is used. */
static void follow_nearest(Layout *layout, const gpupp_array *arrays, size_t count, size_t index) {
    Need *needs = layout->needs.items, *need = &needs[index];
    const Need *nearest = NULL;
    for (size_t i = 0; i < count; i++)
        if (!range_is_empty(need_touched(&needs[i])) &&
            first_of_its_set(arrays, i) == first_of_its_set(arrays, index) &&
            (!nearest || range_distance(needs[i].extent, need->pointer) <
                             range_distance(nearest->extent, need->pointer)))
            nearest = &needs[i];
    if (nearest) {
        need->home = nearest->home;
        need->extent = nearest->extent;
        need->block = nearest->block;
        need->is_heap = nearest->is_heap;
    }
}

OUT_OF_LINE static void tie_moving_pointers(Layout *layout, const gpupp_array *arrays,
                                            size_t count) {
    Need *needs = layout->needs.items;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < i && arrays[i].moves_with; k++)
            if (needs[i].home != HOME_NONE && needs[k].home != HOME_NONE &&
                first_of_its_set(arrays, i) == first_of_its_set(arrays, k))
                tie_together(layout, &needs[i], &needs[k]);
    for (size_t i = 0; i < count; i++)
        if (needs[i].home == HOME_NONE && needs[i].pointer)
            follow_nearest(layout, arrays, count, i);
}

static uint16_t alignment_of(const Need *need) {
    size_t size = need_element_size(need);
    return (uint16_t)lesser(greater(size & -size, LEAST_ALIGNMENT), DEVICE_ALIGNMENT);
}

static Group lone_group(const Need *need) {
    return (Group){.extent = need->extent,
                   .name = need->name,
                   .block = need->block,
                   .origin = need->pointer,
                   .alignment = alignment_of(need),
                   .is_listed = need->home == HOME_LISTED,
                   .is_heap = need->is_heap,
                   .is_local = need->is_local,
                   .is_written = !range_is_empty(need->written),
                   .is_row = need->is_linked,
                   .is_uncertain = need->is_uncertain,
                   .has_patches = need->patch_count > 0};
}

OUT_OF_LINE static void add_to_group(Group *group, const Need *need) {
    const Group added = lone_group(need);
    group->extent = range_hull(group->extent, added.extent);
    group->alignment = (uint16_t)greater(group->alignment, added.alignment);
    group->is_heap &= added.is_heap;
    group->is_local &= added.is_local;
    group->is_row &= added.is_row;
    group->is_written |= added.is_written;
    group->is_uncertain |= added.is_uncertain;
    group->has_patches |= added.has_patches;
}

/* Returns whether it has a group to itself, so far. */
static bool join_group(Layout *layout, Need *need) {
    Group *last = layout->groups.count ? &layout->groups.items[layout->groups.count - 1] : NULL;
    const bool is_alone = !last || last->is_listed != (need->home == HOME_LISTED) ||
                          last->extent.end <= need->extent.begin;
    if (is_alone)
        layout->groups.items[layout->groups.count++] = lone_group(need);
    else
        add_to_group(last, need);
    need->group = (uint32_t)(layout->groups.count - 1);
    return is_alone;
}

/* The user's device pointers may lead into a listed section, or anywhere if nothing bounds them. */
static bool device_pointers_may_alias(const Layout *layout) {
    size_t count = 0;
    bool has_own = false, is_vague = false, is_written = false;
    for (size_t i = 0; i < layout->needs.count; i++) {
        const Need *need = &layout->needs.items[i];
        bool is_exposed = need->home == HOME_LISTED && need->block->listing->is_exposed;
        if (need->home != HOME_DEVICE && !is_exposed)
            continue;
        count++;
        has_own |= !is_exposed;
        is_vague |= is_exposed || need->is_unbounded;
        is_written |= need->may_write;
    }
    return count > 1 && has_own && is_vague && is_written;
}

OUT_OF_LINE static bool are_disjoint(const Layout *layout) {
    uintptr_t touched_end = 0, written_end = 0;
    for (size_t i = 0; i < layout->order.count; i++) {
        const Need *need = layout->order.items[i].item;
        if (i > 0 && layout->order.items[i].key / ADDRESS_LIMIT !=
                         layout->order.items[i - 1].key / ADDRESS_LIMIT)
            touched_end = written_end = 0;
        if (range_is_empty(need_touched(need)))
            continue;
        bool is_written = !range_is_empty(need->written);
        if (need->extent.begin < (is_written ? touched_end : written_end))
            return false;
        touched_end = greater(touched_end, need->extent.end);
        if (is_written)
            written_end = greater(written_end, need->extent.end);
    }
    return !device_pointers_may_alias(layout);
}

void gpupp_form_groups(Layout *layout, const gpupp_array *arrays, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (arrays[i].moves_with) {
            tie_moving_pointers(layout, arrays, count);
            break;
        }

    LIST_RESERVE(layout->order, layout->needs.count);
    LIST_RESERVE(layout->groups, layout->needs.count);
    Keyed *const order = layout->order.items;
    size_t used = 0;
    for (size_t i = 0; i < layout->needs.count; i++) {
        Need *need = &layout->needs.items[i];
        uintptr_t key = need->extent.begin + (need->home == HOME_LISTED ? ADDRESS_LIMIT : 0);
        if (need->home != HOME_NONE)
            order[used++] = (Keyed){key, need};
    }
    layout->order.count = used;
    if (used > 1)
        gpupp_sort_keyed(order, used);
    bool are_all_alone = true;
    for (size_t i = 0; i < used; i++) {
        Need *need = order[i].item;
        are_all_alone &= need->home != HOME_DEVICE && join_group(layout, need);
    }
    layout->are_disjoint = are_all_alone || are_disjoint(layout);
}
