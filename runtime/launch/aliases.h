/* A kernel works on copies of its results and of the values that its stub has loaded, so a second
 * name for one of those would show a stale value. Only what is certain is reported. */
#pragma once

#include <gpupp/abi/launch.h>

void gpupp_check_results_are_apart(const gpupp_site *site, const gpupp_request *request);
