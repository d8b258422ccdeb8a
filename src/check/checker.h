/* The steps of analyze_directives(), and what they share. Each step reports its own errors. */
#pragma once

#include "facts/flow/liveness.h"
#include "facts/nest.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    Calls *calls;
    Unit *unit;
    Flow *flow;
    Liveness *liveness;
    bool may_lack_directives; /* the front end drops those that it reports */
    Map verdicts;             /* of callees, by function */
    Map ordered;              /* the callees that check_operand_order() has seen */
} Checker;

/* A new variable that has replaced a member which a clause names. */
typedef struct {
    Symbol *symbol;
    Expr *member;
    bool is_section, is_reduced;
} StandIn;

/* A nest that is being checked. */
typedef struct Draft {
    Nest *nest;
    Directive *directive;
    struct Draft *launch; /* of a gpu_loop */
    VEC(struct Draft *) inner;
    VEC(StandIn) stand_ins;
    Map reduced;         /* the `value` and `index` symbols, to their Reduction */
    Map declared;        /* the variables declared inside, to their STMT_DECLARE */
    ExprVec array_sizes; /* of its variable-length arrays, in terms of outer variables */
    Map reported;        /* variables that have had their error; a launch's serves its gpu_loops */
} Draft;

/* Any jump into or out of a directive's statement. Marks the directives that have one. */
void check_jumps(Checker *checker, const Function *function, Map *faulty);

/* Fills in the nest's loops and body. */
bool read_loops(Checker *checker, Draft *draft);
/* `role` is a noun phrase: "the loop's bound". */
bool check_is_pure(Checker *checker, Expr *expr, const char *role);

/* Whatever the launch or its callees hold that a kernel cannot. Lowers the callees' atomics. */
bool check_reachable_code(Checker *checker, Draft *launch);
void check_array_sizes(Checker *checker, Draft *launch);

/* Fills in the nest's reductions, and gives the members in its clauses their stand-ins. */
void read_clause_targets(Checker *checker, Draft *draft);
void lower_reductions(Checker *checker, Draft *draft);

/* Of a callee, where `nest` is NULL, or of a nest's body without its gpu_loops. */
void lower_atomics(Checker *checker, Stmt *code, const Draft *nest);
void check_openmp_pragmas(Checker *checker, Stmt *code);

/* Fills in the nest's variables. The function must not change from here on. */
void classify_variables(Checker *checker, Draft *draft);
void check_operand_order(Checker *checker, const Draft *launch);

static inline const char *draft_name(const Draft *draft) {
    return directive_name(draft->directive->kind);
}

static inline Reduction *draft_reduction(const Draft *draft, const Symbol *symbol) {
    return draft ? map_get(&draft->reduced, symbol) : NULL;
}
