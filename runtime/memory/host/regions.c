/* gpu_data and gpu_update, and the functions of <gpupp.h> that do the same. */
#include "base/device.h"
#include "base/error.h"
#include "base/settings.h"
#include "base/threads.h"
#include "memory/blocks/pool.h"
#include "memory/coherence/automatic.h"
#include "memory/coherence/copies.h"
#include "memory/coherence/listed.h"
#include "memory/coherence/on_device.h"
#include "memory/coherence/sharing.h"
#include "track/address_space.h"
#include "track/allocations.h"

#include <gpupp.h>

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Beside the copy of a longer one, a system call costs nothing. */
enum { LONG_SECTION_BYTES = 64 << 10 };

typedef struct {
    const char *name;
    uintptr_t pointer;
    Range range;
    int motion;
    bool is_size_unknown;
    bool is_outermost;
    Block *block; /* null if there is nothing to keep */
} Item;

struct gpupp_region_state {
    const char *place;
    LIST(Item) items;
    const gpupp_region *variable;

    struct gpupp_region_state *outer;
};
typedef struct gpupp_region_state Region;

typedef struct OpenCall {
    Item item;
    struct OpenCall *earlier;
} OpenCall;

static OpenCall *calls_without_block; /* under the lock */
static _Thread_local Region *innermost;

/* No section has a negative length. */
static const gpupp_bytes unknown_size = {0, -1};

gpupp_bytes gpupp_whole_allocation(const char *place, const char *name,
                                   const volatile void *pointer) {
    (void)place, (void)name;
    uintptr_t address = (uintptr_t)pointer;
    HostAllocation allocation;
    if (!gpupp_allocation_holding(address, &allocation) &&
        !gpupp_allocation_holding(address - 1, &allocation))
        return unknown_size;
    Accessible accessible;
    if (allocation.may_have_holes && gpupp_find_accessible(allocation.range, address, &accessible))
        allocation.range = accessible.nearest;
    return (gpupp_bytes){(long)(allocation.range.begin - address),
                         (long)(allocation.range.end - address)};
}

static Item item_of(const char *name, const volatile void *pointer, gpupp_bytes bytes, int motion) {
    return (Item){.name = name,
                  .pointer = (uintptr_t)pointer,
                  .range = pointer ? range_from((uintptr_t)pointer, bytes) : (Range){0},
                  .motion = motion,
                  .is_size_unknown = pointer && bytes.end < bytes.begin};
}

/* A bare name whose allocation is not known stands for the section that is listed there. */
static void size_from_listing(Item *item) {
    const Block *section = item->is_size_unknown ? gpupp_section_of_pointer(item->pointer) : NULL;
    if (section) {
        item->range = section->host;
        item->is_size_unknown = false;
    }
}

/* A length in bytes is a common slip, and copying it would crash or corrupt the heap. */
static void check_length(const char *place, const Item *item) {
    HostAllocation block;
    char last;
    bool is_too_long =
        gpupp_allocation_holding(item->range.begin, &block) && block.is_heap
            ? !range_contains(block.range, item->range)
            : range_size(item->range) > LONG_SECTION_BYTES &&
                  !gpupp_read_safely(&last, (Range){item->range.end - 1, item->range.end});
    if (is_too_long)
        gpupp_fail(
            place,
            "this section of '%s', of %zu bytes, runs past the end of its memory; shorten it "
            "(a clause counts elements, not bytes)",
            item->name, range_size(item->range));
}

static void check_item(const char *place, Item *item) {
    if (gpupp_is_device_pointer(range_is_empty(item->range) ? item->pointer : item->range.begin)) {
        item->range = (Range){0};
        return;
    }
    size_from_listing(item);
    if (item->is_size_unknown)
        gpupp_fail(place, "the size of '%s' is not known, since %s; list it as %s[0:length]",
                   item->name, gpupp_why_unknown(), item->name);
    const Block *outer = table_first(gpupp_listed(), item->range);
    if (!outer && !range_is_empty(item->range) && item->motion != GPUPP_LISTED)
        check_length(place, item);
    if (outer && !range_contains(outer->host, item->range))
        gpupp_fail(place,
                   "this section of '%s' is only partly inside the section of '%s' that is already "
                   "listed: they share %zu of its %zu bytes; list all of it in the outer region",
                   item->name, outer->name, range_size(range_common(outer->host, item->range)),
                   range_size(item->range));
}

static bool place_making_room(Slab *slab, const char *place) {
    if (gpupp_slab_place(slab, place))
        return true;
    gpupp_automatic_evict(EVERYTHING, place, COPY_FOR_ROOM);
    return gpupp_slab_place(slab, place);
}

