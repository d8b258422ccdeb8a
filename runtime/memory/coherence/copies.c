#include "memory/coherence/copies.h"

#include "base/clock.h"
#include "base/device.h"
#include "base/error.h"
#include "base/settings.h"
#include "memory/blocks/kept.h"
#include "memory/blocks/twins.h"
#include "memory/coherence/fills.h"
#include "memory/coherence/listed.h"
#include "memory/coherence/sharing.h"
#include "memory/transfer/transfer.h"

#include <stdlib.h>
#include <string.h>

/* Moving this many bytes needlessly is quicker than starting another transfer. */
enum { GAP_WORTH_CROSSING = 16 << 10 };

static void tally(Copies *copies, const char *name, Range range) {
    for (size_t i = copies->tallies.count; i-- > 0;) {
        Tally *known = &copies->tallies.items[i];
        if (known->name == name || strcmp(known->name, name) == 0) {
            known->bytes += range_size(range);
            return;
        }
    }
    LIST_ADD(copies->tallies, (Tally){name, range_size(range), range.begin});
}

// NOLINTBEGIN(readability-non-const-parameter): a download fills the buffer later
void gpupp_copies_add_buffer(Copies *copies, const char *name, Block *block, Range range,
                             char *buffer) {
    LIST_ADD(copies->pending, (Copy){block, range, buffer, NULL});
    tally(copies, name, range);
    if (copies->direction == COPY_UPLOAD)
        gpupp_block_changes(block, range);
}
// NOLINTEND(readability-non-const-parameter)

static Coherence stale_state(const Copies *copies) {
    return copies->direction == COPY_UPLOAD ? HOST_NEWER : DEVICE_NEWER;
}

/* Extends an upload over short runs of equal bytes, such as lie between the elements of a column.
 */
static Range with_near_uploads(const Spans *spans, Range found, Range *rest) {
    while (!range_is_empty(*rest)) {
        Span gap = gpupp_span_at(spans, rest->begin);
        if (gap.state != COPIES_EQUAL || range_size(gap.range) > GAP_WORTH_CROSSING ||
            gap.range.end >= rest->end)
            break;
        Span next = gpupp_span_at(spans, gap.range.end);
        if (next.state != HOST_NEWER)
            break;
        found.end = lesser(next.range.end, rest->end);
        rest->begin = found.end;
    }
    return found;
}

static bool fills_instead(Block *block, Range range) {
    const Device *device = gpupp_is_filled(range) ? gpupp_device_if_started() : NULL;
    if (!device ||
        gpupp_backend.fill(device->stream, block_device_address(block, range.begin),
                           *(const unsigned char *)range.begin, range_size(range)) != BACKEND_OK)
        return false;
    gpupp_block_changes(block, range);
    return true;
}

static void add_in_place(Copies *copies, const char *name, Block *block, Range range) {
    while (!range_is_empty(range)) {
        Range part = range;
        char *twin = gpupp_twin_at(block, &part);
        range.begin = part.end;
        if (copies->direction == COPY_UPLOAD && !twin && fills_instead(block, part))
            continue;
        gpupp_copies_add_buffer(copies, name, block, part, (char *)part.begin);
        copies->pending.items[copies->pending.count - 1].twin = twin;
    }
}

void gpupp_copies_refresh(Copies *copies, const char *name, Block *block, Range range) {
    Range rest = range_common(range, block->host), found;
    while (gpupp_spans_next(&block->spans, &rest, stale_state(copies), &found)) {
        if (copies->direction == COPY_UPLOAD)
            found = with_near_uploads(&block->spans, found, &rest);
        block_disturb(block,
                      copies->direction == COPY_UPLOAD ? KEPT_TRANSLATED : KEPT_DEVICE_NEWER);
        add_in_place(copies, name, block, found);
        gpupp_spans_set(&block->spans, found, COPIES_EQUAL);
    }
}

void gpupp_copies_refresh_table(Copies *copies, const Table *table, Range range) {
    Range rest = range;
    for (Block *block; (block = gpupp_table_next(table, &rest));)
        gpupp_copies_refresh(copies, block->name, block, range);
}

static char *device_start(const Copy *copy) {
    return block_device_address(copy->block, copy->range.begin);
}

/* An upload overwrites what lies between its pieces, so there that must be padding. */
static bool can_join(CopyDirection direction, const Copy *first, const Copy *second) {
    if (first->block->slab != second->block->slab)
        return false;
    if (direction == COPY_UPLOAD)
        return second->block == first->block + 1 && first->range.end == first->block->room.end &&
               second->range.begin == second->block->room.begin;
    uintptr_t first_end = (uintptr_t)device_start(first) + range_size(first->range);
    return (uintptr_t)device_start(second) - first_end <= GAP_WORTH_CROSSING;
}

