/* Launches that work through an array piece by piece would each pay for a new block and a small
 * copy. So once they have taken some steps, their block reaches ahead of them. */
#pragma once

#include "memory/blocks/table.h"

typedef struct {
    Progress walk; /* for the block that will hold the range */
    Range reach;   /* the range, and perhaps more of its allocation */
} Step;

/* For a range that no block of the table holds. Needs the lock of the listed table. */
Step gpupp_walk_to(const Table *table, Range range);
