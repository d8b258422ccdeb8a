/* Which lvalues host code reads and writes, and whether they can be on the device.
 * It errs towards memory that can. */
#pragma once

#include "residency/residency.h"

/* Arrays and structs with static storage can, and the variables in `guarded`. */
bool variable_may_be_resident(const Map *guarded, const Symbol *symbol);

/* For an expression that is read or written as a whole. */
bool lvalue_may_be_resident(const Map *guarded, const Expr *lvalue);
bool pointee_may_be_resident(const Map *guarded, const Expr *pointer);

/* Whether evaluating the expression for its value loads it from memory or a variable. */
bool expr_is_load(const Expr *expr);

/* Either tree may be NULL. */
bool may_access_resident(const Map *guarded, Stmt *stmt, Expr *expr);

/* Volatile or atomic, and so a way to signal to another thread. */
bool lvalue_synchronises(const Expr *lvalue);

typedef struct {
    Expr *expr;
    enum { OPERAND_VALUE, OPERAND_WRITTEN, OPERAND_ADDRESS } role;
} Part;

typedef VEC(Part) Parts;

/* The direct operands. An object whose member is taken has OPERAND_ADDRESS. */
Parts expr_parts(Arena *arena, Expr *expr);

/* The clause operands that the host evaluates, as statements. */
Stmt *clause_statements(Arena *arena, const Directive *directive);
