/* The gpupp_site of one launch: all that is constant about it. */
#pragma once

#include "emit/device/generator.h"

/* Returns the site's name. */
const char *emit_site(Generator *generator, Text *out);
