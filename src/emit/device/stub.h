/* The function that the host file calls for one launch. */
#pragma once

#include "emit/device/generator.h"

void emit_stub(Generator *generator, Text *out, const LaunchPlan *launch, const char *name);
