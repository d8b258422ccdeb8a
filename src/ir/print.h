/* Prints a tree as C, for people to read. Implicit conversions are left out. */
#pragma once

#include "base/text.h"
#include "ir/expr.h"

void stmt_print(Text *out, const Stmt *stmt);
void function_print(Text *out, const Function *function);

/* For a line of `for_lines`, in parentheses if it binds less tightly than `context`. "" for NULL.
 */
const char *expr_print(const Text *for_lines, const Expr *expr, Precedence context);
