/* What gpupp makes of the loops inside a launch that has no clause to say so.
 *
 * It rests on their verdicts, so it errs towards leaving a loop in order. Where a verdict has
 * conditions, or arrays may overlap, the launch tests that, and else runs them in order after all.
 */
#pragma once

#include "dependence/dependence.h"
#include "schedule/contraction.h"

#include <gpupp/abi/teams.h>

typedef enum {
    SUM_IN_ANY_ORDER,
    SUM_OF_BEST, /* a minimum or maximum in which the order settles ties */
    SUM_IN_ORDER,
} SumKind;

/* A target that a shared loop only updates. The loop's updates have become calls of `name`. */
typedef struct {
    SumKind kind;
    const char *name;
    Update update; /* the first */
    bool is_in_memory;
} Sum;

/* A gpu_loop that a team shares. Its body is a block: a call that names each sum's targets, perhaps
 * a wait that must follow the headers, then the perfect nest. */
typedef struct SharedLoop {
    VEC(LoopForm) loops;
    size_t fastest;
    VEC(Sum) sums;
    unsigned unroll;
    const Poly *trips; /* the most that it has, or NULL */
    bool keeps_order;
    bool only_sums;  /* its body has no other effect */
    bool is_heavy;   /* it holds loops */
    bool is_in_part; /* of a team that has split */
    bool splits;     /* its iterations go to parts of the team, which share the loops in them */
    unsigned part_traits;
} SharedLoop;

typedef struct Arrangement {
    Map chosen; /* as in Dependence */
    Hazards hazards;
    bool needs_rows_apart;
    VEC(const SharedLoop *) shared; /* by teams, if there are any */
    unsigned team_traits;
    SymbolVec team_arrays; /* declared in an iteration, yet one for all its threads */
    const Tiling *tiling;  /* or NULL */
} Arrangement;

/* Collapses the parallel loops that the launch's own holds, and shares the rest among teams. */
const Nest *arrange_nest(Compiler *compiler, const Launch *launch);

bool is_team_array(const Arrangement *arrangement, const Symbol *symbol);

/* Gives the launch's patterns an axis for each chosen loop. */
void note_chosen_loops(Compiler *compiler, Launch *launch);

/* For a launch as it was parsed: one whose only iteration runs the whole of that loop. */
const Nest *as_serial_nest(Compiler *compiler, const Nest *parsed);

/* Whether such a launch, once arranged, leaves as deep a nest as it has to sums, or to one thread.
 */
bool serial_nest_is_slow(Arena *arena, const Nest *launch);

/* The same, for one thread alone, which is far slower than the host. */
bool serial_nest_has_lone_loop(Compiler *compiler, const Nest *launch);

const char *describe_contraction(Arena *arena, const Contraction *contraction);

/* Lines that say which iterations a thread runs, and why. */
StringVec describe_schedule(Arena *arena, const Nest *launch, size_t fastest_loop);
