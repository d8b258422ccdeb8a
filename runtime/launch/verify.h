/* GPUPP_VERIFY: what a kernel wrote is set aside, and compared once the host has run the loop. */
#pragma once

#include "launch/kernel.h"

typedef struct Verification Verification;

/* If not, it says why, once for each loop. */
bool gpupp_can_verify(gpupp_site *site, const gpupp_request *request);

/* For a kernel that has ended. Finishes its data, and leaves the host's memory as it was. */
Verification *gpupp_verify_keep_outcome(const KernelRun *run);

/* Fails at the first difference. Frees `verification`. */
void gpupp_verify_against_host(Verification *verification);
