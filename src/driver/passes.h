/* Parses and translates the inputs, and does so again for as long as it pays to write out the
 * headers and macros that hide code from gpupp's edits. */
#pragma once

#include "driver/sources.h"
#include "pipeline/pipeline.h"

/* One for each input. `parsed` holds what the front end makes. */
TranslatedVec translate_inputs(const Invocation *run, Arena *parsed, const InputVec *inputs,
                               Text *dump);
