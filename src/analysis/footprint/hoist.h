/* Replaces the members that a launch cannot change by variables that the stub loads once. */
#pragma once

#include "analysis/footprint.h"

typedef struct Hoister Hoister;

/* Rewrites the launch's body and headers, and fills in footprint->hoisted. */
Hoister *hoist_members(Arena *arena, Nest *launch, Footprint *footprint);

/* A copy of a clause's operand, with the replacements that were made in the launch. */
Expr *hoisted_form(Hoister *hoister, const Expr *operand);

bool is_hoisted(const Hoister *hoister, const Symbol *symbol);
/* What a hoisted symbol stands for, as the user wrote it; for any other symbol, its name. */
const char *hoisted_origin(const Hoister *hoister, const Symbol *symbol);
/* The member array that a hoisted pointer leads to, if its size can be relied on; else NULL. */
const Type *hoisted_array(const Hoister *hoister, const Symbol *symbol);