static void add_section(const char *place, const Item *first, Range range) {
    gpupp_automatic_evict(range, place, COPY_FOR_REGION);
    Slab *slab = gpupp_slab_new(1);
    gpupp_slab_add(slab, first->name, range, (Alignment){DEVICE_ALIGNMENT, first->pointer}, 0);
    if (gpupp_settings()->resident && !place_making_room(slab, place)) {
        gpupp_slab_drop(slab);
        gpupp_fail_for_room(place, first->name, range_size(range));
    }
    gpupp_listed_add(slab, first->pointer);
    slab->blocks->listing->place = place;
    gpupp_sharing_begin(slab->blocks);
}

/* Grows to take in every new item that overlaps it, or that continues it from the same pointer. */
static Range merged_section(const Item *items, size_t count, const Item *first) {
    Range range = first->range;
    for (size_t size = 0; size != range_size(range);) {
        size = range_size(range);
        for (const Item *item = items; item < items + count; item++) {
            Range reach = range_widened(range, item->pointer == first->pointer);
            if (item->is_outermost && ranges_overlap(reach, item->range))
                range = range_hull(range, item->range);
        }
    }
    return range;
}

static void end_items(Item *items, size_t count) {
    for (Item *item = items; item < items + count; item++)
        if (item->block)
            gpupp_listed_region_ends(item->block);
}

static bool is_listed_with_values(const Item *items, size_t count, Range range) {
    for (const Item *item = items; item < items + count; item++)
        if (item->motion != GPUPP_LISTED && ranges_overlap(item->range, range))
            return true;
    return false;
}

static void copy_in(const char *place, Item *items, size_t count) {
    Copies copies = {.direction = COPY_UPLOAD, .cause = COPY_FOR_REGION, .place = place};
    for (Item *item = items; item < items + count; item++)
        if (item->is_outermost && item->motion & GPUPP_TO_DEVICE)
            gpupp_copies_refresh(&copies, item->name, item->block, item->range);
    gpupp_copies_run(&copies);
    /* What is created has no values that matter; but GPUPP_VERIFY compares what a loop leaves
     * alone. What is listed as `out` goes up if a launch needs it. */
    for (Item *item = items; item < items + count; item++)
        if (item->is_outermost && item->motion == GPUPP_LISTED && !gpupp_settings()->verify &&
            !is_listed_with_values(items, count, item->range))
            gpupp_spans_set(&item->block->spans, item->range, COPIES_EQUAL);
}

static void end_thread(void *unused);

static void enter(const char *place, Item *items, size_t count) {
    static _Thread_local bool is_registered;
    if (!is_registered)
        gpupp_at_thread_end(end_thread);
    is_registered = true;
    for (Item *item = items; item < items + count; item++) {
        check_item(place, item);
        item->is_outermost =
            !range_is_empty(item->range) && !table_first(gpupp_listed(), item->range);
    }
    for (Item *item = items; item < items + count; item++) {
        if (range_is_empty(item->range))
            continue;
        if (!table_first(gpupp_listed(), item->range))
            add_section(place, item, merged_section(items, count, item));
        item->block = table_first(gpupp_listed(), item->range);
        item->block->listing->regions++;
    }
    if (gpupp_settings()->resident)
        copy_in(place, items, count);
    gpupp_automatic_wake_guards();
}

static size_t items_in(const Item *items, size_t count, const Block *block) {
    size_t found = 0;
    for (const Item *item = items; item < items + count; item++)
        found += item->block == block;
    return found;
}

/* Threads that run one directive are each other's equals, whichever came first. */
static bool is_peer(const Listing *listing, const char *place) {
    return listing->place == place &&
           !pthread_equal(listing->sharers.items[0].thread, pthread_self());
}

/* What a launch wrote to `in` data comes back only if the host asks, where guards see to that. */
static bool stays(const char *place, const Item *item) {
    const Block *block = item->block;
    const Listing *listing = block->listing;
    Range rest = block->host, newer;
    return !(item->motion & GPUPP_TO_HOST) && listing->regions == 1 && !listing->is_exposed &&
           listing->sharers.count <= 1 && gpupp_settings()->resident &&
           gpupp_spans_next(&block->spans, &rest, DEVICE_NEWER, &newer) &&
           gpupp_automatic_can_hold(block->host, false) && gpupp_automatic_inherit(place, block);
}

/* Regions of different threads, and those that are not statements, need not nest. So the last to
 * leave a section copies too. */
