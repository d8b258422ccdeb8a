/* Where the data of one launch lies. The steps are in the order in which they are taken. */
#pragma once

#include "memory/blocks/kept.h"
#include "memory/coherence/copies.h"
#include "memory/mapping/needs.h"

/* A pointer inside data, which the kernel must find translated. */
typedef struct {
    uintptr_t slot, value;
    size_t target; /* the index of a need */
} Patch;

/* Needs that overlap, and so share a block. */
typedef struct {
    Range extent;
    const char *name;
    Block *block;
    uintptr_t origin;   /* the pointer of its first need */
    uint16_t alignment; /* that its elements may need */
    bool is_listed, is_heap, is_local, is_written;
    bool is_row; /* only pointers inside data lead to it */
    bool is_uncertain, has_patches;
    bool stays; /* as automatic data */
    /* A group that is uncertain or has patches travels as an image, not straight from and to the
     * host's memory; only bytes that the kernel has changed are stored. */
    Image *sent, *received;
} Group;

/* An array whose elements hold pointers. */
typedef struct {
    size_t need;
    RowSpacing spacing;
    KeptTable *kept; /* if it was not walked, so that its rows have no needs */
} RowTable;

/* The lists keep their memory from one launch to the next. */
typedef struct {
    const char *place;
    LIST(Need) needs; /* one per array, then what their pointers lead to */
    LIST(Patch) patches;
    LIST(RowTable) tables;
    LIST(Keyed) order;
    LIST(Group) groups; /* by address, the listed ones last */
    LIST(Slab *) temporaries;
    bool are_disjoint;
    bool may_stray;      /* in iterations that a search never reaches, which is no fault */
    bool has_dead_links; /* a pointer inside the data leads nowhere */
} Layout;

/* Its ranges are exact and all that there is to say of it. */
static inline bool array_is_plain(const gpupp_array *array) {
    enum { PLAIN = GPUPP_READS | GPUPP_WRITES | GPUPP_WRITES_ALL };
    return !(array->access & ~PLAIN) && !array->motion && !array->moves_with && !array->window &&
           !(array->element && array->element->link_count);
}

/* Stands for all steps up to the kernel, if each of these plain arrays lies ready in one block and
 * none that is written overlaps another. The needs and groups get only what is used after that. If
 * it returns false, it has changed nothing but the layout. */
bool gpupp_lay_out_in_place(Layout *layout, const gpupp_array *arrays, size_t count, bool may_stay);

/* Adds a need for each allocation that pointers inside the needed data lead to, and a patch for
 * each pointer. Stops at the first problem, whose need is then the last. */
Problem gpupp_follow_links(Layout *layout);

/* Whether rows that are written may share bytes that the loop uses. */
bool gpupp_rows_repeat(const Layout *layout, const gpupp_array *arrays);

void gpupp_form_groups(Layout *layout, const gpupp_array *arrays, size_t count);

/* Brings the listed sections up to date with what threads have written on the host. */
void gpupp_join_sections(const Layout *layout);

/* Gives each group and need its block. */
void gpupp_place_groups(Layout *layout, bool may_stay);
void gpupp_drop_temporaries(Layout *layout);

/* Gives twins to the ranges that need them. */
void gpupp_keep_twins(const Layout *layout);

void gpupp_send_images(Layout *layout, Copies *uploads);
void gpupp_receive_images(Layout *layout, Copies *downloads);
/* Once those have arrived: puts the host's pointers back in both images. */
void gpupp_unpatch_images(Layout *layout);
/* Finds the first bytes of `*rest` that the kernel changed, and takes all up to their end off it.
 */
bool gpupp_next_change(const Group *group, Range *rest, Range *found);
void gpupp_drop_images(Layout *layout);

/* Whether there is nothing to send, and no twin to see to: as after a launch like this one. */
static inline bool block_is_ready(const Block *block, Range read, Range written) {
    return !block->twin && range_is_empty(block->walk.to_send) &&
           (range_is_empty(written) || gpupp_spans_all(&block->spans, written, DEVICE_NEWER)) &&
           (range_contains(written, read) || gpupp_spans_least(&block->spans, read) != HOST_NEWER);
}

static inline bool group_has_image(const Group *group) {
    return group->is_uncertain || group->has_patches;
}

static inline char *image_at(Image *image, uintptr_t address) {
    return image->bytes + (address - image->range.begin);
}

/* Null for a need that has no block. */
static inline Group *group_of(const Layout *layout, const Need *need) {
    bool has_block = need->home == HOME_HOST || need->home == HOME_LISTED;
    return has_block ? &layout->groups.items[need->group] : NULL;
}
