/* memset and memmove, each part of which runs where its data is. */
#include "base/device.h"
#include "memory/blocks/twins.h"
#include "memory/coherence/automatic.h"
#include "memory/coherence/fills.h"

#include <gpupp/abi/host.h>

#include <errno.h>
#include <string.h>

static Block *block_holding(uintptr_t address) {
    return gpupp_table_holding(gpupp_automatic(), (Range){address, address + 1});
}

/* The start of the range, as far as it lies in one block or in none; and to keep guards, in one
 * state. */
static Range first_part(bool keeps_guards, Range range) {
    const Block *block = table_first(gpupp_automatic(), range);
    if (block)
        range.end = block->host.begin > range.begin ? block->host.begin
                                                    : lesser(range.end, block->host.end);
    return keeps_guards
               ? range_common(range, gpupp_table_span_at(gpupp_automatic(), range.begin).range)
               : range;
}

/* Null unless the device may write it. */
static Block *target_of(bool keeps_guards, Range part) {
    Block *block = block_holding(part.begin);
    return block && (!keeps_guards || gpupp_spans_all(&block->spans, part, DEVICE_NEWER)) ? block
                                                                                          : NULL;
}

static void note_device_write(Block *block, Range range, BackendStatus status, const char *place) {
    gpupp_check(status, place, "write '%s' on the GPU", block->name);
    gpupp_twin_drop(block, range);
    gpupp_block_device_wrote(block, range);
    gpupp_automatic_wake_guards();
}

static void fill_part(const char *place, bool keeps_guards, Range part, int byte) {
    Block *block = target_of(keeps_guards, part);
    if (block && range_size(part) >= GPUPP_LEAST_BYTES_ON_DEVICE) {
        BackendStatus status =
            gpupp_backend.fill(gpupp_device_if_started()->stream,
                               block_device_address(block, part.begin), byte, range_size(part));
        note_device_write(block, part, status, place);
    } else {
        gpupp_will_overwrite(place, (void *)part.begin, (long)range_size(part));
        memset((void *)part.begin, byte, range_size(part));
        gpupp_note_fill(part);
    }
}

static void *fill(const char *place, bool keeps_guards, void *to, int byte, unsigned long size) {
    int saved_errno = errno;
    for (Range rest = range_at(to, size); !range_is_empty(rest);) {
        Range part = first_part(keeps_guards, rest);
        fill_part(place, keeps_guards, part, byte);
        rest.begin = part.end;
    }
    errno = saved_errno;
    return to;
}

static void move_on_host(const char *place, void *to, const void *from, size_t size) {
    gpupp_will_read(place, from, (long)size);
    gpupp_will_overwrite(place, to, (long)size);
    memmove(to, from, size);
}

/* Moves the start of the range, and returns how much that was. */
static size_t move_part(const char *place, bool keeps_guards, Range to, uintptr_t from) {
    Span source = gpupp_table_span_at(gpupp_automatic(), from);
    to = first_part(keeps_guards, to);
    to.end = lesser(to.end, to.begin + (source.range.end - from));
    Block *target = target_of(keeps_guards, to);
    if (target && source.state != HOST_NEWER &&
        (source.state == DEVICE_NEWER || range_size(to) >= GPUPP_LEAST_BYTES_ON_DEVICE)) {
        BackendStatus status = gpupp_backend.copy(
            gpupp_device_if_started()->stream, block_device_address(target, to.begin),
            block_device_address(block_holding(from), from), range_size(to));
        note_device_write(target, to, status, place);
    } else {
        move_on_host(place, (void *)to.begin, (void *)from, range_size(to));
    }
    return range_size(to);
}

static void *move(const char *place, bool keeps_guards, void *to, const void *from,
                  unsigned long size) {
    if (!gpupp_watched.holds_data || size < GPUPP_LEAST_BYTES_ON_DEVICE ||
        ranges_overlap(range_at(to, size), range_at(from, size))) {
        move_on_host(place, to, from, size);
        return to;
    }
    int saved_errno = errno;
    for (size_t done = 0; done < size;)
        done += move_part(place, keeps_guards, range_at((char *)to + done, size - done),
                          (uintptr_t)from + done);
    errno = saved_errno;
    return to;
}

void *gpupp_memset(const char *place, void *to, int byte, unsigned long size) {
    return fill(place, false, to, byte, size);
}

void *gpupp_keeping_memset(const char *place, void *to, int byte, unsigned long size) {
    return fill(place, true, to, byte, size);
}

void *gpupp_memmove(const char *place, void *to, const void *from, unsigned long size) {
    return move(place, false, to, from, size);
}

void *gpupp_keeping_memmove(const char *place, void *to, const void *from, unsigned long size) {
    return move(place, true, to, from, size);
}
