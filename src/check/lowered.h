/* The parts of check_lowered_code(). Each looks at one piece of code, without its callees.
 * The check of operands only warns, and errs towards silence. */
#pragma once

#include "facts/compiler.h"

void check_openmp_pragmas(Compiler *compiler, Stmt *code);
void check_operand_order(Compiler *compiler, Stmt *code);
