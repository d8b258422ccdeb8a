/* A symmetric matrix is often filled as two triangles: `m[i][j] = m[j][i] = x` for j <= i, or for
 * j >= i. Together they are a square. */
#pragma once

#include "algebra/scope.h"

/* The offsets first + x * strides[0] + y * strides[1], for every x and y from 0 to `last`. */
typedef struct {
    const Poly *first, *strides[2], *last;
} Square;

/* Whether the two offsets, all over the scope, are those of a square. */
bool triangles_make_square(Algebra *algebra, const Scope *scope, const Poly *a, const Poly *b,
                           Square *square);
