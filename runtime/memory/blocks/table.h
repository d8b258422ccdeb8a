/* Blocks that do not overlap, by host address. Listed regions share one table; each thread has
 * another for its automatic data. */
#pragma once

#include "base/list.h"
#include "memory/blocks/block.h"

typedef struct {
    Range host;
    Block *block; /* null once removed, since closing the gap each time would be quadratic */
} TableEntry;

/* Starts zeroed. */
typedef struct {
    LIST(TableEntry) entries;
    size_t block_count;
} Table;

/* Finds the first block that overlaps `*rest`, and takes all up to its end off that. The table may
 * change between calls. */
Block *gpupp_table_next(const Table *table, Range *rest);

/* The block that holds all of the range, which is not empty; or null. */
Block *gpupp_table_holding(const Table *table, Range range);

/* The last block that ends at or below the address; or null. */
Block *gpupp_table_below(const Table *table, uintptr_t address);

/* The run of bytes in one state at an address. Between blocks, the host is newer. */
Span gpupp_table_span_at(const Table *table, uintptr_t address);

/* A range that covers every block. */
Range gpupp_table_hull(const Table *table);

/* The blocks are in order, and overlap nothing in the table. */
void gpupp_table_add(Table *table, Block *blocks, size_t count);
void gpupp_table_remove(Table *table, const Block *block);

/* Notes that the host's copy of the range is about to change. */
void gpupp_table_host_writes(const Table *table, Range range);

#define EVERYTHING ((Range){0, ADDRESS_LIMIT})

static inline Block *table_first(const Table *table, Range range) {
    return table->block_count ? gpupp_table_next(table, &range) : NULL;
}
