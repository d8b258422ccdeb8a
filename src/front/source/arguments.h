/* clang's command line. */
#pragma once

#include "front/source/reader.h"

bool input_uses_openmp(const Input *input);
StringVec arguments_for_clang(Arena *arena, const Input *input);
/* Drops the optional flags that clang's message quotes, or all of them if it is NULL. Returns
 * whether there was any. */
bool arguments_drop(Arena *arena, StringVec *arguments, const char *message);
