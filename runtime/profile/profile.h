/* GPUPP_PROFILE: adds up time and bytes, and prints them with advice when the program ends. */
#pragma once

#include "base/loops.h"
#include "profile/events.h"

/* Does nothing unless there is a profile. */
void gpupp_profile_add(LoopRecord *loop, LoopFigure figure, uint64_t amount);
void gpupp_profile_copy(const CopyEvent *copy, uint64_t nanoseconds);
