/* How FILE.kernels.cu is to be written. */
#pragma once

#include <stdbool.h>

typedef struct {
    bool has_line_markers; /* before each statement of a kernel, for debuggers and sanitizers */
    const struct Helpers *helpers; /* under --plain; else NULL */
} KernelStyle;
