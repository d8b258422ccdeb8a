/* What a unit's kernels and stubs hold, worked out from the final trees. It changes no code. */
#pragma once

#include "base/backend.h"
#include "base/map.h"
#include "dependence/dependence.h"
#include "footprint/footprint.h"
#include "schedule/arrangement.h"
#include "schedule/schedule.h"
#include "slice/slice.h"

#include <gpupp/abi/order.h>
#include <gpupp/abi/tiles.h>

typedef struct {
    const Nest *nest;
    Spread spread;
    bool is_ragged;
    bool needs_rank;       /* for ties, or to recognise the last iteration */
    SymbolVec last_values; /* temporaries of the body that are read after the loop */
    SymbolVec finals;      /* counters and prelude temporaries that are read after the loop */
    Map replayed;          /* the prelude statements that ragged bounds or finals depend on */
    SymbolVec replayed_temporaries; /* those that they assign, declared outside the nest */

    bool checks_fit; /* a gpu_loop whose fit only the kernel can check */

} NestPlan;

typedef enum { HOME_STATIC_SHARED, HOME_DYNAMIC_SHARED, HOME_SCRATCH, HOME_TEAM } Home;

/* A variable that is not simply a thread's own. The kernel declares it at its top, unless it is a
 * team's. That one may be in scratch too, for threads that are alone. */
typedef struct {
    Symbol *symbol;
    Home home;
    Expr *length; /* of a variable-length array, in terms that the stub can evaluate */
} Placed;

/* A private section of constant size, which needs no scratch memory. */
typedef struct {
    int64_t start, length;
} FixedSection;

/* What the host file passes to the stub. */
typedef struct {
    Symbol *symbol;
    const Variable *variable; /* NULL for a member that a reduce clause names */
    const char *text; /* how the host names it; NULL for a global that may be hidden there */
    bool by_address;
    bool has_no_address; /* a register variable or a bit-field, which goes through a copy */
    bool is_result;
} Passed;

/* What the stub passes to the kernel, after gpupp_work. */
typedef struct {
    enum {
        ARGUMENT_TRIPS,
        ARGUMENT_LAST_RANK,
        ARGUMENT_VALUE,
        ARGUMENT_START_VALUE, /* of a Placed variable */
        ARGUMENT_ADDRESS,     /* of a variable in memory that is not an array */
        ARGUMENT_SECTION_BYTES,
        ARGUMENT_SECTION_SLOT,
        ARGUMENT_SHARED_OFFSET,
        ARGUMENT_SCRATCH_SLOT,
        ARGUMENT_TEAM_OFFSET,
        ARGUMENT_WINDOWS,
    } kind;
    Symbol *symbol; /* for ARGUMENT_TRIPS, the counter */
    bool is_restricted;
    bool is_passed_round; /* unless a team runs the kernel, whose threads see each other's stores */
} Argument;

/* A value that the kernel leaves for the host. */
typedef struct {
    Symbol *symbol;
    const char *name; /* as the user wrote it */
    size_t offset;
    bool is_reduction;
} Result;

/* See gpupp_hold. */
typedef struct {
    const Expr *lvalue;
    bool is_changed;
} Held;

typedef struct {
    gpupp_tile size;
    unsigned
        resident_blocks; /* that a processor should have room for; 0 if there is no such kernel */
} TilePlan;

