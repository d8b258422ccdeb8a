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
    NEEDS_WHOLE_TEAM = 128, /* see shares_work_blindly */
};

typedef struct FunctionFacts {
    Function *function;
    unsigned traits;
    const char *why_unseen; /* completes "'f', which ..."; NULL if it is seen */
    bool is_editable;       /* its body is text of one of those units */
    VEC(struct FunctionFacts *) callers;
} FunctionFacts;

typedef struct {
    Arena *arena;
    Map units; /* by SourceFile and by its text: those that get guards */
    const Surroundings *surroundings;
    bool uses_openmp, has_teams_of_one;
    Map launched;          /* the statements that became launches */
    Map guarded_variables; /* those that may be listed, and so far, the local arrays that stay */
    Regions regions;
    bool meets_listed_data; /* in its own regions, or in those of its callers */
    Map by_function;
    VEC(FunctionFacts *) all;
} Functions;

/* For the units' functions and all that they can reach. */
Functions functions_survey(Arena *arena, const UnitVec *units, Map launched);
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
    /* Of one through a pointer, which is unseen unless it turns out to lead to one of these. */
    VEC(const FunctionFacts *) targets;
    bool may_launch;
} Call;

Call call_read(const Functions *functions, const Expr *call);

/* What its OpenMP pragmas mean for a statement's guards. */
typedef enum {
    CONSTRUCT_NONE,   /* it has none, or one thread runs it */
    CONSTRUCT_WHOLE,  /* likewise, but its form must not change */
    CONSTRUCT_OPAQUE, /* other threads run it, or may wait for it */
} Construct;
Construct construct_of(const Functions *functions, const Stmt *stmt);

/* Whether it starts an OpenMP team, which then gets one thread. */
bool stmt_starts_team_of_one(const Functions *functions, Stmt *stmt);

bool stmt_leads_to_launch(const Functions *functions, Stmt *stmt);
bool stmt_is_launch(const Functions *functions, const Stmt *stmt);
bool stmt_is_do_once(const Stmt *stmt); /* do ... while (0) */
