/* A contraction's kernel has a block for each tile: x counts along the rows, y along the columns,
 * and z through the batch. */
#ifndef GPUPP_ABI_TILES_H
#define GPUPP_ABI_TILES_H

#include <stdint.h>

enum { GPUPP_TILE_BLOCK = 256 };

typedef struct gpupp_tile {
    unsigned rows, columns; /* the latter is 0 if a block takes all of them */
} gpupp_tile;

typedef struct gpupp_contraction {
    uint64_t batch, rows, columns, depth;
    int is_ragged; /* `columns` is the most that a row has */
} gpupp_contraction;

#endif
