/* Under --plain: copies what the kernels use of the device headers into their own file, under names
 * that are not gpupp's. */
#pragma once

#include "emit/plain/pieces.h"

/* Adds their #includes to `head`, puts them before `device`, and renames their uses in both that
 * and `stubs`. */
void make_self_contained(const Helpers *helpers, Text *head, Text *device, Text *stubs);
