/* What the text of a loop, a switch or a function's body assigns, and how it is entered and left.
 * It errs towards more assignments by name, and more jumps. */
#pragma once

#include "base/map.h"
#include "ir/ir.h"

typedef struct {
    Symbol *symbol;
    bool in_body; /* and not only in a loop's condition or step */

    bool is_reset; /* other than by ++, -= and the like */
} Assigned;

typedef struct {
    VEC(Assigned *) assigned;  /* a for loop's first clause does not count */
    size_t assigned_in_header; /* they come first */
    bool is_untracked;         /* what its body assigns never has a known value */
    Map assigned_by_symbol;
    bool has_break, has_continue; /* of this very statement */
    bool jumps_out;               /* by return, by goto, or to a loop or switch further out */
    bool is_jumped_into;
    size_t nodes;
    Map goto_counts; /* per Label, in this region */
    /* Variables that turned out to change in it through pointers, or in callees. */
    VEC(struct Object *) changed;
    Map is_changed;
} Region;

/* `whole` is the region of the function's body, or NULL if `stmt` is that. */
Region *region_read(Arena *arena, Stmt *stmt, const Region *whole);
