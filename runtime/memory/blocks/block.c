#include "memory/blocks/block.h"

#include "base/device.h"
#include "base/error.h"
#include "memory/blocks/kept.h"
#include "memory/blocks/pool.h"
#include "memory/blocks/seals.h"
#include "memory/blocks/twins.h"

#include <stdlib.h>

enum { WIDEST_ACCESS = 16 };

Slab *gpupp_slab_new(size_t capacity) {
    Slab *slab = gpupp_need(NULL, malloc(sizeof *slab + capacity * sizeof(Block)));
    *slab = (Slab){0};
    gpupp_device_count_holdings(1);
    return slab;
}

Block *gpupp_slab_add(Slab *slab, const char *name, Range host, Alignment alignment,
                      size_t margin) {
    Range room = range_widened(host, margin);
    uintptr_t lead = alignment.origin / WIDEST_ACCESS * WIDEST_ACCESS;
    size_t offset = slab->bytes + ((room.begin - lead - slab->bytes) & (alignment.unit - 1));
    slab->bytes = offset + range_size(room);
    slab->live_count++;
    Block *block = &slab->blocks[slab->count++];
    *block = (Block){.host = host,
                     .room = room,
                     .shift = offset - room.begin,
                     .slab = slab,
                     .name = name,
                     .is_live = true};
    return block;
}

bool gpupp_slab_place(Slab *slab, const char *place) {
    slab->device = gpupp_pool_allocate(place, slab->bytes);
    for (size_t i = 0; i < slab->count; i++)
        slab->blocks[i].shift += (uintptr_t)slab->device;
    return slab->device != NULL;
}

void gpupp_block_changes(Block *block, Range range) {
    gpupp_seals_break(range);
    if (block->image) {
        free(block->image);
        block->image = NULL;
    }
}

static void clear(Block *block) {
    block_disturb(block, KEPT_AS_IS);
    gpupp_spans_free(&block->spans);
    if (block->twin)
        gpupp_spans_free(&block->twin->kept);
    free(block->twin);
    gpupp_block_changes(block, (Range){0});
    block->is_live = false;
}

static void free_slab(Slab *slab) {
    if (slab->device)
        gpupp_pool_keep(slab->device, slab->bytes);
    gpupp_device_count_holdings(-1);
    free(slab);
}

void gpupp_slab_drop(Slab *slab) {
    for (size_t i = 0; i < slab->count; i++)
        clear(&slab->blocks[i]);
    free_slab(slab);
}

void gpupp_block_drop(Block *block) {
    clear(block);
    if (--block->slab->live_count == 0)
        free_slab(block->slab);
}

void gpupp_block_device_wrote(Block *block, Range range) {
    if (range_is_empty(range))
        return;
    block_disturb(block, KEPT_TRANSLATED);
    gpupp_spans_set(&block->spans, range, DEVICE_NEWER);
    gpupp_block_changes(block, range);
    block->slab->misses = 0;
}
