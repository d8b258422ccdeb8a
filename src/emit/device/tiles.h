/* A contraction: the body of its kernel, and what its stub says of it. */
#pragma once

#include "emit/device/generator.h"

void emit_contraction(Generator *generator, Text *out);
void emit_contraction_sizes(Generator *generator, Text *out);
