#include "memory/mapping/recall.h"

#include "memory/blocks/seals.h"
#include "memory/coherence/listed.h"

void gpupp_recall_tables(Layout *layout) {
    for (size_t i = 0; i < layout->needs.count && gpupp_listed()->block_count == 0; i++) {
        Need *need = &layout->needs.items[i];
        const bool is_table = need->home == HOME_HOST && !need->is_uncertain && !need->may_write &&
                              need->element && need->element->link_count > 0;
        KeptTable *kept =
            is_table ? gpupp_kept_find(need->element, need->pointer, need->read) : NULL;
        if (!kept)
            continue;
        LIST_ADD(layout->tables, (RowTable){i, kept->spacing, kept});
        need->table = (uint32_t)layout->tables.count;
        need->uploads_read = false;
    }
}

bool gpupp_recalled_are_apart(const Layout *layout) {
    const RowTable *tables = layout->tables.items, *end = tables + layout->tables.count;
    for (const RowTable *table = tables; table < end && table->kept; table++) {
        for (const RowTable *earlier = tables; earlier < table; earlier++)
            if (!gpupp_kept_are_apart(table->kept, earlier->kept))
                return false;
        for (size_t i = 0; i < layout->needs.count; i++) {
            const Need *need = &layout->needs.items[i];
            if (stretches_overlap(&table->kept->written, need_touched(need)) ||
                stretches_overlap(&table->kept->touched, need->written))
                return false;
        }
    }
    return layout->are_disjoint;
}

static bool can_be_kept(const Layout *layout, const Need *need) {
    const Group *group = group_of(layout, need);
    if (!group || !group->stays || group->is_uncertain || group->block->is_local ||
        !need->comes_back || (group->has_patches && group->is_written))
        return false;
    /* A single stored pointer leads to another of the launch's arrays, which may move. */
    for (size_t i = 0; !need->is_linked && i < need->element->link_count; i++)
        if (need->element->links[i].array)
            return false;
    return true;
}

static void append(Stretches *stretches, Range range) {
    Range *last = stretches->count ? &stretches->items[stretches->count - 1] : NULL;
    if (range_is_empty(range))
        return;
    if (last && range.begin <= last->end)
        *last = range_hull(*last, range);
    else
        LIST_ADD(*stretches, range); // NOLINT(clang-analyzer-core.NullDereference): it has grown
}

static void keep(const Layout *layout, uint32_t number) {
    for (size_t i = 0; i < layout->needs.count; i++)
        if (layout->needs.items[i].table == number + 1 &&
            !can_be_kept(layout, &layout->needs.items[i]))
            return;
    const RowTable *table = &layout->tables.items[number];
    const Need *root = &layout->needs.items[table->need];
    if (gpupp_kept_find(root->element, root->pointer, root->read))
        return;
    KeptTable kept = {.element = root->element,
                      .pointer = root->pointer,
                      .slots = root->read,
                      .spacing = table->spacing,
                      .seals_made = gpupp_seals_made()};
    for (size_t i = 0; i < layout->order.count; i++) {
        const Need *need = layout->order.items[i].item;
        if (need->table != number + 1)
            continue;
        append(&kept.touched, need->extent);
        append(&kept.written, need->written);
        kept.bytes += need->is_linked ? range_size(need->extent) : 0;
        kept.written_bytes += range_size(need->written);
        need->block->kept |= KEPT_AS_IS | (need->patch_count ? KEPT_TRANSLATED : 0) |
                             (range_is_empty(need->written) ? 0 : KEPT_DEVICE_NEWER);
    }
    gpupp_kept_add(&kept);
}

static void break_new_seals(KeptTable *kept) {
    const unsigned long made = gpupp_seals_made();
    for (size_t i = 0; made != kept->seals_made && i < kept->written.count; i++)
        gpupp_seals_break(kept->written.items[i]);
    kept->seals_made = made;
}

void gpupp_keep_tables(Layout *layout, bool may_keep_more) {
    may_keep_more &=
        layout->are_disjoint && !layout->has_dead_links && gpupp_listed()->block_count == 0;
    for (uint32_t i = 0; i < layout->tables.count; i++) {
        if (layout->tables.items[i].kept)
            break_new_seals(layout->tables.items[i].kept);
        else if (may_keep_more)
            keep(layout, i);
    }
}
