#include "memory/blocks/twins.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static char *mark_kept(Block *block, Range range) {
    if (!block->twin) {
        block->twin = gpupp_need(NULL, malloc(sizeof(Twin) + range_size(block->room)));
        block->twin->kept = (Spans){0};
    }
    gpupp_spans_set(&block->twin->kept, range, COPIES_EQUAL);
    return block->twin->bytes + (range.begin - block->room.begin);
}

void gpupp_twin_keep(Block *block, Range range) {
    for (Range part; !range_is_empty(range); range.begin = part.end) {
        const Span span = gpupp_span_at(&block->spans, range.begin);
        part = range_common(span.range, range);
        if (span.state != DEVICE_NEWER && !gpupp_twin_at(block, &part)) {
            gpupp_spans_set(&block->spans, part, HOST_NEWER);
            mark_kept(block, part);
        }
    }
}

void gpupp_twin_drop(Block *block, Range range) {
    if (block->twin)
        gpupp_spans_set(&block->twin->kept, range, HOST_NEWER);
}

char *gpupp_twin_at(const Block *block, Range *range) {
    if (!block->twin)
        return NULL;
    const Span span = gpupp_span_at(&block->twin->kept, range->begin);
    *range = range_common(*range, span.range);
    return span.state == COPIES_EQUAL ? block->twin->bytes + (range->begin - block->room.begin)
                                      : NULL;
}

void gpupp_twin_inherit(Block *heir, const Block *old) {
    Range rest = old->host, found;
    while (old->twin && gpupp_spans_next(&old->twin->kept, &rest, COPIES_EQUAL, &found))
        memcpy(mark_kept(heir, found), old->twin->bytes + (found.begin - old->room.begin),
               range_size(found));
}
