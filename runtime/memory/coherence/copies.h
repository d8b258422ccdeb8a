/* A batch of copies in one direction. It keeps the blocks' states, joins neighbouring pieces into
 * one transfer, and reports one event per array. */
#pragma once

#include "base/backend.h"
#include "memory/blocks/table.h"
#include "profile/events.h"

typedef struct {
    Block *block;
    Range range;
    char *host; /* the range's own address, or a buffer that stands in for it */
    char *twin; /* or null */
} Copy;

typedef struct {
    const char *name;
    size_t bytes;
    uintptr_t address;
} Tally;

/* Set the first three and leave the rest zero. Copies without a place are not reported. */
typedef struct {
    CopyDirection direction;
    CopyCause cause;
    const char *place;
    LIST(Copy) pending;
    LIST(Tally) tallies;
} Copies;

/* Adds the parts of the range that are out of date where they are going. */
void gpupp_copies_refresh(Copies *copies, const char *name, Block *block, Range range);

/* The same for every block of the table that the range meets, under its own name. */
void gpupp_copies_refresh_table(Copies *copies, const Table *table, Range range);

/* Adds the range to or from a buffer, which leaves the states alone. */
void gpupp_copies_add_buffer(Copies *copies, const char *name, Block *block, Range range,
                             char *buffer);

/* Completes the copies and empties the batch. The second returns a failure instead of reporting it.
 * After a failure the states are as they were. */
void gpupp_copies_run(Copies *copies);
BackendStatus gpupp_copies_try(Copies *copies);

/* Brings the host's copy of the range up to date. */
void gpupp_fetch(const Table *table, Range range, const char *place, CopyCause cause);
