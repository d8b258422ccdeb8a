/* Listed data and the host code that has no guards. */
#pragma once

#include "base/range.h"

/* The objects that a pointer may belong to, as far as they are known; else nothing. */
Range gpupp_objects_at(uintptr_t address);

/* After a launch in such code: gives it again the sections that it was handed. */
void gpupp_hand_back(const char *place);
