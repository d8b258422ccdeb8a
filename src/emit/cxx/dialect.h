/* What printed code must respect, and that differs from one back end to the next. */
#pragma once

#include "base/backend.h"

#include <stddef.h>

typedef struct {
    size_t printf_arguments; /* the most that one call takes after its format */
} Dialect;

const Dialect *dialect_of(Backend backend);
