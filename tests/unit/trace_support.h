/* Traces of small functions. */
#pragma once

#include "facts/trace/extents.h"

/* Of the body of the function `f`. Its parameters are values, and globals are memory. */
const Trace *trace_source(Arena *arena, const char *source);
