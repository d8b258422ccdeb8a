/* Invariant polynomials as text. */
#pragma once

#include "algebra/poly.h"

typedef struct {
    Arena *arena;
    /* Spells an atom that is not an operator, so that it can be an operand of `*`. */
    const char *(*spell_input)(const Atom *atom, void *context);
    void *context;
    const char *prefix; /* of least, greatest, floor_divide, power_of_two, choose and wrapped */
    const char *widen; /* makes a number whose arithmetic cannot overflow; NULL if none is needed */
    bool is_c;         /* wraps are casts, and divisions are calls, which do not trap */
} Notation;

const char *notate(const Notation *notation, const Poly *poly);
/* The condition that `fact` is at least 0, as an operand of &&. */
const char *notate_fact(const Notation *notation, const Poly *fact);
/* All of them, joined by &&. */
const char *notate_facts(const Notation *notation, const PolyVec *facts);
