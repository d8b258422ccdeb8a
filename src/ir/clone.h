/* Deep copies. A jump within the copy leads within the copy. */
#pragma once

#include "base/map.h"
#include "ir/ir.h"

/* These name the same variables as the original. NULL gives NULL. */
Expr *expr_clone(Arena *arena, const Expr *expr);
Stmt *stmt_clone(Arena *arena, const Stmt *stmt);

/* Other code that reads the same, for `owner`. `names` gives the variables that stand for some. */
Stmt *stmt_instance(Arena *arena, const Stmt *stmt, Function *owner, Map names,
                    bool keeps_identities);

/* With parameters, automatic variables and labels of its own. */
Function *function_clone(Arena *arena, const Function *function);
