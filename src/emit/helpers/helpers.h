/* Under --plain: copies what the kernels use of the device headers into their own file, under names
 * that are not gpupp's. */
#pragma once

#include "emit/helpers/pieces.h"

/* Puts each before the first of `device` and `checks` that needs it, adds their #includes to
 * `head`, and renames their uses. */
void make_self_contained(const Helpers *helpers, Text *head, Text *device, Text *checks,
                         Text *stubs);
