/* A link's offsets hold (1 + where its pointer is in the parent) * row * element size. */
#pragma once

#include "algebra/poly.h"

/* The ATOM_ROW of the innermost link that the offset goes through; or NULL. */
const Atom *newest_row(const Poly *offset);

/* `rest` is the offset from the stored pointer. Both parts are NULL if that is not known. */
Split split_at_row(Algebra *algebra, const Poly *offset);
