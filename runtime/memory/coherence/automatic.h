/* The data that the calling thread's launches have left on the device. It takes no lock: the thread
 * flushes it before anything that another thread could observe. */
#pragma once

#include "base/quick.h"
#include "memory/blocks/table.h"
#include "profile/events.h"

#include <gpupp/abi/host.h>

extern MODULE_PRIVATE _Thread_local Table gpupp_own_table;
static inline const Table *gpupp_automatic(void) { return &gpupp_own_table; }

/* Whether guards see every use of that memory, and its end. */
bool gpupp_automatic_can_hold(Range range, bool is_heap);

/* Makes one block hold the range, by growing or merging those that it meets, on the device. A new
 * block is as for gpupp_slab_add. Returns 0, or the bytes for which there was no room. */
size_t gpupp_automatic_cover(const char *place, const char *name, Range range, Alignment alignment,
                             bool wants_margin);

/* Takes over the data of a section that is about to end. False if there is no room. */
bool gpupp_automatic_inherit(const char *place, const Block *section);

/* Takes a placed slab whose blocks meet none in the table. */
void gpupp_automatic_add(Slab *slab);

/* Writes back and drops each block that meets the range, unless it is held. */
void gpupp_automatic_evict(Range range, const char *place, CopyCause cause);

/* The same for everything, but it cannot fail: what the device cannot give back is lost. */
void gpupp_automatic_rescue(const char *place);

/* Gives up the device's copy of the range, and drops the blocks that have nothing else. */
void gpupp_automatic_forget(Range range);

/* Tells the inline guards that the device's copies may have become equal or newer. */
void gpupp_automatic_wake_guards(void);

/* For a guard that has something to remember. */
gpupp_quiet_ranges *gpupp_automatic_quiet(void);

void gpupp_automatic_thread_ends(void);
