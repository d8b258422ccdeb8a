#include "shape/space.h"

#include "shape/arithmetic.h"

/* Bounds the search for factors of a count that no single axis holds. */
enum { FACTORS_TRIED = 1 << 16 };

Space gpupp_space(const gpupp_mapping *mapping, const uint64_t extent[3]) {
    Space space = {.level = mapping->level,
                   .fit = mapping->fit,
                   .dimension_count = mapping->dimensions,
                   .lowest_axis = 2,
                   .deep = mapping->dimensions > 1};
    const char *axes = mapping->axes[0] ? mapping->axes : "xyz";
    for (int i = 0; axes[i]; i++) {
        int index = i < mapping->dimensions ? i : mapping->dimensions - 1;
        Dimension *dimension = &space.dimensions[index];
        int axis = axes[i] - 'x';
        dimension->extent = extent[index];
        dimension->axes[dimension->axis_count++] = axis;
        if (axis <= space.lowest_axis) {
            space.lowest_axis = axis;
            space.wide = index;
        }
    }
    return space;
}

uint64_t gpupp_span(const Dimension *dimension, const uint64_t size[3]) {
    uint64_t span = 1;
    for (int i = 0; i < dimension->axis_count; i++)
        span = times(span, size[dimension->axes[i]]);
    return span;
}

uint64_t gpupp_positions(const Space *space, int dimension, const uint64_t block[3],
                         const uint64_t grid[3]) {
    const Dimension *along = &space->dimensions[dimension];
    uint64_t blocks = gpupp_span(along, grid);
    return space->level == GPUPP_LEVEL_BLOCK ? blocks : times(blocks, gpupp_span(along, block));
}

void gpupp_spread(const Dimension *dimension, uint64_t amount, const uint64_t limit[3],
                  bool is_exact, uint64_t size[3]) {
    for (int i = 0; i < dimension->axis_count; i++) {
        int axis = dimension->axes[i];
        size[axis] = amount <= limit[axis] ? amount : 1;
        if (amount <= limit[axis])
            amount = 1;
    }
    for (int i = 0; i < dimension->axis_count && amount > 1; i++) {
        int axis = dimension->axes[i];
        uint64_t rest = parts(amount, limit[axis]);
        if (i + 1 == dimension->axis_count)
            rest = 1;
        else if (is_exact)
            rest = divisor_above(amount, rest, smaller(amount / 2, rest + FACTORS_TRIED));
        size[axis] = smaller(parts(amount, rest), limit[axis]);
        amount = rest;
    }
}

bool gpupp_fits(int fit, uint64_t extent, uint64_t positions) {
    /* The largest count stands for any product that is too large. */
    if (fit == GPUPP_FIT_EXACT)
        return positions == extent && positions != UINT64_MAX;
    return fit == GPUPP_FIT_LOOP || positions >= extent;
}
