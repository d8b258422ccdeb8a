/* What a piece of code does, with everything that it calls. */
#pragma once

#include "ir/ir.h"

typedef VEC(Function *) FunctionVec;

typedef struct {
    FunctionVec callees; /* the visible functions that it calls directly */
    /* Variables with static storage that it or its callees name, in order of first use, except
     * embedded constants. A device function receives them as extra parameters. */
    SymbolVec globals;
    bool reads_memory, writes_memory; /* other than a function's own variables */
    bool prints, stops, recurses, uses_thread_id, uses_atomics, has_loop;
    size_t weight; /* nodes, saturating: a rough measure of its size */
} Effects;

/* Remembers the effects of each function. */
typedef struct Calls Calls;

Calls *calls_new(Arena *arena);
const Effects *function_effects(Calls *calls, const Function *function);
Effects stmt_effects(Calls *calls, Stmt *stmt);
Effects expr_effects(Calls *calls, Expr *expr);

/* Whether it assigns nothing and calls nothing that has an effect. It may read memory. */
bool expr_is_pure(Calls *calls, Expr *expr);
/* Whether evaluating it twice is as good as once: it is pure, but for `assert` and `exit`. */
bool expr_is_repeatable(Calls *calls, Expr *expr);

/* Whether the generated file defines this constant itself, so that it is never copied. */
bool symbol_is_embedded(const Symbol *symbol);
