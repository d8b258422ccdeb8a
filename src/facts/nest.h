/* An annotated loop nest: its own copy of the code, and what is known about it. A pass takes one
 * and returns another. */
#pragma once

#include "base/map.h"
#include "facts/calls.h"
#include "facts/idioms.h"
#include "facts/loop_form.h"
#include "facts/uses.h"
#include "ir/walk.h"

enum { LARGEST_THREAD_VARIABLE = 1024 }; /* in bytes, of those that every thread of a team has */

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
    bool is_inferred;  /* a section with no clause, whose bounds the runtime finds */
    bool uses_fmin;    /* or fmax: a NaN loses to any number, the starting value included */
    bool nan_restarts; /* as in `x = x < e ? x : e`, where a NaN replaces the value so far */
    Ties ties;
} Reduction;

/* A new variable that has replaced a member which a clause names. */
typedef struct {
    Symbol *symbol;
    Expr *member;
    bool is_section, is_reduced;
} StandIn;

/* A loop-invariant member or stored pointer, such as `p->n`, `grid.cells` or `rows[k]`, that a new
 * symbol has replaced in the launch's body and loop headers. The stub loads it once. For a member
 * that is an array, the value is its address, which takes no load. What the outermost loop's start
 * and step read from memory is hoisted too. */
typedef struct {
    Symbol *symbol;
    Expr *value;     /* may mention earlier hoisted symbols */
    bool is_certain; /* it can be read even if the loop has no iteration; else it may fault */
} Hoisted;

typedef VEC(Hoisted) HoistedVec;

/* The iterations after which a time loop's pointers are back in place; and its header as written.
 */
typedef struct {
    int length;
    LoopForm loop;
} Period;

/* A gpu_launch or a gpu_loop. Each group of members is empty until the stage that it names. */
typedef struct Nest {
    Stmt *stmt; /* the STMT_DIRECTIVE; a launch's is the root of its tree */
    const Directive *directive;
    const Stmt *origin; /* the launch in the parsed program */
    const Stmt
        *host_loop; /* or NULL; if there is one, `origin` is made from it: see time_loops.h */
    Period period;
    Function *function;
    struct Nest *launch;      /* of a gpu_loop */
    VEC(struct Nest *) inner; /* a launch's gpu_loops */

    Idioms *idioms; /* NULL unless they are being tried; each try has its own */

    /* calls: the tree as it was then */
    const Stmt *prepared;

    /* headers: these point into the tree. Headers and preludes are pure. */
    VEC(LoopForm) loops; /* outermost first */
    Stmt *body;          /* of the innermost loop */

    /* sizes */
    ExprVec array_sizes; /* of its variable-length arrays, in terms of outer variables */

    /* targets */
    VEC(Reduction) reductions;
    VEC(StandIn) stand_ins;

    /* identities: the outer variables whose addresses may be compared, as a set */
    Map compared_variables;

    /* roles */
    VEC(Variable) variables;
    Map variable_by_symbol;
    Effects effects;

    /* hoist */
    HoistedVec hoisted;
    Map hoisted_values; /* by symbol */

    bool is_serial; /* its loop has one iteration, which is the whole of the user's */

    /* arrange */
    const struct Arrangement *arrangement; /* NULL if only the marked loops are spread */

    /* blocks */
    SymbolVec shared;        /* a launch's variables of which a block has one copy */
    bool waits_after_header; /* all threads read there what the body may overwrite */
} Nest;

/* A launch as it was parsed, with a tree of its own. */
Nest *nest_of_launch(Arena *arena, Function *function, const Stmt *origin);

/* Before any stage has added facts: the launch, with a tree that may hold other gpu_loops. */
Nest *nest_with_tree(Arena *arena, const Nest *launch, Stmt *tree);

/* A launch with the same facts and a new tree, which a pass may edit in place. */
Nest *nest_clone(Arena *arena, const Nest *launch);

/* Points `loops` and `body` into the tree again, after an edit that may have moved them. */
void nest_read_loops(Arena *arena, Nest *nest);

/* A variable that the stub sets to `value` before all else. Unless `is_certain`, that is an lvalue
 * which may not be there. */
Symbol *nest_add_snapshot(Arena *arena, Nest *launch, const char *name, Expr *value,
                          bool is_certain);

/* An automatic one that the launch had better declare itself, so that it can choose where it lies.
 */
bool is_large_array(const Symbol *symbol);

/* Whether the launch has none of the clauses, nor a gpu_loop, that fix how it is spread. */
bool nest_is_bare(const Nest *launch);

/* What stands in a collapsed loop's body. */
typedef struct {
    StmtVec prelude;
    Stmt *loop;           /* NULL if there is none */
    const Stmt *obstacle; /* the first statement that is neither, or that follows the loop */
} Between;

Between nest_between(Arena *arena, Stmt *body);

/* Visits the launch's code as its kernel has it: without the bounds that only the host evaluates,
 * unless `with_host_bounds`, and without the callees. */
void nest_walk(const Walker *walker, const Nest *launch, bool with_host_bounds);
Uses nest_kernel_uses(Arena *arena, Calls *calls, const Nest *launch);

/* These give NULL where there is none. */
const Variable *nest_variable(const Nest *nest, const Symbol *symbol);
Reduction *nest_reduction(const Nest *nest, const Symbol *symbol); /* `nest` may be NULL */
const Nest *nest_inner(const Nest *launch, const Stmt *stmt);

bool nest_declares_as_written(Arena *arena, const Nest *launch, const Symbol *symbol);
bool nest_counts_with(const Nest *nest, const Symbol *symbol);

/* The statement of the parsed program that the launch stands for. */
static inline const Stmt *nest_as_written(const Nest *nest) {
    return nest->host_loop ? nest->host_loop : nest->origin;
}

static inline const char *nest_name(const Nest *nest) {
    return directive_name(nest->directive->kind);
}

/* Whether it stands for an inner loop of the marked one, whose sums must keep their order. */
static inline bool nest_keeps_rounding(Calls *calls, const Nest *launch) {
    return launch->directive->author == BY_OUTER_LOOP && !calls_dialect(calls).reassociates;
}

/* Whether `independent` on it, or on its launch, vouches for the nest. */
static inline bool nest_is_trusted(const Nest *nest) {
    return nest->directive->independent || (nest->launch && nest->launch->directive->independent);
}