static BackendStatus transfer_all(const Copies *copies) {
    size_t count = copies->pending.count;
    Keyed *order = gpupp_need(copies->place, malloc(count * (sizeof(Keyed) + sizeof(Piece))));
    Piece *pieces = (Piece *)(order + count);
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        Copy *copy = &copies->pending.items[i];
        order[i] = (Keyed){(uintptr_t)device_start(copy), copy};
        left += range_size(copy->range);
    }
    gpupp_sort_keyed(order, count);

    BackendStatus status = BACKEND_OK;
    for (size_t first = 0, i = 0; i < count && status == BACKEND_OK; i++) {
        const Copy *copy = order[i].item;
        pieces[i] = (Piece){copy->host, device_start(copy), range_size(copy->range), copy->twin};
        left -= pieces[i].bytes;
        if (i + 1 == count || !can_join(copies->direction, copy, order[i + 1].item)) {
            status =
                gpupp_transfer(&(Transfer){copies->direction, pieces + first, i + 1 - first, left});
            first = i + 1;
        }
    }
    free(order);
    bool must_wait =
        status == BACKEND_OK && (copies->direction == COPY_DOWNLOAD || gpupp_settings()->profile);
    return must_wait ? gpupp_device_try_wait() : status;
}

/* The time is shared out by size. */
static void report(const Copies *copies, uint64_t nanoseconds) {
    double bytes = 0;
    for (size_t i = 0; i < copies->tallies.count; i++)
        bytes += (double)copies->tallies.items[i].bytes;
    for (size_t i = 0; copies->place && i < copies->tallies.count; i++) {
        const Tally *array = &copies->tallies.items[i];
        gpupp_copy_ended(&(CopyEvent){copies->direction, copies->cause, copies->place, array->name,
                                      array->bytes, array->address},
                         (uint64_t)((double)nanoseconds * (double)array->bytes / (bytes + 1)));
    }
}

static void restore_states(const Copies *copies) {
    for (size_t i = 0; i < copies->pending.count; i++) {
        const Copy *copy = &copies->pending.items[i];
        if ((uintptr_t)copy->host == copy->range.begin)
            gpupp_spans_set(&copy->block->spans, copy->range, stale_state(copies));
    }
}

/* Another thread may have listed the data since this one's launch. */
static void tell_sections(const Copies *copies) {
    for (size_t i = 0; i < copies->pending.count; i++) {
        const Copy *copy = &copies->pending.items[i];
        if (!copy->block->listing && (uintptr_t)copy->host == copy->range.begin)
            gpupp_sharing_host_writes(copy->range);
    }
}

BackendStatus gpupp_copies_try(Copies *copies) {
    if (copies->pending.count == 0)
        return BACKEND_OK;
    const Doing before = gpupp_clock_switch(DOING_COPIES);
    const uint64_t began = gpupp_clock_own(DOING_COPIES);
    BackendStatus status = gpupp_device_if_started() ? transfer_all(copies) : BACKEND_LOST;
    gpupp_clock_switch(before);
    if (status == BACKEND_OK)
        report(copies, gpupp_clock_own(DOING_COPIES) - began);
    else
        restore_states(copies);
    if (status == BACKEND_OK && copies->direction == COPY_DOWNLOAD && gpupp_has_listed_data())
        tell_sections(copies);
    free(copies->pending.items);
    free(copies->tallies.items);
    *copies =
        (Copies){.direction = copies->direction, .cause = copies->cause, .place = copies->place};
    return status;
}

void gpupp_copies_run(Copies *copies) {
    if (copies->pending.count == 0)
        return;
    const char *name = copies->tallies.items[0].name;
    const char *others = copies->tallies.count > 1 ? " and other arrays" : "";
    BackendStatus status = gpupp_copies_try(copies);
    if (status != BACKEND_OK && gpupp_device_was_forked())
        gpupp_fail(copies->place,
                   "'%s' is on the GPU, out of reach of a forked process; fork outside gpu_data",
                   name);
    gpupp_check(status, copies->place, "copy '%s'%s %s the GPU", name, others,
                copies->direction == COPY_UPLOAD ? "to" : "from");
}

void gpupp_fetch(const Table *table, Range range, const char *place, CopyCause cause) {
    if (table->block_count == 0)
        return;
    Copies copies = {.direction = COPY_DOWNLOAD, .cause = cause, .place = place};
    gpupp_copies_refresh_table(&copies, table, range);
    gpupp_copies_run(&copies);
}
