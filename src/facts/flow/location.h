/* Which part of which variable an lvalue is, as far as its text shows.
 * It errs towards more bits, which are then not exact. */
#pragma once

#include "ir/ir.h"

/* [begin, end), counted from the start of a variable or from where a pointer points. */
typedef struct {
    int64_t begin, end;
} Bits;

/* A variable, or what a pointer variable points at. */
typedef struct {
    Symbol *symbol; /* NULL for memory that no variable leads to directly */
    bool is_pointee;
} Subject;

typedef struct {
    Subject subject;
    Bits bits;  /* all of `reach`, unless it is exact */
    Bits reach; /* where subscripts could lead from here */
    bool is_exact, is_in_array;
} Location;

static inline Subject variable_subject(Symbol *symbol) { return (Subject){symbol, false}; }
static inline Subject pointee_subject(Symbol *pointer) { return (Subject){pointer, true}; }

static inline bool bits_overlap(Bits a, Bits b) { return a.begin < b.end && b.begin < a.end; }

Location location_of_subject(Subject subject);
Location location_of(const Expr *lvalue);
/* If it is exact, its bits are empty and begin at the address. */
Location location_pointed_at(const Expr *pointer);

/* `part` is counted from where `whole` begins. */
Location location_part(Location whole, Bits part);
Location location_blurred(Location location); /* anywhere within its reach */
Location location_sized(Location address, int64_t bytes);

bool bits_hold_data(const Type *type, Bits bits); /* and not only padding */

/* For messages: the innermost member that holds the bits, such as "p->size.x". */
const char *location_describe(Arena *arena, Subject subject, Bits bits);
