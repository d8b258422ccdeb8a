/* The state that the files of this folder share while they place guards. */
#pragma once

#include "residency/functions.h"
#include "residency/residency.h"

enum { AUTOMATIC_DATA = 1, LISTED_DATA = 2 };

/* What is kept for each unit. */
typedef struct {
    const Unit *unit;
    Residency residency;
    Map globals, named_globals;
} Home;

typedef struct {
    Arena *arena;
    Calls *calls;
    Functions functions;
    Map homes;   /* by SourceFile */
    Home *own;   /* of the function in hand */
    Map entries; /* a set of functions */
    Map slots;   /* by the text of a pointer or an lvalue */
    int next_slot;

    VEC(const FunctionFacts *) queue; /* the functions that get guards */
    Map is_queued;

    const Function *function;
    Map launching, entered; /* its statements and expressions that launch; that a jump can enter */
    Map unsettling;         /* those that launch, or whose unseen calls may launch on listed data */
    bool has_labels;
    unsigned may_hold; /* at the point that has been reached */
    bool follows_all;  /* callees, in a summary */
    bool is_covered;   /* guards further out cover the accesses here */
} Placer;

static inline void placer_add(Placer *placer, Guard guard) {
    guard.function = placer->function;
    VEC_PUSH(placer->arena, placer->own->residency.guards, guard);
}

static inline void placer_turn_to(Placer *placer, const Function *function) {
    placer->function = function;
    placer->own = map_get(&placer->homes, function->unit);
}

static inline void placer_enqueue(Placer *placer, const FunctionFacts *facts) {
    if (!(facts->traits & (TOUCHES | LAUNCHES)) || map_get(&placer->is_queued, facts))
        return;
    map_put(placer->arena, &placer->is_queued, facts, placer);
    VEC_PUSH(placer->arena, placer->queue, facts);
}

static inline bool placer_launches(const Placer *placer, const void *node) {
    return map_get(&placer->launching, node) != NULL;
}

static inline bool placer_unsettles(const Placer *placer, const void *node) {
    return map_get(&placer->unsettling, node) != NULL;
}

/* The kinds of data that the node may leave on the device. */
static inline unsigned placer_leaves(const Placer *placer, const void *node) {
    return (placer_launches(placer, node) ? AUTOMATIC_DATA : 0) |
           (placer->functions.meets_listed_data && placer_unsettles(placer, node) ? LISTED_DATA
                                                                                  : 0);
}

/* residency.c: where a guard remembers what is quiet. Texts that are met in turn get different
 * ones. */
int placer_slot(Placer *placer, const char *text);
/* Has the function declared to the runtime as one with guards. */
void placer_declare_entry(Placer *placer, const FunctionFacts *facts);

/* summary.c: what code demands, as far as its accesses go, but for those of launching callees.
 * False if some access cannot be described beforehand; `demands` then guards everything. */
bool summarize_accesses(Placer *placer, Stmt *stmt, Demands *demands);

/* For a loop. False also if guards inside it would move less of data that updates move. */
bool summarize_loop(Placer *placer, Stmt *loop, Demands *demands);

/* What code that has been flushed demands of listed data. */
Demands summarize_listed(Placer *placer, Stmt *stmt);

/* Like summarize_accesses, but whole: with a flush if anything else in it would need an edit. */
Demands summarize_all(Placer *placer, Stmt *stmt);

/* For an OpenMP construct whose other threads run no guards: all that they touch, or else a flush.
 */
Demands summarize_team(Placer *placer, Stmt *stmt);

static inline bool demands_everything(const Demands *demands) {
    return demands->count > 0 &&
           (demands->items[0].kind == DEMAND_ALL || demands->items[0].kind == DEMAND_FLUSH);
}

/* unseen.c: all that must go before code that gets no guards inside. */
Demands demand_flush(Placer *placer, Stmt *stmt, const char *why, const char *remedy);

/* The arguments through which an unseen call may reach listed data, and a demand for one. */
ArgumentUses handed_arguments(Placer *placer, const Expr *call);
Demand demand_for_call(Placer *placer, const Stmt *flushed, const Expr *call, Use use);

/* expressions.c: guards a full expression. False if that would need an edit inside a macro. */
bool place_in_full_expr(Placer *placer, Expr *expr);

/* statements.c */
bool placer_can_go_before(const Placer *placer, const Stmt *stmt);
void place_in_function(Placer *placer, const FunctionFacts *facts);

/* locals.c: for the function in hand, before its other guards. */
void place_local_arrays(Placer *placer);

/* hidden.c: adds the places of code that would need less, if gpupp could edit it. */
void note_hidden_code(Placer *placer, Home *home);

/* trusted.c: once all guards are placed. */
void list_trusted(Placer *placer, Home *home);

/* teams.c: makes a team of one of each OpenMP region that leads to a launch, and can do with one.
 */
void place_teams_of_one(Placer *placer, const Function *function);

/* walks.c */
bool launches_walk_in(const Functions *functions, Stmt *loop);

/* clocks.c: a function of this file has a wait of its own, and so does not count. */
bool call_reads_clock(const Placer *placer, const Function *function);
void place_clock_waits(Placer *placer, const Function *function);
