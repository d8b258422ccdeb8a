/* Runs the kernel that checks a loop, once its data is on the device. */
#pragma once

#include "dependence/judge.h"

typedef struct {
    void *device; /* or null */
    size_t bytes;
} Shadow;

/* Updates the judgement. If the last of several stores must win, the shadow is left for the loop's
 * own kernel. False if the device has no room for the check, or the size of some device memory is
 * not known. */
bool gpupp_check_iterations(const gpupp_site *site, const gpupp_request *request,
                            const Layout *layout, Judgement *found, Shadow *shadow);
