/* Makes atoms, and folds them as far as that is right for all values of their operands.
 * It errs towards an atom that is not folded, or NULL. */
#pragma once

#include "algebra/poly.h"

const Poly *poly_input(Algebra *algebra, Expr *expr); /* of an integer type */
const Poly *poly_unknown(Algebra *algebra, const Type *type);

/* For an operator with one or two operands, other than ATOM_WRAP. */
const Poly *poly_apply(Algebra *algebra, AtomKind kind, const Poly *a, const Poly *b);
const Poly *poly_wrap(Algebra *algebra, const Type *type, const Poly *a);
/* Differs from `a` by a multiple of 2 to the power of `bits`, and has no wrap to as many or more.
 */
const Poly *poly_modulo_bits(Algebra *algebra, const Poly *a, int bits);
const Poly *poly_select(Algebra *algebra, const Poly *condition, const Poly *then,
                        const Poly *otherwise);
const Poly *poly_abs(Algebra *algebra, const Poly *a);

/* These give 1 or 0. */
const Poly *poly_truth(Algebra *algebra, const Poly *a);
const Poly *poly_not(Algebra *algebra, const Poly *a);
const Poly *poly_and(Algebra *algebra, const Poly *a, const Poly *b);
const Poly *poly_or(Algebra *algebra, const Poly *a, const Poly *b);
const Poly *poly_compare(Algebra *algebra, BinaryOp op, const Poly *a, const Poly *b);

/* Returns what stands for an atom, which may be the atom itself. */
typedef const Poly *AtomMapper(const Atom *atom, void *context);
const Poly *poly_map(Algebra *algebra, const Poly *poly, AtomMapper *mapper, void *context);
/* The same operator, on mapped operands. */
const Poly *atom_map_operands(Algebra *algebra, const Atom *atom, AtomMapper *mapper,
                              void *context);
/* At any depth. */
const Poly *poly_substitute(Algebra *algebra, const Poly *poly, const Atom *variable,
                            const Poly *value);
