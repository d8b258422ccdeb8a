/* Keeps the TILE of `float a[TILE]`, of which libclang gives only the value. */
#pragma once

#include "ir/type.h"

/* For a declarator whose name stands at `place`. */
const Type *with_length_names(Arena *arena, const Type *type, const char *name, Place place);
