/* What the user's compiler flags make C mean, beyond what they tell the parser. */
#pragma once

#include <stdbool.h>

/* How complex numbers are multiplied and divided. */
typedef enum { COMPLEX_STANDARD, COMPLEX_LIMITED, COMPLEX_FORTRAN } ComplexRange;

/* Zeroed, it is standard C. */
typedef struct {
    bool wraps;                     /* signed arithmetic does */
    bool ignores_errno;             /* libm need not set it */
    bool reassociates, has_no_nans; /* floating-point sums may be reordered; as -ffast-math */
    bool has_unsigned_bit_fields;   /* those not declared `signed` may be */
    ComplexRange complex_range;
} Dialect;
