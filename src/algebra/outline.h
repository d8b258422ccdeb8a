/* Works out the Outline of a new atom or polynomial from those of its parts.
 * It errs towards a wider interval. */
#pragma once

#include "algebra/poly.h"

Outline atom_outline(const Atom *atom);
Outline terms_outline(const Term *terms, int count);
bool outline_is_bounded(const Outline *outline);

Wide type_lowest(const Type *type);
Wide type_highest(const Type *type);
