#pragma once

#include <gpupp/abi/launch.h>

#include <stdbool.h>

/* Whether the loop must run on the host, because the calling thread has set a rounding mode that
 * kernels lack. It warns once for each loop, or fails under GPUPP_OFFLOAD=require. */
bool gpupp_declines_for_rounding(gpupp_site *site);
