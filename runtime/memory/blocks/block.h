/* A range of host memory that has a copy on the device. */
#pragma once

#include "memory/blocks/spans.h"

/* Bytes that the device holds in place of the host's, such as a table with translated pointers. */
typedef struct {
    Range range;
    char bytes[];
} Image;

/* How launches have worked their way to a block; see walks.h. */
typedef struct {
    Range to_send; /* ahead of need, with the launch in hand */
    uint8_t steps;
    bool host_writes; /* it may well rewrite what is sent ahead */
} Progress;

typedef struct Block {
    Range host;
    Range room;      /* how far `host` can grow within the device memory */
    uintptr_t shift; /* added to a host address, modulo 2^64, it gives the device's */
    Spans spans;
    struct Slab *slab;
    const char *name;
    Image *image;      /* what was last sent that way, until the device's copy changes; or null */
    struct Twin *twin; /* or null */
    uint32_t misses;   /* host accesses that found work to do, since a launch last used it */
    Progress walk;
    uint8_t moves; /* how often it has outgrown its room */
    uint8_t kept;  /* see kept.h */
    bool is_live;
    bool is_local;           /* an array on the stack */
    bool is_held;            /* by a launch under way, so that it cannot make room for others */
    struct Listing *listing; /* null unless it is a listed section */
} Block;

/* Blocks that share one piece of device memory, in order. Small rows travel together that way. */
typedef struct Slab {
    char *device; /* null until it is placed */
    size_t bytes;
    size_t count, live_count;
    uint32_t misses;
    Block blocks[];
} Slab;

enum { DEVICE_ALIGNMENT = 256 };

Slab *gpupp_slab_new(size_t capacity);

/* A block's device addresses equal its host addresses modulo 16. Within that, `origin` falls at the
 * start of a `unit`, which is a power of two up to DEVICE_ALIGNMENT. Arrays then begin with a cache
 * line, wherever malloc has put them. */
typedef struct {
    size_t unit;
    uintptr_t origin;
} Alignment;

/* The block can grow by `margin` at each end. */
Block *gpupp_slab_add(Slab *slab, const char *name, Range host, Alignment alignment, size_t margin);

/* Gives the blocks their device memory. False if there is no room. */
bool gpupp_slab_place(Slab *slab, const char *place);

/* These copy nothing. A slab ends with its last block. */
void gpupp_slab_drop(Slab *slab);
void gpupp_block_drop(Block *block);

static inline char *block_device_address(const Block *block, uintptr_t host) {
    return (char *)(host + block->shift);
}

/* After a kernel or a copy on the device was queued that may write the range. */
void gpupp_block_device_wrote(Block *block, Range range);

/* The device's copy of the range changes, in whatever way. */
void gpupp_block_changes(Block *block, Range range);
