/* A row table that a launch has left on the device with all its rows. The next launch need not walk
 * it, for as long as none of its blocks is disturbed. Each thread has its own. */
#pragma once

#include "base/quick.h"
#include "base/stretches.h"
#include "memory/blocks/block.h"

#include <gpupp/abi/array.h>

/* How the rows of one table lie. The last depth stands for all deeper ones too. */
typedef struct {
    bool is_written;
    bool repeats[GPUPP_ROW_DEPTHS + 1];     /* two pointers lead into one allocation */
    size_t least_gap[GPUPP_ROW_DEPTHS + 1]; /* between such pointers */
} RowSpacing;

typedef struct KeptTable {
    struct KeptTable *next;
    const gpupp_element *element; /* which is one loop's own, and says what that follows */
    uintptr_t pointer;
    Range slots;
    Stretches touched, written;
    size_t bytes, written_bytes; /* of the rows */
    RowSpacing spacing;
    bool is_intact;
    unsigned long number, apart_from[8];
    unsigned long seals_made; /* when its writes last broke seals */
} KeptTable;

/* What kept tables take for granted about a block. */
enum {
    KEPT_AS_IS = 1,        /* it stays where it is, and the host does not write it */
    KEPT_DEVICE_NEWER = 2, /* it does not come back */
    KEPT_TRANSLATED = 4,   /* the device's copy does not change */
};

/* Takes the lists. It frees tables that are not intact. */
void gpupp_kept_add(const KeptTable *table);

/* An intact one that covers the slots; or null. */
KeptTable *gpupp_kept_find(const gpupp_element *element, uintptr_t pointer, Range slots);

extern MODULE_PRIVATE _Thread_local KeptTable *gpupp_newest_kept;
static inline bool gpupp_kept_any(void) { return gpupp_newest_kept != NULL; }

void gpupp_kept_free_all(void);

/* Gives up the tables that write in the range, or with `also_readers`, that touch it. */
void gpupp_kept_spoil(Range range, bool also_readers);

/* Whether neither writes what the other touches. */
bool gpupp_kept_are_apart(KeptTable *a, const KeptTable *b);

/* What is taken for granted in that way no longer holds. */
static inline void block_disturb(Block *block, unsigned way) {
    if (!(block->kept & way))
        return;
    gpupp_kept_spoil(block->host, way != KEPT_DEVICE_NEWER);
    block->kept &= way == KEPT_DEVICE_NEWER ? ~KEPT_DEVICE_NEWER : 0;
}
