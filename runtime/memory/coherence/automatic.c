#include "memory/coherence/automatic.h"

#include "base/device.h"
#include "memory/blocks/kept.h"
#include "memory/blocks/pool.h"
#include "memory/blocks/twins.h"
#include "memory/coherence/copies.h"
#include "memory/coherence/walks.h"
#include "track/address_space.h"
#include "track/allocations.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A stencil's next launch often wants a row more at each end. With a margin the block grows in
 * place, where a merge would need its memory twice for a moment. */
enum { MARGIN_FRACTION = 256, SMALL_MARGIN_FRACTION = 8, SMALL_MARGIN_LIMIT = 32 << 10 };

/* A block that keeps outgrowing its room, in an allocation whose end is not known, gets more. */
enum { MOVES_BEFORE_GROWING = 3, GROWING_MARGIN_FRACTION = 2, GROWING_MARGIN_LIMIT = 1 << 20 };

__thread gpupp_thread_watch gpupp_watched;
static _Thread_local bool remembers_quiet;
_Thread_local Table gpupp_own_table;

bool gpupp_automatic_can_hold(Range range, bool is_heap) {
    enum { LARGEST_SCALAR = 16 };
    HostAllocation array;
    /* Host code does not guard its scalar variables. */
    if (!is_heap && range_size(range) <= LARGEST_SCALAR &&
        !gpupp_allocation_holding(range.begin, &array) &&
        gpupp_image_part_at(range.begin) == IMAGE_VARIABLES)
        return false;
    return is_heap ? !gpupp_runs_on_foreign_stack() : gpupp_is_lasting_and_private(range);
}

gpupp_quiet_ranges *gpupp_automatic_quiet(void) {
    remembers_quiet = true;
    return &gpupp_watched.quiet;
}

OUT_OF_LINE static void forget_quiet(void) {
    gpupp_watched.quiet = (gpupp_quiet_ranges){0};
    remembers_quiet = false;
}

void gpupp_automatic_wake_guards(void) {
    gpupp_watched.holds_data = gpupp_watched.may_be_newer = gpupp_own_table.block_count > 0;
    if (remembers_quiet)
        forget_quiet();
}

static void drop(Block *block) {
    gpupp_table_remove(&gpupp_own_table, block);
    gpupp_block_drop(block);
    if (gpupp_own_table.block_count == 0)
        gpupp_automatic_wake_guards();
}

void gpupp_automatic_add(Slab *slab) {
    gpupp_table_add(&gpupp_own_table, slab->blocks, slab->count);
    gpupp_automatic_wake_guards();
}

static void take_over(Block *heir, const Block *old, const char *place) {
    BackendStream *stream = gpupp_device_if_started()->stream;
    gpupp_check(gpupp_backend.copy(stream, block_device_address(heir, old->host.begin),
                                   block_device_address(old, old->host.begin),
                                   range_size(old->host)),
                place, "move '%s' on the GPU", old->name);
    gpupp_twin_inherit(heir, old);
    for (Range rest = old->host; !range_is_empty(rest);) {
        Span span = gpupp_span_at(&old->spans, rest.begin);
        gpupp_spans_set(&heir->spans, range_common(span.range, rest), span.state);
        rest.begin = span.range.end;
    }
}

/* Nothing is likely to want a block of the old size again. */
static void drop_outgrown(Block *block) {
    Slab *slab = block->slab;
    if (slab->live_count == 1 && slab->bytes > SMALL_MARGIN_LIMIT) {
        gpupp_pool_release(slab->device, slab->bytes);
        slab->device = NULL;
    }
    drop(block);
}

static void absorb(Block *heir, Range range, const char *place) {
    Range rest = range;
    for (Block *old; (old = gpupp_table_next(&gpupp_own_table, &rest));)
        if (old != heir)
            take_over(heir, old, place);
    rest = range;
    for (Block *old; (old = gpupp_table_next(&gpupp_own_table, &rest));)
        if (old != heir)
            drop_outgrown(old);
}

static size_t margin_for(size_t bytes, bool is_growing) {
    return greater(bytes / MARGIN_FRACTION,
                   is_growing ? lesser(bytes / GROWING_MARGIN_FRACTION, GROWING_MARGIN_LIMIT)
                              : lesser(bytes / SMALL_MARGIN_FRACTION, SMALL_MARGIN_LIMIT));
}