static void leave(const char *place, Item *items, size_t count, bool may_stay) {
    Copies copies = {.direction = COPY_DOWNLOAD, .cause = COPY_FOR_REGION, .place = place};
    for (Item *item = items; item < items + count; item++) {
        if (!item->block || item->motion == GPUPP_LISTED)
            continue;
        const bool is_last = item->block->listing->regions == items_in(items, count, item->block);
        if (!item->is_outermost && !is_last && !is_peer(item->block->listing, place))
            continue;
        gpupp_listed_end_wait(item->block);
        if (may_stay && stays(place, item))
            continue;
        if (item->motion & GPUPP_TO_HOST)
            gpupp_listed_settle(item->range, place);
        gpupp_copies_refresh(&copies, item->name, item->block, item->range);
    }
    gpupp_copies_run(&copies);
    end_items(items, count);
}

/* A jump that gpupp has not seen may have ended the frames that held its sections. */
static void rescue(const Region *region, bool has_frames) {
    Copies copies = {.direction = COPY_DOWNLOAD, .cause = COPY_FOR_REGION, .place = region->place};
    for (size_t i = 0; i < region->items.count; i++) {
        const Item *item = &region->items.items[i];
        if (item->block && (has_frames || !gpupp_is_on_stack(item->range.begin)))
            gpupp_copies_refresh(&copies, item->name, item->block, item->range);
    }
    (void)gpupp_copies_try(&copies);
}

/* The region may yet go on, if a jump stays inside it. So device addresses must stay good. */
void gpupp_regions_abandon(void) {
    gpupp_listed_lock();
    for (Region *region = innermost; region; region = region->outer) {
        rescue(region, true);
        for (size_t i = 0; i < region->items.count; i++) {
            Item *item = &region->items.items[i];
            if (item->block && !item->block->listing->is_exposed) {
                gpupp_listed_region_ends(item->block);
                item->block = NULL;
            }
        }
    }
    gpupp_listed_unlock();
}

static void free_region(Region *region) {
    Region **link = &innermost;
    while (*link && *link != region)
        link = &(*link)->outer;
    if (*link)
        *link = region->outer;
    free(region->items.items);
    free(region);
}

static void end_dead_region(Region *region) {
    rescue(region, false);
    end_items(region->items.items, region->items.count);
    free_region(region);
}

/* The main thread gets here by exit, whose handlers may use any listed data. */
static void end_thread(void *unused) {
    (void)unused;
    const bool is_exit = syscall(SYS_gettid) == getpid();
    gpupp_listed_lock();
    while (innermost)
        end_dead_region(innermost);
    Copies copies = {.direction = COPY_DOWNLOAD, .cause = COPY_FOR_REGION, .place = "exit"};
    Range rest = EVERYTHING;
    for (Block *block; is_exit && (block = gpupp_table_next(gpupp_listed(), &rest));)
        if (!gpupp_is_on_stack(block->host.begin))
            gpupp_copies_refresh(&copies, block->name, block, block->host);
    (void)gpupp_copies_try(&copies);
    gpupp_listed_unlock();
}

void gpupp_region_add(gpupp_region *region, const char *name, const volatile void *pointer,
                      gpupp_bytes bytes, int motion) {
    if (!region->state)
        region->state = gpupp_need(NULL, calloc(1, sizeof *region->state));
    LIST_ADD(region->state->items, item_of(name, pointer, bytes, motion));
}

void gpupp_region_enter(gpupp_region *region, const char *place) {
    Region *state = region->state;
    if (!state || !gpupp_device_start(place))
        return;
    int saved_errno = errno;
    state->place = place;
    state->variable = region;
    gpupp_listed_lock_to_add();
    for (Region *old = innermost; old; old = old->outer)
        if (old->variable == region) {
            end_dead_region(old);
            break;
        }
    enter(place, state->items.items, state->items.count);
    state->outer = innermost;
    innermost = state;
    gpupp_listed_unlock();
    errno = saved_errno;
}

void gpupp_region_leave(gpupp_region *region) {
    Region *state = region->state;
    if (!state)
        return;
    int saved_errno = errno;
    gpupp_listed_lock();
    leave(state->place, state->items.items, state->items.count, region->data_may_stay);
    gpupp_listed_unlock();
    free_region(state);
    region->state = NULL;
    errno = saved_errno;
}

static gpupp_bytes first_bytes(size_t bytes) {
    return (gpupp_bytes){0, (long)lesser(bytes, ADDRESS_LIMIT)};
}

