/* What a piece of code does, with everything that it calls; and the call graph.
 *
 * It errs towards effects: a call that cannot be seen reads and writes memory. */
#pragma once

#include "ir/ir.h"
#include "ir/walk.h"

typedef VEC(Function *) FunctionVec;

typedef struct {
    ExprVec calls; /* the first direct one to each visible function */
    /* Variables with static storage, in order of first use, except embedded constants. */
    SymbolVec own_globals;
    SymbolVec globals; /* with those of its callees; empty if it has many, see effects_globals() */
    bool has_many_globals;
    bool reads_memory, writes_memory; /* other than a function's own variables */
    bool prints, stops, recurses, uses_thread_id, has_loop, has_gpu_loop, launches;
    bool rounds;                                         /* computes in floating point */
    bool uses_watch, uses_bounds, uses_team, uses_order; /* see Helper */
    bool uses_atomics, captures_atomically, rejects_nan;
    size_t weight; /* nodes, saturating: a rough measure of its size */
} Effects;

/* Remembers the effects of each function, whose body must not change afterwards. */
typedef struct Calls Calls;

Calls *calls_new(Arena *arena, Dialect dialect);
Dialect calls_dialect(const Calls *calls); /* that all the code is in */

const Effects *function_effects(Calls *calls, const Function *function);
Effects stmt_effects(Calls *calls, Stmt *stmt);
Effects expr_effects(Calls *calls, Expr *expr);

/* Whether it assigns nothing and calls nothing that has an effect. It may read memory. */
bool expr_is_pure(Calls *calls, Expr *expr);

/* Whether evaluating it twice is as good as once: it is pure, but for `assert` and `exit`. */
bool expr_is_repeatable(Calls *calls, Expr *expr);

/* Whether the generated file defines this constant itself, so that it is never copied. */
bool symbol_is_embedded(const Symbol *symbol);

/* Whether their types allow a call through a pointer to be one of this function. */
bool call_may_lead_to(const Expr *call, const Function *function);

/* A function, and a shortest chain of calls that leads to it. */
typedef struct Reached {
    Function *function;
    const Expr *call;
    const struct Reached *caller; /* NULL if the code itself calls it */
} Reached;

typedef VEC(const Reached *) ReachedVec;

/* All that these calls lead to, nearest first. A function that `admits`, if it is given, turns down
 * is left out, and its own calls are not followed. */
typedef bool FunctionTest(const Function *function, void *context);
ReachedVec functions_reached(Calls *calls, const ExprVec *first, FunctionTest *admits,
                             void *context);

/* The code, then the body of each function that it leads to. */
void walk_with_callees(Calls *calls, const Walker *walker, Stmt *code);

/* However many they are. It takes time in proportion to the functions that are reached. */
SymbolVec effects_globals(Calls *calls, const Effects *effects);

/* These do not. A function leads to itself. */
bool function_leads_to(Calls *calls, const Function *from, const Function *to);
/* The functions that `from` leads to, and whose own text names the global; whether there is one. */
FunctionVec functions_naming(Calls *calls, const Function *from, const Symbol *global);
bool function_names(Calls *calls, const Function *from, const Symbol *global);
