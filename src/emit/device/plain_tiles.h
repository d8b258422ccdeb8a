/* Under --plain: the body of a contraction's kernel, a template over ROWS and COLUMNS. */
#pragma once

#include "emit/device/generator.h"

/* False for the forms that are left to a helper. */
bool has_plain_tiles(const Generator *generator, const Contraction *contraction);

void emit_plain_contraction(Generator *generator, Text *out);
