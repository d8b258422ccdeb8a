#include "memory/host/values.h"

#include "base/device.h"
#include "base/held.h"
#include "memory/coherence/automatic.h"
#include "memory/coherence/listed.h"
#include "memory/coherence/on_device.h"
#include "memory/host/guards.h"
#include "track/address_space.h"
#include "track/allocations.h"

#include <gpupp/abi/array.h>
#include <gpupp/abi/independence.h>

#include <string.h>

enum { WINDOW_COUNT = 4, READ_AHEAD_BYTES = 2048 };

/* Memory that is known to be readable and up to date, until the next launch. A ragged nest loads a
 * bound for each row, so a load must mostly end here. */
typedef struct {
    Range range;
    const char *bytes;
} Window;

static _Thread_local struct {
    Window windows[WINDOW_COUNT];
    unsigned count; /* since the stub began; they take turns */
    unsigned next_buffer;
    char buffers[2][READ_AHEAD_BYTES];
} cache;

void gpupp_loads_begin(void) { cache.count = 0; }

static const Window *window_holding(Range range) {
    for (size_t i = 0; i < lesser(cache.count, WINDOW_COUNT); i++)
        if (range_contains(cache.windows[i].range, range))
            return &cache.windows[i];
    return NULL;
}

static void open_window(Range range, const char *bytes) {
    cache.windows[cache.count++ % WINDOW_COUNT] = (Window){range, bytes};
}

static BackendStatus read_device(void *to, const void *device, size_t size) {
    BackendStatus status =
        gpupp_backend.download(gpupp_device_if_started()->stream, to, device, size);
    return status == BACKEND_OK ? gpupp_device_try_wait() : status;
}

/* The allocation's end is not known, so this may well fail. */
static bool read_ahead_on_device(uintptr_t address) {
    Range range = {address, address + READ_AHEAD_BYTES};
    if (!gpupp_backend.is_device_memory((void *)(range.end - 1)))
        return false;
    char *buffer = cache.buffers[cache.next_buffer++ % 2];
    for (size_t i = 0; i < WINDOW_COUNT; i++)
        if (cache.windows[i].bytes == buffer)
            cache.windows[i].range = (Range){0};
    if (read_device(buffer, (void *)address, READ_AHEAD_BYTES) != BACKEND_OK)
        return false;
    open_window(range, buffer);
    return true;
}

static void load_from_device(void *to, Range from, bool may_fault) {
    size_t size = range_size(from);
    if (size <= READ_AHEAD_BYTES && read_ahead_on_device(from.begin)) {
        memcpy(to, window_holding(from)->bytes, size);
        return;
    }
    BackendStatus status = read_device(to, (void *)from.begin, size);
    if (may_fault && (status == BACKEND_FAILED || status == BACKEND_NEEDS_BUFFER))
        memset(to, 0, size);
    else
        gpupp_check(status, NULL, "read a value from the GPU");
}

/* Makes the host's copy the newest, and narrows `*window` to what is as good. */
static void refresh(const Table *table, Range range, Range *window) {
    if (table->block_count == 0)
        return;
    gpupp_prepare_for_host(table, range, GPUPP_HOST_READS, NULL);
    *window = range_common(*window, range_hull(gpupp_table_span_at(table, range.begin).range,
                                               gpupp_table_span_at(table, range.end - 1).range));
}

static bool is_known_to_be_host(Range range) {
    return (gpupp_is_on_stack(range.begin) && gpupp_is_on_stack(range.end - 1)) ||
           gpupp_table_holding(gpupp_listed(), range) ||
           gpupp_table_holding(gpupp_automatic(), range);
}

/* A load that may fault may also be outside its object, which the loop would never have read. */
static void copy_out(void *to, const char *from, size_t size, bool may_fault) {
    Range range = range_at(from, size);
    if (may_fault && !range_contains(gpupp_unpoisoned_part(range), range))
        memset(to, 0, size);
    else
        memcpy(to, from, size);
}

/* As a reduction's variable mostly is. It takes no lock to tell. */
static bool is_only_on_host(Range range) {
    return !gpupp_may_be_listed(range) && gpupp_is_all_on_stack(range) &&
           !table_first(gpupp_automatic(), range);
}

OUT_OF_LINE static void load_slowly(void *to, Range from, bool may_fault) {
    Range window = {from.begin / SMALLEST_PAGE * SMALLEST_PAGE, round_up(from.end, SMALLEST_PAGE)};
    bool is_known = is_known_to_be_host(from);
    if (!is_known && gpupp_is_device_pointer(from.begin)) {
        load_from_device(to, from, may_fault);
        return;
    }
    /* An emulated device's memory may begin at the next aligned address. */
    if (!gpupp_is_on_stack(from.begin))
        window = (Range){from.begin, round_up(from.end, DEVICE_ALIGNMENT)};
    refresh(gpupp_automatic(), from, &window);
    refresh(gpupp_listed(), from, &window);
    if (may_fault && !is_known && !gpupp_is_surely_readable(from) && !gpupp_read_safely(to, from)) {
        memset(to, 0, range_size(from));
        return;
    }
    open_window(window, (const char *)window.begin);
    copy_out(to, (const char *)from.begin, range_size(from), may_fault);
}

void gpupp_load(void *to, const volatile void *from, size_t size, int may_fault) {
    if (gpupp_holding()->loads_name)
        gpupp_hold(gpupp_holding()->loads_name, from, size, false);
    Range range = range_at(from, size);
    if (may_fault && (range.begin < SMALLEST_PAGE || range.begin == ADDRESS_LIMIT)) {
        memset(to, 0, size);
        return;
    }
    const Window *window = window_holding(range);
    if (window) {
        copy_out(to, window->bytes + (range.begin - window->range.begin), size, may_fault);
    } else if (is_only_on_host(range)) {
        copy_out(to, (const char *)range.begin, size, may_fault);
    } else if (size > 0) {
        gpupp_listed_lock();
        load_slowly(to, range, may_fault);
        gpupp_listed_unlock();
    }
}

OUT_OF_LINE static void store_slowly(void *to, const void *from, size_t size) {
    Range range = range_at(to, size);
    gpupp_listed_lock();
    if (!is_known_to_be_host(range) && gpupp_is_device_pointer(range.begin)) {
        gpupp_check(gpupp_backend.upload(gpupp_device_if_started()->stream, to, from, size), NULL,
                    "store a result on the GPU");
    } else {
        gpupp_table_host_writes(gpupp_automatic(), range);
        gpupp_table_host_writes(gpupp_listed(), range);
        memcpy(to, from, size);
        gpupp_listed_settle(range, NULL);
    }
    gpupp_listed_unlock();
}

void gpupp_store(void *to, const void *from, size_t size) {
    gpupp_loads_begin();
    if (is_only_on_host(range_at(to, size)))
        memcpy(to, from, size);
    else
        store_slowly(to, from, size);
}
