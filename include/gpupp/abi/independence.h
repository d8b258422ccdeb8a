/* What a stub tells the runtime so that it can find out whether the iterations are independent, and
 * what the runtime gives the kernel that checks them. */
#ifndef GPUPP_ABI_INDEPENDENCE_H
#define GPUPP_ABI_INDEPENDENCE_H

#include "kernel.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Iterations may meet in accesses of one group. The groups below the stores' are atomic updates. */
enum { GPUPP_FIRST_STORE_GROUP = 16, GPUPP_MOST_GROUPS = 120, GPUPP_MOST_AXES = 8 };

/* A loop runs in order; or a directive spreads it; or gpupp does, if it can. */
enum gpupp_loop_kind { GPUPP_IN_ORDER, GPUPP_MARKED, GPUPP_CHOSEN };

/* One loop's share of an offset: `stride` bytes times a number from `first` to `last`. */
typedef struct gpupp_axis {
    int loop; /* tells it from the launch's other loops */
    int kind;
    long stride, first, last;
} gpupp_axis;

/* Accesses to an array, as a box that may hold more than them. */
typedef struct gpupp_pattern {
    size_t array;
    int is_write;
    int group;               /* or -1 */
    int is_atomic_if_needed; /* only in the general variant, and if gpupp_work.updates_meet */
    int is_anywhere;         /* the rest means nothing */
    long start, size;
    int axis_count;
    gpupp_axis axes[GPUPP_MOST_AXES]; /* the outermost first */
} gpupp_pattern;

/* A value that the stub has loaded for all iterations, or with `is_changed`, a variable of which
 * the kernel changes copies. The loop must not write the first, nor use the second, by another
 * name. Both functions apply to the calling thread's next gpupp_run. */
void gpupp_hold(const char *name, const volatile void *address, size_t size, int is_changed);
/* Holds all that gpupp_load reads, until this is called with null. */
void gpupp_hold_loads(const char *name);

/* The kernel that checks a loop. It runs each iteration in one thread, and changes only the arrays
 * that steer it. */
typedef struct gpupp_checker {
    gpupp_kernel kernel; /* entry is null if there is none */
    unsigned grain;      /* its stores cover whole cells of this many bytes */
    int has_inner_loops; /* a cell then has a second word, for a gpu_loop's iterations */
    int marks_scratch;
    size_t arguments_alone; /* after `work`: those that steer it if no arrays overlap */
    int probed_loops;       /* the launch's, if its last parameter is a gpupp_probe; else 0 */
} gpupp_checker;

enum { GPUPP_MOST_PROBED_LOOPS = 3, GPUPP_MOST_BOXES = 4 };

/* Iterations by their numbers in each loop, the outermost first. Not all need be there. */
typedef struct gpupp_box {
    uint64_t iterations, first[GPUPP_MOST_PROBED_LOOPS], trips[GPUPP_MOST_PROBED_LOOPS];
} gpupp_box;

/* A short cut for a check that would have to run at every launch. The boxes hold all iterations
 * whose stores could land where another iteration looks. The checker runs just those, with no cells
 * and no effects, and if none of them would store, the loop is parallel. The loop's own kernel is
 * queued at once, and does nothing if one would. With no iterations, it asks for the whole check.
 */
typedef struct gpupp_probe {
    uint64_t iterations;
    gpupp_box boxes[GPUPP_MOST_BOXES];
} gpupp_probe;

/* Device memory. */
typedef struct gpupp_stretch {
    uint64_t begin, end;
    unsigned long long *cells;
    int is_own; /* to one iteration of the launch at a time */
} gpupp_stretch;

/* A cell of bytes that are all one of these is read, or written, by every iteration. */
enum { GPUPP_CELL_READ = 0x80, GPUPP_CELL_WRITTEN = 0xFF };

/* In place of an address: a running offset has fallen, so iterations may store in one place; or an
 * iteration has read scratch space that it has not written. */
enum { GPUPP_CURSOR_FELL = 1, GPUPP_SCRATCH_UNWRITTEN };

typedef struct gpupp_findings {
    unsigned long long conflict; /* an address at which iterations depend on each other, or 0 */
    unsigned updates_meet, stores_meet;
} gpupp_findings;

typedef struct gpupp_shadow {
    gpupp_findings findings;
    unsigned grain_bits, words_per_cell;
    unsigned watched_count, valid_count;
    int may_be_stale; /* a store that the check leaves out may be to what steers it */
    /* Both are in order and apart: what has cells, and all that the loop may use. */
    const gpupp_stretch *watched, *valid;
    uint64_t *reply; /* of a probe: host memory for GPUPP_ARRIVED, plus 1 if it has failed */
} gpupp_shadow;

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
