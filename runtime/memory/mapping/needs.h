/* From what a stub says of an array to the addresses that the loop needs, and where they are. */
#pragma once

#include "memory/blocks/table.h"

#include <gpupp/abi/array.h>

#include <string.h>

typedef enum {
    HOME_NONE,   /* nothing is touched */
    HOME_DEVICE, /* the pointer is the device's own */
    HOME_LISTED,
    HOME_HOST, /* automatic data, or copied for this launch */
} Home;

typedef struct {
    const char *name;
    const gpupp_element *element;
    uintptr_t pointer;
    Range read, written;
    Range extent; /* what must lie in one block: both of those, and more if it moves with another */
    Block *block; /* if it is listed, from the start */
    Home home;
    bool may_write, uploads_read, uploads_written, comes_back;
    /* The ranges may cover memory that is not the array's, or is not accessible. */
    bool is_uncertain;
    bool is_unbounded; /* device memory of unknown size, of which any part may be touched */
    bool is_heap, is_linked;
    bool is_suspect;   /* iterations may meet in it */
    unsigned steering; /* its GPUPP_STEERS bits */
    bool is_local;     /* as GPUPP_GUARDED_LOCAL; its extent is then the whole array */
    uint8_t depth;     /* how many pointers lead to it from its array */
    uint32_t table;    /* 1 + the number of the RowTable that it is or belongs to; or 0 */
    uint32_t group;
    uint32_t first_patch, patch_count;
} Need;

typedef enum {
    PROBLEM_NONE,
    PROBLEM_NULL,
    PROBLEM_UNKNOWN_SIZE,
    PROBLEM_PARTLY_LISTED,
    PROBLEM_CLAUSE_TOO_SMALL,
} Problem;

/* Needs the lock of the listed table. After a problem, `need` has the ranges as far as known. */
Problem gpupp_find_need(const gpupp_array *array, uintptr_t pointer, Need *need);

/* Says what is wrong and what to type, in at most MESSAGE_CAPACITY bytes. */
void gpupp_explain_problem(const Need *need, Problem problem, char *text);

static inline Range need_touched(const Need *need) { return range_hull(need->read, need->written); }

static inline uintptr_t array_pointer(const gpupp_array *array) {
    uintptr_t pointer;
    memcpy(&pointer, array->slot, sizeof pointer);
    return pointer;
}

static inline size_t need_element_size(const Need *need) {
    return need->element && need->element->size ? need->element->size : 1;
}

/* Widens the range to the bounds of the array's elements. */
static inline Range need_whole_elements(const Need *need, Range range) {
    long size = (long)need_element_size(need);
    long lead = ((long)(range.begin - need->pointer) % size + size) % size;
    uintptr_t begin = range.begin - (uintptr_t)lead;
    return (Range){begin, begin + round_up(range.end - begin, (uintptr_t)size)};
}

/* Narrows it to those. The result may end before it begins. */
static inline Range need_inner_elements(const Need *need, Range range) {
    const Range whole = need_whole_elements(need, range);
    const size_t size = need_element_size(need);
    return (Range){whole.begin + (whole.begin < range.begin ? size : 0),
                   whole.end - (whole.end > range.end ? size : 0)};
}
