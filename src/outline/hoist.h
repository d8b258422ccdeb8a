/* Replaces the members that a launch cannot change by variables that the stub loads once. */
#pragma once

#include "footprint/footprint.h"

typedef struct Hoister Hoister;

/* Rewrites the launch's body and headers, and fills in footprint->hoisted. */
Hoister *hoist_members(Arena *arena, Nest *launch, Footprint *footprint);

bool is_hoisted(const Hoister *hoister, const Symbol *symbol);
/* The member array that a hoisted pointer leads to, if its size can be relied on; else NULL. */
const Type *hoisted_array(const Hoister *hoister, const Symbol *symbol);
