/* A reduction may go into one element of an array whose other elements the loop uses. */
#pragma once

#include "check/checker.h"

/* True only if the subscripts prove that the nest never reaches `element`. The mentions of it that
 * are spelt as in the clause must have been replaced already. */
bool nest_avoids_element(const Checker *checker, const Draft *draft, Expr *element);