size_t gpupp_automatic_cover(const char *place, const char *name, Range range, Alignment alignment,
                             bool wants_margin) {
    const Step step =
        wants_margin ? gpupp_walk_to(&gpupp_own_table, range) : (Step){.reach = range};
    Range hull = step.reach, rest = step.reach;
    Block *largest = NULL;
    for (Block *block; (block = gpupp_table_next(&gpupp_own_table, &rest));) {
        hull = range_hull(hull, block->host);
        if (!largest || range_size(block->host) > range_size(largest->host))
            largest = block;
    }
    if (largest && range_contains(largest->room, hull)) {
        absorb(largest, hull, place);
        gpupp_table_remove(&gpupp_own_table, largest);
        largest->host = hull;
        largest->walk = step.walk;
        gpupp_table_add(&gpupp_own_table, largest, 1);
        gpupp_automatic_wake_guards();
        return 0;
    }

    const uint8_t moves = largest ? (uint8_t)lesser(largest->moves + 1U, MOVES_BEFORE_GROWING) : 0;
    const bool is_growing = moves == MOVES_BEFORE_GROWING && step.walk.steps == 0;
    Slab *slab = gpupp_slab_new(1);
    Block *block = gpupp_slab_add(slab, name, hull, alignment,
                                  wants_margin ? margin_for(range_size(hull), is_growing) : 0);
    block->walk = step.walk;
    block->moves = moves;
    if (!gpupp_slab_place(slab, place)) {
        gpupp_slab_drop(slab);
        return range_size(hull);
    }
    absorb(block, hull, place);
    gpupp_automatic_add(slab);
    return 0;
}

bool gpupp_automatic_inherit(const char *place, const Block *section) {
    const Alignment alignment = {DEVICE_ALIGNMENT, section->host.begin};
    if (gpupp_automatic_cover(place, section->name, section->host, alignment, false) > 0)
        return false;
    take_over(gpupp_table_holding(&gpupp_own_table, section->host), section, place);
    return true;
}

static void add_write_backs(Copies *copies, Range range) {
    for (Block *block; (block = gpupp_table_next(&gpupp_own_table, &range));)
        if (!block->is_held)
            gpupp_copies_refresh(copies, block->name, block, block->host);
}

static void drop_unless_held(Range range) {
    for (Block *block; (block = gpupp_table_next(&gpupp_own_table, &range));)
        if (!block->is_held)
            drop(block);
}

void gpupp_automatic_evict(Range range, const char *place, CopyCause cause) {
    if (gpupp_own_table.block_count == 0)
        return;
    Copies copies = {.direction = COPY_DOWNLOAD, .cause = cause, .place = place};
    add_write_backs(&copies, range);
    gpupp_copies_run(&copies);
    drop_unless_held(range);
}

void gpupp_automatic_rescue(const char *place) {
    Copies copies = {.direction = COPY_DOWNLOAD, .cause = COPY_FOR_UNSEEN_CODE, .place = place};
    add_write_backs(&copies, EVERYTHING);
    (void)gpupp_copies_try(&copies);
    drop_unless_held(EVERYTHING);
    gpupp_watched.call_is_guarded = 0;
}

void gpupp_automatic_forget(Range range) {
    gpupp_table_host_writes(&gpupp_own_table, range);
    Range rest = range;
    for (Block *block; (block = gpupp_table_next(&gpupp_own_table, &rest));)
        if (gpupp_spans_all(&block->spans, block->host, HOST_NEWER))
            drop(block);
}

void gpupp_forget_local(long begin, long end) {
    int saved_errno = errno;
    gpupp_automatic_forget((Range){(uintptr_t)begin, (uintptr_t)end});
    errno = saved_errno;
}

/* A cancelled thread skips the ends of its local arrays, whose memory is now other frames'. */
static void drop_locals(void) {
    Range rest = EVERYTHING;
    for (Block *block; (block = gpupp_table_next(&gpupp_own_table, &rest));)
        if (block->is_local)
            drop(block);
}

void gpupp_automatic_thread_ends(void) {
    drop_locals();
    gpupp_automatic_rescue("exit");
    gpupp_kept_free_all();
    free(gpupp_own_table.entries.items);
    gpupp_own_table = (Table){0};
}
