/* Data that cannot travel straight from and to the host's memory: tables whose pointers must be
 * translated, and ranges that may cover more than the array. The host's copy stays the newest. */
#include "base/error.h"
#include "memory/blocks/kept.h"
#include "memory/coherence/automatic.h"
#include "memory/coherence/listed.h"
#include "memory/mapping/layout.h"
#include "track/address_space.h"

#include <stdlib.h>
#include <string.h>

static Image *new_image(const Layout *layout, Range range) {
    Image *image = gpupp_need(layout->place, calloc(1, sizeof *image + range_size(range)));
    image->range = range;
    return image;
}

static void take_from_host(const Layout *layout, const Need *need, Group *group) {
    if (!group->sent) {
        gpupp_fetch(group->is_listed ? gpupp_listed() : gpupp_automatic(), group->extent,
                    layout->place, COPY_FOR_LAUNCH);
        gpupp_spans_set(&group->block->spans, group->extent, HOST_NEWER);
        group->sent = new_image(layout, group->extent);
    }
    Range touched = need_touched(need);
    if (range_is_empty(touched))
        return;
    if (need->is_uncertain)
        gpupp_read_safely(image_at(group->sent, touched.begin), touched);
    else
        memcpy(image_at(group->sent, touched.begin), (void *)touched.begin, range_size(touched));
}

static uintptr_t translated(const Layout *layout, const Patch *patch) {
    const Block *block = layout->needs.items[patch->target].block;
    return patch->value + (block ? block->shift : 0);
}

static void apply_patches(const Layout *layout, const Need *table) {
    for (size_t i = 0; i < table->patch_count; i++) {
        const Patch *patch = &layout->patches.items[table->first_patch + i];
        uintptr_t device = translated(layout, patch);
        memcpy(image_at(group_of(layout, table)->sent, patch->slot), &device, sizeof device);
    }
}

/* Whether they overlap, and are equal there. */
static bool agree(Image *a, Image *b) {
    const Range common = a ? range_common(a->range, b->range) : (Range){0};
    return !range_is_empty(common) &&
           memcmp(image_at(a, common.begin), image_at(b, common.begin), range_size(common)) == 0;
}

static Image *joined(const Layout *layout, const Image *a, const Image *b) {
    Image *both = new_image(layout, range_hull(a->range, b->range));
    memcpy(image_at(both, a->range.begin), a->bytes, range_size(a->range));
    memcpy(image_at(both, b->range.begin), b->bytes, range_size(b->range));
    return both;
}

/* Loops that use different parts of one table leave each other's pointers as they are. */
static void send_image(const Layout *layout, const Group *group, Copies *uploads) {
    Block *block = group->block;
    const bool agrees = agree(block->image, group->sent);
    if (agrees && range_contains(block->image->range, group->extent))
        return;
    const bool lasts =
        !group->is_written && (group->is_listed ? !block->listing->is_exposed : group->stays);
    Image *kept = lasts ? joined(layout, agrees ? block->image : group->sent, group->sent) : NULL;
    if (!agrees)
        block_disturb(block, KEPT_AS_IS);
    gpupp_copies_add_buffer(uploads, group->name, block, group->extent, group->sent->bytes);
    block->image = kept;
}

void gpupp_send_images(Layout *layout, Copies *uploads) {
    for (size_t i = 0; i < layout->needs.count; i++) {
        const Need *need = &layout->needs.items[i];
        Group *group = group_of(layout, need);
        if (group && group_has_image(group))
            take_from_host(layout, need, group);
    }
    for (size_t i = 0; i < layout->needs.count; i++)
        apply_patches(layout, &layout->needs.items[i]);
    for (size_t i = 0; i < layout->groups.count; i++) {
        Group *group = &layout->groups.items[i];
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a list with items has storage
        if (group->sent)
            send_image(layout, group, uploads);
    }
}

void gpupp_receive_images(Layout *layout, Copies *downloads) {
    for (size_t i = 0; i < layout->groups.count; i++) {
        Group *group = &layout->groups.items[i];
        if (!group->sent || !group->is_written)
            continue;
        group->received = new_image(layout, group->extent);
        gpupp_copies_add_buffer(downloads, group->name, group->block, group->extent,
                                group->received->bytes);
    }
}

void gpupp_unpatch_images(Layout *layout) {
    for (size_t i = 0; i < layout->needs.count; i++) {
        const Need *table = &layout->needs.items[i];
        const Group *group = group_of(layout, table);
        for (size_t k = 0; k < table->patch_count && group->received; k++) {
            const Patch *patch = &layout->patches.items[table->first_patch + k];
            uintptr_t device = translated(layout, patch);
            char *received = image_at(group->received, patch->slot);
            if (memcmp(received, &device, sizeof device) == 0)
                memcpy(received, &patch->value, sizeof patch->value);
            memcpy(image_at(group->sent, patch->slot), &patch->value, sizeof patch->value);
        }
    }
}

bool gpupp_next_change(const Group *group, Range *rest, Range *found) {
    enum { STRIDE = 64 };
    size_t size = range_size(*rest), at = 0;
    if (size == 0)
        return false;
    const char *sent = image_at(group->sent, rest->begin);
    const char *received = image_at(group->received, rest->begin);
    while (at + STRIDE <= size && memcmp(sent + at, received + at, STRIDE) == 0)
        at += STRIDE;
    while (at < size && sent[at] == received[at])
        at++;
    found->begin = rest->begin + at;
    while (at < size && sent[at] != received[at])
        at++;
    found->end = rest->begin += at;
    return !range_is_empty(*found);
}

void gpupp_drop_images(Layout *layout) {
    for (size_t i = 0; i < layout->groups.count; i++) {
        Group *group = &layout->groups.items[i];
        if (!group->sent)
            continue;
        Block *block = group->block;
        if (group->is_written || (block->listing && block->listing->is_exposed)) {
            block_disturb(block, KEPT_AS_IS);
            gpupp_block_changes(block, group->is_written ? group->extent : (Range){0});
        }
        free(group->sent);
        free(group->received);
        group->sent = group->received = NULL;
    }
}
