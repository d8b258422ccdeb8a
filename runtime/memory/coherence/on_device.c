#include "memory/coherence/on_device.h"

#include "base/device.h"
#include "memory/coherence/automatic.h"
#include "memory/coherence/listed.h"
#include "track/address_space.h"

#include <gpupp/abi/library.h>

bool gpupp_is_device_pointer(uintptr_t address) {
    Range byte = {address, address + 1};
    if (!address || gpupp_table_holding(gpupp_automatic(), byte) || gpupp_is_on_stack(address))
        return false;
    if (!gpupp_device_if_started() || !gpupp_backend.is_device_memory((void *)address))
        return false;
    gpupp_device_note_use((void *)address);
    return true;
}

/* An emulated device's memory is on the heap too, but always aligned. */
bool gpupp_is_device_allocation(const HostAllocation *allocation, uintptr_t address) {
    if (allocation->is_heap && allocation->range.begin % DEVICE_ALIGNMENT != 0)
        return false;
    const Device *device = gpupp_device_if_started();
    if (!device || (allocation->is_heap && device->limits.is_never_on_heap))
        return false;
    return gpupp_is_device_pointer(address);
}

static size_t bytes_held(const Table *table, Range range) {
    size_t bytes = 0;
    while (!range_is_empty(range)) {
        Span span = gpupp_table_span_at(table, range.begin);
        if (span.state != HOST_NEWER)
            bytes += range_size(range_common(span.range, range));
        range.begin = span.range.end;
    }
    return bytes;
}

bool gpupp_is_on_device(const void *pointer, size_t bytes) {
    Range range = range_at(pointer, bytes);
    if (range_is_empty(range))
        return false;
    gpupp_listed_lock();
    const Block *section = gpupp_table_holding(gpupp_listed(), range);
    bool is_listed = section && block_is_placed(section);
    bool is_partly_listed = !section && table_first(gpupp_listed(), range);
    gpupp_listed_unlock();
    return is_listed || (!is_partly_listed && (bytes_held(gpupp_automatic(), range) > bytes / 2 ||
                                               gpupp_is_device_pointer(range.begin)));
}
