/* Facts about an annotated loop nest: its form, its variables and its reductions. */
#pragma once

#include "base/diag.h"
#include "base/map.h"
#include "facts/calls.h"

/* for (counter = start; counter TEST bound; counter += step) */
typedef struct {
    Stmt *stmt;
    Symbol *counter;
    Expr *start; /* of the counter's type; the counter itself if the loop does not set it */
    BinaryOp test;
    Expr *bound;      /* of the type that the comparison is made in */
    Expr *step;       /* an integer, without the conversions that adding it would apply */
    bool counts_down; /* the step is subtracted */
    StmtVec prelude;  /* what stands between the enclosing collapsed loop and this one */
    bool is_ragged;   /* start, bound or step depends on an outer counter or on a prelude */
} LoopForm;

/* Reads the header of any `for` loop, without judging its body. On failure *why says what is
 * wrong, and *where says where. */
bool loop_form_read(Arena *arena, Stmt *loop, LoopForm *form, const char **why, Place *where);

typedef enum {
    ROLE_VALUE,           /* only read, so passed by value; pointers too */
    ROLE_MEMORY,          /* one copy for all: an array, a large struct, a gpu_atomic target */
    ROLE_COUNTER,         /* of a loop of this nest */
    ROLE_TEMPORARY,       /* assigned before it is read in every iteration, or in a prelude */
    ROLE_PRIVATE,         /* private(v): a copy per thread, from the value before the loop */
    ROLE_PRIVATE_SECTION, /* private(w[0:n]), or an array named whole */
    ROLE_REDUCED,         /* a Reduction's `value` or `index`, or its section's pointer */
} Role;

/* A variable that the nest or its callees use, and that is declared outside the nest. */
typedef struct {
    Symbol *symbol;
    Role role;

    bool is_read_later;     /* a counter or temporary that must end with its serial value */
    bool is_read_on_entry;  /* its value before the loop is used, if only by a loop's start */
    const Section *section; /* the private clause's item */
} Variable;

/* How the loop's own comparison settles equal values, which include +0 and -0. */
typedef enum {
    TIES_UNORDERED, /* no order can show; the updates stay as the user wrote them */
    TIES_FIRST,     /* updates have become STMT_CANDIDATE */
    TIES_LAST,
} Ties;

typedef struct {
    const ReduceItem *clause;
    /* What the body updates. For a member, a new symbol that has replaced it in the body; for a
     * section, the pointer or array, whose updates have become STMT_ATOMIC. */
    Symbol *value;
    Symbol *index; /* minloc and maxloc */
    bool is_section;
    bool uses_fmin;    /* or fmax: a NaN loses to any number, the starting value included */
    bool nan_restarts; /* as in `x = x < e ? x : e`, where a NaN replaces the value so far */
    Ties ties;
} Reduction;

/* A gpu_launch or a gpu_loop. */
typedef struct Nest {
    Stmt *stmt; /* the STMT_DIRECTIVE */
    const Directive *directive;
    Function *function;
    VEC(LoopForm) loops; /* outermost first */
    Stmt *body;          /* of the innermost loop */
    VEC(Variable) variables;
    Map variable_by_symbol;
    VEC(Reduction) reductions;
    VEC(struct Nest *) inner; /* a launch's gpu_loops */
    Effects effects;
} Nest;

typedef VEC(Nest *) NestVec;

/* Checks every directive of the unit, and returns the launches that have no error. Their bodies
 * and callees are rewritten as the comments above say, and gpu_atomic has become STMT_ATOMIC.
 *
 * Headers and preludes are pure, and a launch's headers have passed check_host_can_run(). */
NestVec analyze_directives(Arena *arena, Diags *diags, Calls *calls, Unit *unit);

const Variable *nest_variable(const Nest *nest, const Symbol *symbol); /* or NULL */
bool nest_counts_with(const Nest *nest, const Symbol *symbol);
