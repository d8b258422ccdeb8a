#include "shape/tiles.h"

#include "shape/arithmetic.h"
#include "shape/tuning.h"

static bool lay_out(const DeviceLimits *device, gpupp_tile tile, const gpupp_contraction *sizes,
                    uint64_t fewest_blocks, LaunchShape *shape) {
    const uint64_t columns = sizes->columns + (sizes->is_ragged ? tile.rows - 1 : 0);
    const uint64_t grid[] = {parts(sizes->rows, tile.rows),
                             tile.columns ? parts(columns, tile.columns) : 1, sizes->batch};
    for (int axis = 0; axis < 3; axis++)
        if (grid[axis] > (uint64_t)device->grid[axis])
            return false;
    if (volume(grid) < fewest_blocks)
        return false;
    *shape = (LaunchShape){{(unsigned)grid[0], (unsigned)grid[1], (unsigned)grid[2]},
                           .block = {GPUPP_TILE_BLOCK, 1, 1}};
    return true;
}

int gpupp_shape_tiles(const DeviceLimits *device, const gpupp_site *site,
                      const gpupp_contraction *sizes, LaunchShape *shape) {
    const gpupp_tile large = site->tiles[0], small = site->tiles[1];
    const uint64_t processors = (uint64_t)device->processors;
    if (smaller(sizes->rows, sizes->columns) < TUNED_THINNEST_TILED ||
        sizes->depth < TUNED_SHALLOWEST_TILED ||
        larger(larger(sizes->rows, sizes->columns), sizes->depth) > INT32_MAX)
        return GPUPP_GENERAL;
    if (!large.columns)
        return lay_out(device, large, sizes, processors / 2, shape) ? GPUPP_TILED : GPUPP_GENERAL;
    const bool fills_large = sizes->rows > small.rows &&
                             (sizes->columns > small.columns || large.columns == small.columns);
    if (fills_large &&
        lay_out(device, large, sizes, processors * (sizes->is_ragged ? 4 : 1), shape))
        return GPUPP_TILED;
    const int variant = site->kernels[GPUPP_FINELY_TILED].entry ? GPUPP_FINELY_TILED : GPUPP_TILED;
    return lay_out(device, small, sizes, TUNED_FEWEST_TILES, shape) ? variant : GPUPP_GENERAL;
}
