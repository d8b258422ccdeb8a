/* The part of a stub that lets the runtime find out whether the iterations are independent. */
#pragma once

#include "emit/device/generator.h"
#include "emit/device/invariants.h"

/* Adds calls of gpupp::describe for a root. */
void add_doubts(StringVec *calls, const LaunchPlan *launch, const Notation *notation,
                const Object *object);

/* After the arrays are described: their patterns, and the doubts about other memory. */
void emit_patterns(Generator *generator, Text *out, const Notation *notation);