void gpupp_data_begin(const void *host, size_t bytes, gpupp_data_kind kind) {
    if (kind != GPUPP_CREATE && kind != GPUPP_IN && kind != GPUPP_OUT && kind != GPUPP_INOUT)
        gpupp_fail(__func__, "%d is not GPUPP_IN, GPUPP_OUT, GPUPP_INOUT or GPUPP_CREATE", kind);
    if (!gpupp_device_start(__func__))
        return;
    Item item = item_of("data", host, first_bytes(bytes), (int)kind);
    gpupp_listed_lock_to_add();
    enter(__func__, &item, 1);
    OpenCall **calls = item.block ? &item.block->listing->calls : &calls_without_block;
    OpenCall *call = gpupp_need(__func__, malloc(sizeof *call));
    *call = (OpenCall){item, *calls};
    *calls = call;
    gpupp_listed_unlock();
}

static OpenCall *take_call(OpenCall **calls, uintptr_t pointer) {
    while (*calls && (*calls)->item.pointer != pointer)
        calls = &(*calls)->earlier;
    OpenCall *call = *calls;
    if (call)
        *calls = call->earlier;
    return call;
}

void gpupp_data_end(const void *host) {
    if (!gpupp_device_if_started())
        return;
    gpupp_listed_lock_to_add();
    Block *block = table_first(gpupp_listed(), range_at(host, 1));
    OpenCall *call = take_call(&calls_without_block, (uintptr_t)host);
    if (!call && block)
        call = take_call(&block->listing->calls, (uintptr_t)host);
    if (!call)
        gpupp_fail(__func__, "no region is open at %p; pass the pointer given to gpupp_data_begin",
                   host);
    Item item = call->item;
    free(call);
    leave(__func__, &item, 1, false);
    gpupp_listed_unlock();
}

/* Until unseen code has run, guards have noted all that the host wrote. */
static void note_device_update(Block *section, Range range) {
    Listing *listing = section->listing;
    listing->has_device_updates = true;
    listing->awaits_update = false;
    gpupp_spans_set(&listing->doubts, range, HOST_NEWER);
    if (listing->is_exposed || gpupp_count_unseen_calls(0) != listing->listed_after) {
        gpupp_spans_set(&section->spans, range, HOST_NEWER);
        return;
    }
    for (Range found; gpupp_spans_next(&section->spans, &range, COPIES_EQUAL, &found);)
        gpupp_spans_set(&section->spans, found, HOST_NEWER);
}

void gpupp_update(const char *place, const char *name, const volatile void *pointer,
                  gpupp_bytes bytes, int motion) {
    int saved_errno = errno;
    Item item = item_of(name, pointer, bytes, motion);
    Copies copies = {.direction = motion & GPUPP_TO_DEVICE ? COPY_UPLOAD : COPY_DOWNLOAD,
                     .cause = COPY_FOR_UPDATE,
                     .place = place};
    gpupp_listed_lock();
    size_from_listing(&item);
    if (copies.direction == COPY_DOWNLOAD)
        gpupp_listed_settle(item.range, place);
    Range rest = item.range;
    for (Block *block; (block = gpupp_table_next(gpupp_listed(), &rest));) {
        block->listing->has_updates = true;
        if (copies.direction == COPY_UPLOAD)
            note_device_update(block, range_common(item.range, block->host));
        if (block_is_placed(block))
            gpupp_copies_refresh(&copies, name, block, item.range);
    }
    gpupp_copies_run(&copies);
    if (copies.direction == COPY_UPLOAD)
        gpupp_listed_settle(item.range, place);
    gpupp_listed_unlock();
    gpupp_automatic_wake_guards();
    errno = saved_errno;
}

void gpupp_update_host(void *host, size_t bytes) {
    gpupp_update(__func__, "data", host, first_bytes(bytes), GPUPP_TO_HOST);
}

void gpupp_update_device(const void *host, size_t bytes) {
    gpupp_count_unseen_calls(1); /* the caller may be just that */
    gpupp_update(__func__, "data", host, first_bytes(bytes), GPUPP_TO_DEVICE);
}

void *gpupp_device_address(const void *host) {
    if (!gpupp_device_start(__func__) || gpupp_is_device_pointer((uintptr_t)host))
        return (void *)host;
    gpupp_listed_lock();
    Block *block = table_first(gpupp_listed(), range_at(host, 1));
    void *device = NULL;
    if (block) {
        /* Even under GPUPP_RESIDENT=0, an address must be good until the region ends. */
        if (!block_is_placed(block) && !place_making_room(block->slab, __func__))
            gpupp_fail_for_room(__func__, block->name, range_size(block->host));
        gpupp_listed_expose(block);
        gpupp_listed_settle(block->host, __func__);
        device = block_device_address(block, (uintptr_t)host);
    }
    gpupp_listed_unlock();
    gpupp_automatic_wake_guards();
    return device;
}
