/* The identifiers of C that a generated file cannot use as they are. */
#pragma once

#include <stdbool.h>

/* A keyword, a lower-case macro of some dialect's headers, or a name that generated code needs. */
bool name_is_reserved(const char *name);
/* Whether it has the shape of a header's macro, so that "#undef" should come before its use. */
bool name_may_be_macro(const char *name);
bool name_is_ours(const char *name); /* it starts with "gpupp_" or "GPUPP_" */
