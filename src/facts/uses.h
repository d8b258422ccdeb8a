/* The variables that some code mentions, and how. It goes by the text, so an assignment through a
 * pointer is not one to the variable; flow/usage.h knows those. Otherwise it errs towards more
 * mentions: code that never runs counts too. */
#pragma once

#include "base/map.h"
#include "facts/calls.h"

enum {
    NAMED = 1,
    ASSIGNED = 2, /* by name, in whole or in part; an initialiser does not count */
    DECLARED = 4,
    NAMED_BY_CALLEE = 8,
    NAMED_ASIDE = 16, /* in the size of an array, or in a `reduce` or `private` clause */
    MENTIONED = 31,
};

typedef struct {
    Arena *arena;
    Calls *calls;      /* NULL to leave callees out */
    SymbolVec symbols; /* in order of first mention */
    Map mentions, callees;
} Uses;

/* Either tree may be NULL. */
Uses uses_of(Arena *arena, Calls *calls, Stmt *stmt, Expr *expr);
void uses_add(Uses *uses, Stmt *stmt, Expr *expr);
void uses_add_symbol(Uses *uses, Symbol *symbol, unsigned ways);
void uses_add_clauses(Uses *uses, const Directive *directive);

/* In any of these ways. */
bool uses_has(const Uses *uses, const Symbol *symbol, unsigned ways);
SymbolVec uses_list(const Uses *uses, unsigned ways);

/* An ExprTest that takes a Uses: whether it is a variable, not an array, that the code sets. */
bool expr_is_set_in(const Expr *expr, const void *uses);

/* Whether it can be worked out anywhere, with the same result: it loads nothing, cannot trap, and
 * names nothing that the code changes. */
bool expr_is_stable(const Uses *code, const Expr *expr);

Stmt *uses_declaration(const Uses *uses, const Symbol *symbol); /* or NULL */

/* A copy that declares variables of its own, and that no analysis takes for the original. */
Stmt *separate_copy(Arena *arena, Stmt *code, Function *owner);
