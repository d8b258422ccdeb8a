/* GPUPP_VERIFY: what a kernel wrote is set aside, and compared once the host has run the loop. */
#pragma once

#include "memory/mapping/launch_data.h"

#include <gpupp/abi/launch.h>

typedef struct Verification Verification;

/* Completes "since ...", for a loop that cannot be verified; else null. */
const char *gpupp_verify_obstacle(const gpupp_site *site, const gpupp_request *request);

/* For a kernel that has ended. Finishes `data`, and leaves the host's memory as it was. */
Verification *gpupp_verify_keep_outcome(const char *place, const gpupp_request *request,
                                        LaunchData *data, const char *results);

/* Fails at the first difference. Frees `verification`. */
void gpupp_verify_against_host(Verification *verification);

/* Whether the kernel has left a value that is to be stored; see gpupp_result.before. */
bool gpupp_result_is_new(const gpupp_result *result, const char *results);
