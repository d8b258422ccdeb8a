#include "memory/blocks/spans.h"

#include "base/error.h"
#include "base/quick.h"

#include <stdlib.h>
#include <string.h>

static const StateChange *changes_of(const Spans *spans) {
    return spans->capacity ? spans->many : spans->few;
}

static size_t search(const Spans *spans, uintptr_t address) {
    const StateChange *changes = spans->many;
    size_t low = 0;
    for (size_t high = spans->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (changes[middle].begin <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline size_t count_up_to(const Spans *spans, uintptr_t address) {
    _Static_assert(sizeof spans->few == 2 * sizeof *spans->few, "these two are written out");
    if (spans->capacity)
        return search(spans, address);
    if (spans->count == 0 || address < spans->few[0].begin)
        return 0;
    return spans->count == 1 || address < spans->few[1].begin ? 1 : 2;
}

static Coherence state_after(const Spans *spans, size_t count) {
    return count ? (Coherence)changes_of(spans)[count - 1].state : HOST_NEWER;
}

Span gpupp_span_at(const Spans *spans, uintptr_t address) {
    const StateChange *changes = changes_of(spans);
    size_t next = count_up_to(spans, address);
    Range range = {next > 0 ? (uintptr_t)changes[next - 1].begin : 0,
                   next < spans->count ? (uintptr_t)changes[next].begin : ADDRESS_LIMIT};
    return (Span){range, state_after(spans, next)};
}

bool gpupp_spans_next(const Spans *spans, Range *rest, Coherence state, Range *found) {
    const StateChange *changes = changes_of(spans);
    for (size_t next = count_up_to(spans, rest->begin); !range_is_empty(*rest); next++) {
        uintptr_t end = next < spans->count ? (uintptr_t)changes[next].begin : ADDRESS_LIMIT;
        *found = (Range){rest->begin, lesser(end, rest->end)};
        rest->begin = end;
        if (state_after(spans, next) == state)
            return true;
    }
    return false;
}

Coherence gpupp_spans_least(const Spans *spans, Range range) {
    if (range_is_empty(range))
        return DEVICE_NEWER;
    const StateChange *changes = changes_of(spans);
    size_t next = count_up_to(spans, range.begin);
    Coherence least = state_after(spans, next);
    for (; least != HOST_NEWER && next < spans->count && changes[next].begin < range.end; next++)
        least = (Coherence)lesser(least, changes[next].state);
    return least;
}

bool gpupp_spans_all(const Spans *spans, Range range, Coherence state) {
    if (range_is_empty(range))
        return true;
    const size_t next = count_up_to(spans, range.begin);
    return state_after(spans, next) == state &&
           range.end <= (next < spans->count ? changes_of(spans)[next].begin : ADDRESS_LIMIT);
}

static StateChange *reserve(Spans *spans, size_t count) {
    size_t capacity = spans->capacity ? spans->capacity : sizeof spans->few / sizeof *spans->few;
    if (count > capacity) {
        StateChange *grown = gpupp_need(NULL, malloc(2 * count * sizeof *grown));
        memcpy(grown, changes_of(spans), spans->count * sizeof *grown);
        if (spans->capacity)
            free(spans->many);
        spans->many = grown;
        spans->capacity = (uint32_t)(2 * count);
    }
    return spans->capacity ? spans->many : spans->few;
}

OUT_OF_LINE static void change(Spans *spans, Range range, Coherence state) {
    size_t first = range.begin ? count_up_to(spans, range.begin - 1) : 0;
    size_t last = count_up_to(spans, range.end);

    StateChange added[2];
    size_t count = 0;
    if (state_after(spans, first) != state)
        added[count++] = (StateChange){range.begin, state};
    if (state_after(spans, last) != state)
        added[count++] = (StateChange){range.end, state_after(spans, last)};

    size_t total = spans->count - (last - first) + count;
    StateChange *changes = reserve(spans, total);
    memmove(changes + first + count, changes + last, (spans->count - last) * sizeof *changes);
    memcpy(changes + first, added, count * sizeof *changes);
    spans->count = (uint32_t)total;
}

void gpupp_spans_set(Spans *spans, Range range, Coherence state) {
    if (!gpupp_spans_all(spans, range, state))
        change(spans, range, state);
}

void gpupp_spans_free(Spans *spans) {
    if (spans->capacity)
        free(spans->many);
    *spans = (Spans){0};
}
