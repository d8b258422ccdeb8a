/* A launch shares its callees with the parsed program, until a pass has to change one. */
#pragma once

#include "facts/compiler.h"

typedef struct {
    FunctionTest *needs_copy; /* must hold for each caller of a function that it holds for */
    void (*edit)(Function *copy, void *context); /* the copy still calls the originals */
    void *context;
    Map *copies; /* by original; those that are there already are used as they are */
} CalleeRewrite;

/* The set of the functions that `code` reaches, and that pass the test or lead to one that does. */
Map functions_leading_to(Compiler *compiler, Stmt *code, FunctionTest *test, void *context);

bool function_is_in(const Function *function, void *set);

/* Makes `code`, which the caller owns, call edited copies of the functions that need one. */
void rewrite_callees(Compiler *compiler, Stmt *code, const CalleeRewrite *rewrite);
