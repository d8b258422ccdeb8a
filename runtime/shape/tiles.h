/* Chooses the tiles of a launch's parts. The result depends on nothing but the arguments. */
#pragma once

#include "shape/shape.h"

/* The kernels of one launch, which run in turn. */
typedef struct {
    size_t count;
    int variants[GPUPP_MOST_PARTS];
    LaunchShape shapes[GPUPP_MOST_PARTS];
} Sequence;

/* False if tiles would not pay. */
bool gpupp_shape_tiles(const DeviceLimits *device, const gpupp_site *site,
                       const gpupp_request *request, Sequence *kernels);
