/* Which copy of each byte is the newest. */
#pragma once

#include "base/range.h"

typedef enum { HOST_NEWER, COPIES_EQUAL, DEVICE_NEWER } Coherence;

/* From `begin` on, up to the next change, bytes are in this state. */
typedef struct {
    uint64_t begin : 62, state : 2;
} StateChange;

/* Zeroed, it says HOST_NEWER of every address. */
typedef struct {
    uint32_t count, capacity; /* `many` is in use if there is a capacity */
    union {
        StateChange few[2];
        StateChange *many;
    };
} Spans;

/* A longest run of bytes in one state. */
typedef struct {
    Range range;
    Coherence state;
} Span;

Span gpupp_span_at(const Spans *spans, uintptr_t address);

/* Finds the first bytes of `*rest` that are in this state, and takes all up to their end off it. */
bool gpupp_spans_next(const Spans *spans, Range *rest, Coherence state, Range *found);

/* The earliest of Coherence's states that any byte is in; the last if the range is empty. */
Coherence gpupp_spans_least(const Spans *spans, Range range);

bool gpupp_spans_all(const Spans *spans, Range range, Coherence state);
void gpupp_spans_set(Spans *spans, Range range, Coherence state);
void gpupp_spans_free(Spans *spans);
