/* Reading an input's bytes, and refusing what is not C text of a workable size. */
#pragma once

#include "front/source/reader.h"

/* Recursion over the IR is bounded by this. */
enum { DEEPEST_NESTING = 5000 };

/* NULL, after an error, if it cannot be used. */
File *input_load(Arena *arena, Diags *diags, const char *path);

/* Refuses chains of operators or of `else if` so long that clang itself would labour on them. */
bool input_check_limits(Arena *arena, Diags *diags, File *file);
void input_report_too_deep(Diags *diags, Place place);
