/* Variables that take the place of a member or an element. */
#pragma once

#include "ir/ir.h"

/* For `p->grid.x`, a symbol named p_grid_x that messages call by the former. */
Symbol *stand_in_for(Arena *arena, const Expr *expr);
