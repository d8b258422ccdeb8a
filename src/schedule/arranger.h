/* What the files behind arrangement.h share. */
#pragma once

#include "schedule/arrangement.h"
#include "schedule/schedule.h"

typedef struct {
    Compiler *compiler;
    Arena *arena;
    const Launch *given;
    const Trace *trace;
    Nest *nest;
    Arrangement *arrangement;
    Map verdicts; /* by the identity of a loop's test */
    Map callees;  /* the copy of each that a team runs; itself if it has no loop to share */
    bool may_split;
    const Uses *in_part; /* of the loop whose iterations the parts of a team take; or NULL */
    bool has_lone_loop;  /* one that every thread of a team has to run in full */
    bool is_in_step;     /* all iterations of the launch take one path through the shared loops */
    ObjectVec written;   /* see note_writes */
} Arranger;

/* arrange.c. NULL unless the loop counts, and its iterations are independent but for their sums. */
const Verdict *parallel_verdict(const Arranger *arranger, const Stmt *loop, LoopForm *form);
void choose_loop(const Arranger *arranger, const LoopForm *form);
bool is_launch_invariant(const Arranger *arranger, const Expr *expr);
/* Of teams that each take an iteration of `outer`, and share the loops from number `first` on. */
unsigned layout_traits(const Arranger *arranger, const Stmt *outer, size_t first);
/* And safe to work out before the loops around it. */
bool is_known_early(const Arranger *arranger, const Expr *expr);

/* tiling.c. Chooses its loops too. NULL if the launch holds no product. */
const Tiling *find_tiling(const Arranger *arranged);

/* team_arrays.c. False if the launch declares something large that a team cannot have. */
bool find_team_arrays(const Nest *nest, const Uses *uses, SymbolVec *found);
/* Whether a loop declares none of them, and writes no other array of the iteration. */
bool suits_team_arrays(const Arranger *arranger, Stmt *loop, const Verdict *verdict);

/* share.c. Turns the loops in the body, and in copies of its callees, into shared ones. */
void share_loops(Arranger *arranger);

/* sums.c. Rewrites the updates in a nest that nothing else holds. False if one cannot be shared. */
bool take_sums(const Arranger *arranger, SharedLoop *shared, Map *variables);

/* teamwork.c. Gives effects to the leader, and puts in the waits. False if a team cannot run it. */
bool organise_team(Arranger *arranger);
/* Whether running it twice could show, other than in a thread's own variables. */
bool has_lasting_effect(const Arranger *arranger, Stmt *stmt);
