/* GPUPP_PROFILE: adds up time and bytes, and prints them with advice when the program ends. */
#pragma once

#include "base/loops.h"
#include "profile/events.h"

void gpupp_profile_launch(LoopRecord *loop, uint64_t iterations, double seconds);
void gpupp_profile_host_run(LoopRecord *loop);
void gpupp_profile_copy(const CopyEvent *copy, uint64_t nanoseconds);
