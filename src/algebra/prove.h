/* Proves inequalities within a scope. The effort is bounded, and false means "not shown". */
#pragma once

#include "algebra/scope.h"

bool proves(Algebra *algebra, const Scope *scope, const Poly *at_least_zero);
bool proves_positive(Algebra *algebra, const Scope *scope, const Poly *poly);
bool proves_order(Algebra *algebra, const Scope *scope, const Poly *lower, const Poly *higher);

/* 1 if it is never negative, -1 if it is never positive, else 0. */
int proved_sign(Algebra *algebra, const Scope *scope, const Poly *poly);

/* Without the minima, maxima and wraps that the scope decides. */
const Poly *simplified(Algebra *algebra, const Scope *scope, const Poly *poly);
