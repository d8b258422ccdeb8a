/* Where the values of a launch's shape come from, in order of precedence. */
#pragma once

#include "shape/shape.h"

#include <gpupp.h>

/* `origin` is as in Sizes. */
ShapeValues gpupp_values_of_config(const gpupp_config *config, const char *origin);

/* The clauses, then their config. */
ShapeValues gpupp_given_values(const gpupp_clauses *clauses);

/* This thread's gpu_defaults, then gpupp_set_defaults, then the environment. */
ShapeValues gpupp_default_values(void);
/* False if both of those would be empty, as for most launches. */
bool gpupp_has_values(const gpupp_clauses *clauses);
