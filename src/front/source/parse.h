/* Running libclang on an input until every valid directive has a probe in its tree. */
#pragma once

#include "front/source/reader.h"

/* NULL if the input is not valid C. Errors go to `diags`. */
Reader *reader_open(Arena *arena, Diags *diags, CXIndex index, const Input *input);
void reader_close(Reader *reader);
