/* Headers that exist only in memory. They give clang what gcc has and it lacks. */
#pragma once

#include "front/source/reader.h"

#define BUILT_IN_FOLDER "/<gpupp>"
#define PRELUDE_PATH "/<gpupp>/prelude.h"

UnsavedVec built_in_headers(Reader *reader);
bool is_built_in_path(const char *path);
