/* All the C expressions of a directive, and what each must be. */
#pragma once

#include "directive/directive.h"

typedef enum {
    OPERAND_SIZE,      /* an integer */
    OPERAND_DEPTH,     /* a constant */
    OPERAND_CONFIG,    /* a gpupp_config */
    OPERAND_CONDITION, /* a scalar */
    OPERAND_ARRAY,     /* an array or a pointer */
    OPERAND_BOUND,     /* an integer, in elements of the OPERAND_ARRAY before it */
    OPERAND_VARIABLE,  /* an object of any type */
} OperandRole;

typedef struct {
    Operand *operand;
    OperandRole role;
    const char *clause;
} OperandUse;

typedef VEC(OperandUse) OperandUseVec;

/* In an order that depends on the directive's text alone. */
OperandUseVec directive_operands(Arena *arena, Directive *directive);
