/* An iteration space, and how its dimensions lie on the axes of a block and a grid. */
#pragma once

#include <gpupp/abi/launch.h>

#include <stdbool.h>

typedef struct {
    uint64_t extent;
    int axis_count, axes[3];
} Dimension;

typedef struct {
    int level, fit, dimension_count;
    Dimension dimensions[3];
    int lowest_axis; /* of those that are named; it takes a size written as one number */
    int wide;        /* the dimension on that axis, where neighbouring threads lie */
    int deep;        /* the dimension along which a thread runs several iterations */
} Space;

Space gpupp_space(const gpupp_mapping *mapping, const uint64_t extent[3]);

/* The product of `size` over the dimension's axes. */
uint64_t gpupp_span(const Dimension *dimension, const uint64_t size[3]);

/* The threads or blocks, by level, that share a dimension. `grid` is all ones at thread level. */
uint64_t gpupp_positions(const Space *space, int dimension, const uint64_t block[3],
                         const uint64_t grid[3]);

/* Sets `size` on the dimension's axes to span `amount`, or as much as `limit` allows. */
void gpupp_spread(const Dimension *dimension, uint64_t amount, const uint64_t limit[3],
                  bool is_exact, uint64_t size[3]);

/* Whether that many positions suit the fit. */
bool gpupp_fits(int fit, uint64_t extent, uint64_t positions);
