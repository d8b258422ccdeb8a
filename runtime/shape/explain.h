/* The limits on a launch, and the words for breaking one. Private to this folder. */
#pragma once

#include "shape/draft.h"

/* Checks all that is given, and the kernel's own needs, against the device. */
bool gpupp_check_limits(const Draft *draft, ShapeMessage *message);

/* `remedy` is a draft that works with another block or grid, or null if none was found. */
void gpupp_explain_misfit(const Draft *draft, Misfit misfit, const Draft *remedy,
                          ShapeMessage *message);
