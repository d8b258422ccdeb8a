/* What the calling thread's stub has held for its launch; see gpupp_hold. */
#pragma once

#include "base/list.h"
#include "base/quick.h"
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

extern MODULE_PRIVATE _Thread_local Holding gpupp_own_holding;

static inline Holding *gpupp_holding(void) { return &gpupp_own_holding; }
