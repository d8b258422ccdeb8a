/* A tiling: the bodies of its kernels, and what its stub says of it. */
#pragma once

#include "emit/device/generator.h"

const char *part_kernel_name(Generator *generator, size_t part);
void emit_row_arrays(Generator *generator, Text *out);
void emit_contraction(Generator *generator, Text *out);
void emit_tiling_sizes(Generator *generator, Text *out);
