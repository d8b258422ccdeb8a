/* A device and a kernel for the tests of shapes, which need no back end. */
#pragma once

#include "shape/shape.h"

extern const DeviceLimits h100;

/* A kernel that allows so many threads per block. */
ShapeLimits limits_for_kernel(int threads_per_block);
