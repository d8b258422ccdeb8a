/* What the calling thread's stub has held for its launch; see gpupp_hold. */
#pragma once

#include "base/list.h"
#include "base/range.h"

typedef struct {
    const char *name;
    Range range;
    bool is_changed;
} Held;

typedef struct {
    LIST(Held) values;
    const char *loads_name; /* as in gpupp_hold_loads */
} Holding;

Holding *gpupp_holding(void);