/* A checker's has only what its kernel needs. */
typedef struct LaunchPlan {
    NestPlan outer;
    VEC(NestPlan) inner;
    Map inner_plans; /* from the statement of a gpu_loop */
    const Footprint *footprint;
    const Strides *strides;
    const Dependence *dependence;
    const Checker *checker;         /* or NULL */
    const struct LaunchPlan *check; /* of the checker, if this is not that one */
    bool is_check;
    bool needs_updates_apart; /* see GPUPP_NEEDS_UPDATES_APART */
    bool may_be_probed;       /* both of the launch and of its checker; see gpupp_probe */
    bool is_spelt_out;        /* its kernels have loops over threadIdx, in place of templates */
    Offer offer;
    size_t arguments_alone; /* as in gpupp_checker */
    const char *name;       /* the kernel's */

    VEC(Placed) placed;
    Map placed_symbols; /* a set */

    size_t static_shared_bytes;

    VEC(Passed) passed;
    VEC(const Section *) sections; /* whose bytes the host evaluates */
    VEC(Argument) arguments;
    VEC(Result) results;
    size_t result_bytes, partial_bytes;
    VEC(Held) held;
    Map holding_loops; /* those whose headers load from memory that the launch may change */

    unsigned unroll, pack;
    /* The largest block of the teamed variant, and how many a processor should have room for; 0 if
     * teams run the general one. */
    unsigned team_block, resident_team_blocks;
    TilePlan tiles[GPUPP_MOST_PARTS][2]; /* for each part: a large and a small one */
    bool needs_general_variant, has_disjoint_variant;
    const Stmt *deferred_atomic; /* the body's last statement, which a pack makes after its loads */
    bool walks_rows;             /* see GPUPP_WALKS_ROWS */
    bool is_one_pass;            /* see GPUPP_ONE_PASS */
    int64_t constant_block[3];   /* zeros unless block_size is a constant that a device can run */
    bool may_stop, order_shows;
    bool is_in_team, may_be_short; /* see GPUPP_SHARED_BY_TEAM and GPUPP_MAY_BE_SHORT */
    bool is_made_for_team;         /* see gpupp_team_leads */

} LaunchPlan;

typedef struct {
    const Unit *unit;
    Backend backend;
    Calls *calls;
    VEC(LaunchPlan *) launches;
    StmtVec host_directives; /* gpu_data, gpu_update and gpu_defaults */

    bool needs_allocation_sizes;
    bool awaits_link; /* a launch is missing, for want of another file */
} UnitPlan;

/* For launches that have been through every stage. The plan is whole only if no error was reported.
 */
UnitPlan *plan_unit(Compiler *compiler, const LaunchVec *launches);

static inline bool launch_has_teams(const LaunchPlan *launch) {
    const Arrangement *arrangement = launch->outer.nest->arrangement;
    return arrangement && arrangement->shared.count > 0;
}

static inline bool launch_has_team_arrays(const LaunchPlan *launch) {
    return launch_has_teams(launch) && launch->outer.nest->arrangement->team_arrays.count > 0;
}

static inline const Placed *launch_placed(const LaunchPlan *launch, const Symbol *symbol,
                                          Home home) {
    VEC_EACH (placed, launch->placed)
        if (placed->symbol == symbol && placed->home == home)
            return placed;
    return NULL;
}

/* NULL unless its blocks take the iterations in order. */
static inline const Idioms *launch_order(const LaunchPlan *launch) {
    const Idioms *idioms = launch->outer.nest->idioms;
    return idioms_keep_order(idioms) ? idioms : NULL;
}

static inline bool launch_has_long_runs(const LaunchPlan *launch) {
    return launch_order(launch) && launch->unroll > GPUPP_ORDER_SHORT_RUN &&
           !launch->constant_block[0];
}

/* Whether an access outside its array may belong to an iteration that is never reached. */
static inline bool launch_doubts_strays(const LaunchPlan *launch) {
    return launch_order(launch) && launch_order(launch)->guesses && launch->footprint->has_checks;
}

static inline const Tiling *launch_tiling(const LaunchPlan *launch) {
    const Arrangement *arrangement = launch->outer.nest->arrangement;
    return arrangement ? arrangement->tiling : NULL;
}

/* False if the section's size is not a small constant. */
bool private_section_is_fixed(const Variable *variable, FixedSection *fixed);
/* Whether a launch's private section is copied to scratch memory, and not to a local array. */
bool private_section_needs_scratch(const LaunchPlan *launch, const Variable *variable);
