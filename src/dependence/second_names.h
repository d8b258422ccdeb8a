/* What may be one piece of memory under two names, which only the addresses at a launch show.
 * It errs towards a second name. */
#pragma once

#include "dependence/dependence.h"

/* Sets each object's `has_second_name`. */
void find_second_names(Dependence *dependence, const Nest *launch);

/* Whether the launch may reach the lvalue through a pointer, going by types; or with `only_writes`,
 * may change it so. */
bool lvalue_may_be_reached(const Dependence *dependence, const Expr *lvalue, bool only_writes);

/* Whether an object of one type is, or has a part that is, fit to be used as the other. */
bool type_may_hold(const Type *whole, const Type *part);

/* Whether what the stub loads through a pointer, and so is not in the trace, may lie in a variable
 * that threads change in copies of their own. */
bool may_name_copied(const Expr *lvalue, const Variable *variable);
