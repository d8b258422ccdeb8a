/* A contraction's kernel has a block for each tile: x counts along the rows, y along the columns,
 * and z through the batch. */
#ifndef GPUPP_ABI_TILES_H
#define GPUPP_ABI_TILES_H

#include <stdint.h>

enum { GPUPP_TILE_BLOCK = 256, GPUPP_MOST_PARTS = 6, GPUPP_ROWS_ALIGNMENT = 256 };

typedef struct gpupp_tile {
    unsigned rows, columns;
} gpupp_tile;

enum gpupp_contraction_kind {
    GPUPP_RECTANGLE,
    GPUPP_TRIANGLE,   /* `columns` is the most that a row has */
    GPUPP_WHOLE_ROWS, /* a block takes all the columns */
    GPUPP_ONLY_ROWS   /* no product, but what stands between two */
};

typedef struct gpupp_contraction {
    uint64_t batch, rows, columns, depth;
    int kind;
} gpupp_contraction;

#endif
