/* A launch's range may have gaps, which another host thread writes meanwhile. A block's twin holds
 * its bytes as they last went up or came down, so that a download can store only those that the
 * device has changed. Like the device's copy, it means nothing where the host is newer. */
#pragma once

#include "memory/blocks/block.h"

typedef struct Twin {
    Spans kept;   /* COPIES_EQUAL where it is in use */
    char bytes[]; /* for the block's room */
} Twin;

/* Starts a twin, except where the device is newer: those bytes are no other thread's. The rest of
 * what had none must go up again. */
void gpupp_twin_keep(Block *block, Range range);

/* For bytes that the device is certain to write. */
void gpupp_twin_drop(Block *block, Range range);

/* Cuts the range short so that all of it has a twin, or none. Returns that, or null. */
char *gpupp_twin_at(const Block *block, Range *range);

/* For a block that takes the place of another. */
void gpupp_twin_inherit(Block *heir, const Block *old);
