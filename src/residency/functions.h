/* What each function means for residency, with all that it calls.
 * It errs towards more traits, and towards a call that is unseen. */
#pragma once

#include "base/map.h"
#include "facts/compiler.h"
#include "residency/host_library.h"
#include "residency/regions.h"

enum {
    LAUNCHES = 1,    /* or moves listed data */
    TOUCHES = 2,     /* it needs some guard */
    WRITES = 4,      /* to something other than its own variables */
    NEEDS_EDITS = 8, /* it needs more than its accesses guarded: a flush, say */
    LOOPS = 16,
    READS_CLOCK = 32,
    CALLS_UNSEEN = 64,
};

typedef struct FunctionFacts {
    Function *function;
    unsigned traits;
    const char *why_unseen; /* completes "'f', which ..."; NULL if it is seen */
    bool is_editable;       /* its body is text of this unit */
    VEC(struct FunctionFacts *) callers;
} FunctionFacts;

typedef struct {
    Arena *arena;
    const Unit *unit;
    Map launched;          /* the unit's statements that became launches */
    Map guarded_variables; /* those that may be listed, and so far, the local arrays that stay */
    Regions regions;
    bool meets_listed_data; /* in its own regions, or in those of its callers */
    Map by_function;
    VEC(FunctionFacts *) all;
} Functions;

/* For the unit's functions and all that they can reach. */
Functions functions_survey(Arena *arena, const Unit *unit, const LaunchVec *launches);
const FunctionFacts *function_facts(const Functions *functions, const Function *function);

bool function_is_offered(const FunctionFacts *facts); /* see Residency.offered */

typedef enum {
    CALL_LIBRARY,
    CALL_VISIBLE, /* and free of launches */
    CALL_LAUNCHING,
    CALL_UNSEEN,
} CallKind;

typedef struct {
    CallKind kind;
    HostCall library;
    const FunctionFacts *callee; /* also a library's callback; or NULL */
    const char *why, *remedy;    /* of an unseen one; the remedy may be NULL */
} Call;

Call call_read(const Functions *functions, const Expr *call);

bool stmt_is_openmp(const Functions *functions, const Stmt *stmt);
bool stmt_is_launch(const Functions *functions, const Stmt *stmt);
bool stmt_is_do_once(const Stmt *stmt); /* do ... while (0) */
