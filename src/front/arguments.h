/* What clang is given besides the user's files. */
#pragma once

#include "front/reader.h"

/* Files that exist only in memory. */
#define BUILT_IN_FOLDER "/<gpupp>"
#define PRELUDE_PATH BUILT_IN_FOLDER "/prelude.h"
#define OPENMP_HEADER_PATH BUILT_IN_FOLDER "/omp.h"

extern const char openmp_header[];
bool is_built_in_path(const char *path);

bool input_uses_openmp(const Input *input);
StringVec arguments_for_clang(Arena *arena, const Input *input);
/* Drops the optional flags that clang's message quotes, or all of them if it is NULL. Returns
 * whether there was any. */
bool arguments_drop(Arena *arena, StringVec *arguments, const char *message);
