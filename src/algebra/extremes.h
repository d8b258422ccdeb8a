/* The least and the greatest value that a polynomial takes within a scope.
 * It errs towards a looser bound, one that may not be reached, or none. */
#pragma once

#include "algebra/scope.h"

/* An invariant bound, or NULL. Clears *is_reached unless the value reaches it at some point that
 * satisfies the scope's facts. */
const Poly *extreme_in(Algebra *algebra, const Scope *scope, const Poly *poly, bool is_upper,
                       bool *is_reached);

/* The tightest bound that the scope puts on a variable, in terms of older ones; or NULL. */
const Poly *variable_bound(Algebra *algebra, const Scope *scope, const Atom *variable,
                           bool is_upper);
