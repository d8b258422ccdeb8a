/* Questions about an expression's value, chiefly which conversions leave it as it is.
 * It errs towards a value that may be anything of its type. */
#pragma once

#include "ir/ir.h"

/* Whether `type` holds every value that the expression can have. */
bool value_fits(const Expr *expr, const Type *type);
bool value_is_never_negative(const Expr *expr);

/* Without the conversions and casts around it that cannot change its value. */
Expr *value_core(const Expr *expr);

/* Whether all the conversions around it keep every value of what they convert. A 64-bit integer is
 * taken to survive a double, as programs that compare the two assume. */
bool value_survives(const Expr *expr);
/* `value`, with the conversions that are around `model`. */
Expr *converted_like(Arena *arena, const Expr *model, Expr *value);

bool is_library_call(const Expr *expr, const char *name, size_t arguments);
