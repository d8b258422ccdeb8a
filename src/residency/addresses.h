/* Spells, as C that can run before a piece of host code, the numbers and pointers of its trace.
 *
 * The trace takes what it loads to be constant unless the same root is written. That suits a
 * kernel, whose iterations are independent, but host code may change it through another pointer. So
 * here a load is spelt only if nothing of its type is written where it could lie. It errs towards
 * leaving a value unspelt, which widens the guard. */
#pragma once

#include "residency/placer.h"

typedef struct {
    unsigned by_name, by_pointer; /* kinds of scalar */
} Written;

typedef struct {
    Placer *placer;
    const Trace *trace;
    Uses uses;         /* of the code's own text */
    bool calls_writer; /* it calls something that the trace has not followed */
    Written written;   /* what may be, before the access that is being spelt */
    bool is_flushed;
    bool has_failed;
} Speller;

bool is_made_by_unseen_call(const Speller *speller, const Access *access);

/* Call the first once the trace is there, and the second after spelling each access. */
void speller_note_writes(Speller *speller);
void speller_pass(Speller *speller, const Access *access);

/* These give NULL for what cannot be evaluated beforehand. */
const char *spell_number(Speller *speller, const Poly *number);
const char *spell_conditions(Speller *speller, const PolyVec *conditions);

/* The pointer from which `*offset` counts. It changes that for a pointer that is loaded. */
const char *spell_base(Speller *speller, const Object *object, const Poly **offset);

/* The variable that a root is, or NULL if a pointer leads to it. */
const Symbol *object_variable(const Object *object);
