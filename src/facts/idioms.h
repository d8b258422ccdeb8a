/* What the rewrites of src/idioms have made of a launch whose loop is not parallel as written.
 *
 * The tree stays a serial program with the user's result. What follows says in which order its
 * parts may run, and the analysis of dependence holds the tree to that. */
#pragma once

#include "base/map.h"
#include "ir/ir.h"
#include "ir/type.h"

/* A variable that passes a value from each iteration to the next. One phase works out what each
 * iteration does to it, a scan joins those steps, and `marker` then gives its serial value. */
typedef struct {
    Symbol *symbol;
    Expr *before;           /* a constant or a snapshot */
    const char *name;       /* of the scan */
    const Function *marker; /* the method that the body calls for it */
    int direction;          /* 1 if it never falls, -1 if it never rises, else 0 */
    int64_t longest_move;   /* in one iteration; 0 if that is not known */

    const char *family;    /* of its steps, as a template of <gpupp/device/steps.cuh> */
    const char *arguments; /* of that, after the variable's type */
    const char *summary;   /* for people: "a sum" */
    int64_t step_bytes;
    StringVec step_names; /* the objects that its phase works with */
    const Stmt *slice;    /* the unit that works them out; NULL if no scan is needed after all */
    unsigned phase;       /* that one */
} Carried;

typedef struct Idioms {
    /* What is to be tried. */
    int depth;                /* the loops to collapse, if no clause says */
    bool has_repeatable_sums; /* floating-point reductions become scans */
    bool expects_old_values;  /* where sizes decide whether a read is of one */
    bool may_check_scratch;   /* at the launch, where the proof fails */
    unsigned skew; /* of a wavefront: 1 + the steps by which a row trails the one before */

    StringVec notes; /* what was done, for people */
    Map starts;      /* a variable to the Expr that it starts from, if not its own value */
    SymbolVec set_by_header;
    bool has_places; /* some members or elements have become variables */
    bool needs_arrays_apart;
    bool needs_iterations; /* with none, the header must still run, so the host runs the loop */
    bool needs_many_iterations; /* to pay, if there is another way */
    ExprVec addresses;          /* the conversions that must give the host's */
    ExprVec hazards;            /* conditions under which the launch would be wrong */
    bool could_check_scratch;
    SymbolVec checked_scratch; /* copies that are right only if written before they are read */

    bool may_leave;      /* early, after `gpupp_order.leave()` */
    StmtVec jumps;       /* the returns and gotos that the host then makes */
    Symbol *jump_number; /* from 1; 0 for none */
    Symbol *returned;

    VEC(Carried) carried;
    Map object_names;       /* of the scans and their steps */
    bool checks_moves;      /* that some direction is kept, which only the data can show */
    unsigned phases;        /* 0 unless the body has them */
    unsigned leaving_phase; /* in which it finds out whether it leaves */
    bool guesses; /* its early phases run for iterations, or code, that may never be reached */
    bool guesses_through_pointers; /* that are stored in data */
    bool orders_memory; /* a phase must see what earlier iterations did in the ones before it */
    Map passed_round;   /* the arrays for which that holds, as a set of symbols */
    SymbolVec held;     /* variables that last from one phase to another */
    unsigned tile;      /* the iterations that a block takes at a time */
} Idioms;

static inline Carried *idioms_carried(const Idioms *idioms, const Symbol *symbol) {
    for (size_t i = 0; idioms && i < idioms->carried.count; i++)
        if (idioms->carried.items[i].symbol == symbol)
            return &idioms->carried.items[i];
    return NULL;
}

static inline int64_t idioms_widest_step(const Idioms *idioms) {
    int64_t widest = 0;
    VEC_EACH (carried, idioms->carried)
        widest = carried->step_bytes > widest ? carried->step_bytes : widest;
    return widest;
}

/* Whether a scan works out floating-point values in another order. */
static inline bool idioms_regroup_sums(const Idioms *idioms) {
    for (size_t i = 0; idioms && i < idioms->carried.count; i++)
        if (idioms->carried.items[i].phase &&
            !type_is_integer(idioms->carried.items[i].symbol->type))
            return true;
    return false;
}

static inline bool idioms_check_scratch(const Idioms *idioms) {
    return idioms && idioms->checked_scratch.count > 0;
}

/* Whether every launch has to be checked, whatever the proofs of independence say. */
static inline bool idioms_need_check(const Idioms *idioms) {
    return idioms && (idioms->checks_moves || idioms_check_scratch(idioms));
}

/* Whether blocks take the iterations in their serial order, and wait for each other. */
static inline bool idioms_keep_order(const Idioms *idioms) {
    return idioms && (idioms->phases > 0 || idioms->skew > 0);
}
