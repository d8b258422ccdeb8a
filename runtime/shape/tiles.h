/* Chooses a contraction's tiles. The result depends on nothing but the arguments. */
#pragma once

#include "shape/shape.h"

/* Returns the variant; or GPUPP_GENERAL, and leaves the shape alone, if tiles would not pay. */
int gpupp_shape_tiles(const DeviceLimits *device, const gpupp_site *site,
                      const gpupp_contraction *sizes, LaunchShape *shape);
