/* Which threads run which iterations, and the rewrites that follow from that. A guess here costs
 * only speed. */
#pragma once

#include "facts/compiler.h"
#include "facts/trace/trace.h"

/* How far apart in memory the accesses of neighbouring iterations are. */
typedef struct Strides {
    size_t fastest_loop; /* the collapsed loop along which most accesses have unit stride */
    /* If every plain access that moves with a single loop's counter is to element `counter` itself,
     * the smallest and largest sizes of those elements; else 0. */
    int64_t narrowest_element, widest_element;
    /* Iterations that are far apart in some array each walk along it in a serial loop. */
    bool walks_rows;
    /* Neighbours along the second dimension load the same elements, in short inner loops. */
    bool shares_loads;
    bool transposes; /* see GPUPP_TRANSPOSES */
} Strides;

/* Whether one is a copy of the other, or both are of a third. */
bool is_same_loop(const Stmt *a, const Stmt *b);

/* The run of that loop, or of a copy of it, in which the access is made; or NULL. */
const TracedLoop *loop_around(const Access *access, const Stmt *loop);

/* The one along which most accesses have unit stride. */
size_t fastest_loop(const struct Trace *trace, const LoopForm *loops, size_t count);

/* The same, of the stores alone. */
size_t fastest_store(const struct Trace *trace, const LoopForm *loops, size_t count);

/* Whether some load in the expression moves on to its neighbour in that loop. */
bool is_contiguous(const struct Trace *trace, const Expr *expr, const Stmt *loop);

/* How many more accesses are contiguous if neighbouring threads differ in `loop`, not in `other`.
 */
long contiguity_gain(const struct Trace *trace, const Stmt *loop, const Stmt *other);

/* How a nest's iterations are dealt out; see gpupp_mapping. */
typedef struct {
    Level level;
    Fit fit;
    char axes[4]; /* empty for the order of thread numbers */
    int dimensions;
    size_t fastest_loop; /* the one that takes the first dimension */
    const char *reason;
    uint64_t constant_extent[3]; /* of a gpu_loop, per dimension; 0 where it is not a constant */
} Spread;

/* `strides` is NULL for a gpu_loop. */
Spread spread_of(const Nest *nest, const Strides *strides);

/* Reports the mappings that cannot be, in the launch and its gpu_loops. */
void check_mappings(Compiler *compiler, Launch *launch);

/* Zeros unless block_size is a constant that a device can run. */
void constant_block(const Nest *launch, int64_t block[3]);

/* Fills in launch->strides, from the trace, and warns if neighbouring threads would stride. */
void measure_strides(Compiler *compiler, Launch *launch);

/* Turns a block's arrays into variables of its threads where it can. */
const Nest *promote_own_elements(Compiler *compiler, const Nest *given);

/* Sorts a block's body into what every thread does and what the leader does. */
const Nest *sort_block_body(Compiler *compiler, const Nest *given);
