/* All the inputs of a run, and what they share by name. */
#pragma once

#include "front/lower/lower.h"

/* A body or an initialiser that is yet to be lowered. */
typedef struct {
    Lowering *lower;
    CXCursor definition;
    Function *function;
} Postponed;

struct Program {
    Arena *arena;
    Diags *diags;
    CXIndex index;
    const InputVec *inputs;
    VEC(Lowering *) opened;
    bool has_opened_lenders;
    VEC(const Input *) invalid_lenders;

    Map library, unseen, variables, records; /* by name */
    VEC(Postponed) bodies;
    Surroundings *surroundings;
    Map addressed;
    Map tables; /* by symbol */
};

/* NULL if it is not valid C. */
Lowering *program_open(Program *program, const Input *input, Diags *diags);

/* The one input that defines an external name, or NULL. Inputs that only lend their functions are
 * parsed when this is first asked. */
Lowering *program_find_definition(Program *program, const char *name, enum CXCursorKind kind);

/* Lowers the bodies that have been asked for, and the constant tables that a launch reaches. */
void program_finish(Program *program);
void program_close(Program *program);
