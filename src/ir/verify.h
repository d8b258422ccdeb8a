/* The rules that every tree keeps. A breach is a fault of gpupp, never of the input. */
#pragma once

#include "base/map.h"
#include "ir/ir.h"

/* The first rule that the tree breaks, with its place; or NULL. Adds its nodes to `owned`, which
 * must hold none of them yet. */
const char *stmt_verify(Arena *arena, const Stmt *stmt, Map *owned);
