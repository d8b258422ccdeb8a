/* Directives in languages that gpupp does not translate, whose compilers would ignore them. */
#pragma once

#include "driver/host.h"

/* The name for -x of an input in C++ or Objective-C, or NULL. */
const char *other_language(const CommandArgument *input);

/* These report each directive. A file that cannot be preprocessed is left to its compiler. */
void refuse_foreign_directives(const Invocation *run, const char *path, const char *language);
void refuse_device_directives(const Invocation *run, const char *path);
