/* Keeps a launch from undoing what other host threads write in the gaps of its ranges. */
#include "memory/blocks/twins.h"
#include "memory/coherence/automatic.h"
#include "memory/coherence/sharing.h"
#include "memory/mapping/layout.h"

void gpupp_join_sections(const Layout *layout) {
    for (size_t i = 0; i < layout->groups.count; i++) {
        const Group *group = &layout->groups.items[i];
        if (!group->is_listed)
            continue;
        /* Another thread may have listed what this one holds. */
        if (gpupp_automatic()->block_count > 0)
            gpupp_automatic_evict(group->block->host, layout->place, COPY_FOR_REGION);
        gpupp_sharing_launches(group->block, layout->place);
    }
}

static bool is_copied_straight(const Layout *layout, const Need *need) {
    return group_of(layout, need) && !group_has_image(group_of(layout, need));
}

void gpupp_keep_twins(const Layout *layout) {
    const Need *needs = layout->needs.items, *end = needs + layout->needs.count;
    for (const Need *need = needs; need < end; need++)
        if (!need->uploads_written && is_copied_straight(layout, need))
            gpupp_twin_drop(need->block, need->written);
    bool has_asked = false, has_others = false;
    for (const Need *need = needs; need < end; need++) {
        if (!need->uploads_written || range_is_empty(need->written) ||
            !is_copied_straight(layout, need))
            continue;
        Block *block = need->block;
        if (gpupp_spans_all(&block->spans, need->written, DEVICE_NEWER))
            continue;
        has_others = has_asked ? has_others : gpupp_sharing_is_possible();
        has_asked = true;
        if (has_others) {
            gpupp_twin_keep(block, need->written);
            gpupp_twin_keep(block, range_common(block->walk.to_send, block->host));
        }
    }
}
