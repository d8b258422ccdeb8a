#include "shape/tiles.h"

#include "shape/arithmetic.h"
#include "shape/tuning.h"

/* Returns the number of blocks, or 0 if the device cannot have that grid. */
static uint64_t lay_out(const DeviceLimits *device, gpupp_tile tile, const gpupp_contraction *sizes,
                        LaunchShape *shape) {
    const uint64_t columns = sizes->columns + (sizes->kind == GPUPP_TRIANGLE ? tile.rows - 1 : 0);
    const uint64_t grid[] = {parts(sizes->rows, tile.rows),
                             sizes->kind == GPUPP_WHOLE_ROWS ? 1 : parts(columns, tile.columns),
                             sizes->batch};
    for (int axis = 0; axis < 3; axis++)
        if (grid[axis] > (uint64_t)device->grid[axis])
            return 0;
    *shape = (LaunchShape){{(unsigned)grid[0], (unsigned)grid[1], (unsigned)grid[2]},
                           .block = {GPUPP_TILE_BLOCK, 1, 1}};
    return volume(grid);
}

static bool wants_large(const DeviceLimits *device, const gpupp_tile tiles[2],
                        const gpupp_contraction *sizes) {
    const gpupp_tile large = tiles[0], small = tiles[1];
    return !small.rows ||
           (sizes->rows > small.rows &&
            (sizes->columns > small.columns || large.columns == small.columns) &&
            lay_out(device, large, sizes, &(LaunchShape){0}) >=
                (uint64_t)device->processors * (sizes->kind == GPUPP_TRIANGLE ? 4 : 1));
}

static bool pays(const DeviceLimits *device, const gpupp_contraction *sizes, uint64_t blocks) {
    return smaller(sizes->rows, sizes->columns) >= TUNED_THINNEST_TILED &&
           sizes->depth >= TUNED_SHALLOWEST_TILED &&
           blocks >= (sizes->kind == GPUPP_WHOLE_ROWS ? (uint64_t)device->processors / 2
                                                      : TUNED_FEWEST_TILES);
}

bool gpupp_shape_tiles(const DeviceLimits *device, const gpupp_site *site,
                       const gpupp_request *request, Sequence *kernels) {
    bool one_pays = false;
    kernels->count = request->part_count;
    for (size_t part = 0; part < request->part_count; part++) {
        const gpupp_contraction *sizes = &request->parts[part];
        const size_t tile = 2 * part + !wants_large(device, &site->tiles[2 * part], sizes);
        const uint64_t blocks = lay_out(device, site->tiles[tile], sizes, &kernels->shapes[part]);
        if (!blocks || !sizes->columns || !sizes->depth ||
            larger(larger(sizes->rows, sizes->columns), sizes->depth) > INT32_MAX)
            return false;
        kernels->variants[part] = GPUPP_TILED + (int)tile;
        one_pays |= pays(device, sizes, blocks);
    }
    return one_pays && request->row_bytes <= TUNED_MOST_ROW_BYTES;
}
