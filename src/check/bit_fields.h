/* GCC computes with an unsigned bit-field of 33 to 63 bits in just that many bits; Clang and C++
 * compute in 64. So the serial program's result depends on its compiler.
 * This goes by types and not by values, so it errs towards a wrap. */
#pragma once

#include "ir/ir.h"

/* The bit-field in whose width this operation may wrap, or NULL. */
const Expr *wrapping_bit_field(const Expr *operation);

/* The value of this assignment if its target drops the bits in question anyway; else NULL. */
const Expr *value_cut_to_bit_field(const Expr *assignment);
