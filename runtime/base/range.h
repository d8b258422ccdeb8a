/* Half-open ranges of addresses. */
#pragma once

#include <gpupp/abi/host.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Any range whose end is not above its beginning is empty. */
typedef struct {
    uintptr_t begin, end;
} Range;

enum { SMALLEST_PAGE = 4096 };

/* Above every address that a program can use, and far enough from overflow for sums of two. */
#define ADDRESS_LIMIT ((uintptr_t)1 << 60)

static inline uintptr_t lesser(uintptr_t a, uintptr_t b) { return a < b ? a : b; }
static inline uintptr_t greater(uintptr_t a, uintptr_t b) { return a > b ? a : b; }

static inline uintptr_t round_up(uintptr_t value, uintptr_t unit) {
    return (value + unit - 1) / unit * unit;
}

static inline bool range_is_empty(Range range) { return range.end <= range.begin; }

static inline size_t range_size(Range range) {
    return range_is_empty(range) ? 0 : range.end - range.begin;
}

static inline uintptr_t range_middle(Range range) { return range.begin + range_size(range) / 2; }

static inline bool range_holds(Range range, uintptr_t address) {
    return range.begin <= address && address < range.end;
}

static inline size_t range_distance(Range range, uintptr_t address) {
    if (address < range.begin)
        return range.begin - address;
    return address < range.end ? 0 : address - range.end + 1;
}

static inline bool range_contains(Range outer, Range inner) {
    return range_is_empty(inner) || (outer.begin <= inner.begin && inner.end <= outer.end);
}

static inline Range range_common(Range a, Range b) {
    return (Range){greater(a.begin, b.begin), lesser(a.end, b.end)};
}

static inline bool ranges_overlap(Range a, Range b) { return !range_is_empty(range_common(a, b)); }

static inline Range range_hull(Range a, Range b) {
    if (range_is_empty(a))
        return b;
    return range_is_empty(b) ? a : (Range){lesser(a.begin, b.begin), greater(a.end, b.end)};
}

static inline Range range_moved(Range range, uintptr_t shift) {
    return range_is_empty(range) ? (Range){0} : (Range){range.begin + shift, range.end + shift};
}

static inline Range range_widened(Range range, size_t margin) {
    return (Range){range.begin - lesser(range.begin, margin), range.end + margin};
}

/* Both of these stop at 0 and at ADDRESS_LIMIT instead of wrapping. */
static inline uintptr_t address_plus(uintptr_t address, long offset) {
    address = lesser(address, ADDRESS_LIMIT);
    if (offset < 0)
        return address - lesser(address, -(uintptr_t)offset);
    return lesser(address + (uintptr_t)offset, ADDRESS_LIMIT);
}

static inline Range range_at(const volatile void *start, size_t bytes) {
    uintptr_t begin = lesser((uintptr_t)start, ADDRESS_LIMIT);
    return (Range){begin, begin + lesser(bytes, ADDRESS_LIMIT - begin)};
}

static inline Range range_from(uintptr_t pointer, gpupp_bytes bytes) {
    if (bytes.end <= bytes.begin)
        return (Range){0};
    const Range plain = {pointer + (uintptr_t)bytes.begin, pointer + (uintptr_t)bytes.end};
    if (__builtin_expect((pointer | plain.begin | plain.end) < ADDRESS_LIMIT, true))
        return plain;
    return (Range){address_plus(pointer, bytes.begin), address_plus(pointer, bytes.end)};
}

/* The index of the first item that ends above `address`, or `count`. Each item begins with a Range,
 * and those are in order and apart. */
static inline size_t range_search(const void *items, size_t count, size_t item_size,
                                  uintptr_t address) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (((const Range *)((const char *)items + middle * item_size))->end <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
