/* Invariant polynomials as code. It errs towards none. */
#pragma once

#include "algebra/poly.h"

/* A long that is safe to evaluate anywhere, in terms of the inputs' own expressions; or NULL. */
Expr *poly_as_expr(Arena *arena, const Poly *poly, Place place);
