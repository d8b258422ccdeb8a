/* A launch runs as it was written, unless another spelling of its inner loops lets more of them be
 * spread. */
#pragma once

#include "pipeline/choice.h"

Choice choose_spelling(Compiler *compiler, const PipelineOptions *options, const Nest *parsed);
