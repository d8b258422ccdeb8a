/* What a stub hands to the runtime, and what the runtime hands to a kernel. */
#ifndef GPUPP_ABI_LAUNCH_H
#define GPUPP_ABI_LAUNCH_H

#include "array.h"
#include "independence.h"
#include "kernel.h"
#include "order.h"
#include "teams.h"
#include "tiles.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum gpupp_level { GPUPP_LEVEL_GLOBAL, GPUPP_LEVEL_BLOCK, GPUPP_LEVEL_THREAD };
enum gpupp_fit { GPUPP_FIT_LOOP, GPUPP_FIT_DIRECT, GPUPP_FIT_EXACT };

/* An iteration space of one to three dimensions, the fastest first, laid over axes.
 *
 * Each dimension but the last takes one axis, in order; the last takes all that remain, flattened
 * with the first fastest. Its positions are the grid's threads, its blocks, or one block's threads,
 * by level. Whatever has a position above 0 on an axis that is not named does nothing. */
typedef struct gpupp_mapping {
    int level, fit, dimensions;
    char axes[4]; /* such as "yx"; "" is one dimension over all axes, x fastest, block by block */
} gpupp_mapping;

/* The forms in which a kernel is compiled. The runtime takes the last that exists and applies. */
enum gpupp_variant {
    GPUPP_GENERAL,  /* right for any launch */
    GPUPP_DISJOINT, /* no written range overlaps another array's; reduced sections fit in shared
                       memory */
    GPUPP_PACKED,   /* also: `pack` iterations in a row per thread, on 16-byte aligned pointers */
    GPUPP_TEAMED,   /* as disjoint, but a team of threads runs each iteration; see gpupp_teams */
    GPUPP_TILED     /* as disjoint, in parts that run in turn: a large and a small tile for each */
};
enum { GPUPP_VARIANT_COUNT = GPUPP_TILED + 2 * GPUPP_MOST_PARTS };

enum gpupp_trait {
    GPUPP_PRINTS = 1,
    GPUPP_MAY_STOP = 2,
    GPUPP_RECURSES = 4,
    GPUPP_ORDER_SHOWS = 8, /* the result may differ from the serial one, so it cannot be verified */
    /* The disjoint variant needs a grid that covers the space at once, with per_thread 1 except for
     * a blocked second dimension. */
    GPUPP_ONE_PASS = 16,
    GPUPP_WALKS_ROWS = 32,        /* each iteration loops over a stretch of memory of its own */
    GPUPP_ROUNDS = 64,            /* it computes in floating point */
    GPUPP_TRUSTED = 128,          /* `independent` */
    GPUPP_NEEDS_ROWS_APART = 256, /* its proofs take each stored pointer to lead to its own row */
    GPUPP_ATOMIC_IF_NEEDED = 512, /* see gpupp_work.updates_meet */
    GPUPP_ARRANGED =
        1024,            /* it spreads loops that no directive marks; see gpupp_work.keeps_order */
    GPUPP_SERIAL = 2048, /* and only those, so without them it belongs on the host */
    GPUPP_TRANSPOSES = 4096, /* some arrays run along the second dimension */
    /* It is the rest of a host loop, which goes on with its own launches if this is declined. */
    GPUPP_TIME_LOOP = 8192,
    /* Another launch of the same loop follows, so this one is declined in silence. */
    GPUPP_OFFER = 1 << 14,
    GPUPP_NEEDS_MANY = 1 << 15, /* iterations, if it is an offer */
    GPUPP_NEEDS_ARRAYS_APART = 1 << 16,
    /* Every thread of an OpenMP team comes to it, so one must launch it for them all. */
    GPUPP_SHARED_BY_TEAM = 1 << 18,
    /* Nobody asked for this very loop, and its iterations are light, so a few run on the host. */
    GPUPP_MAY_BE_SHORT = 1 << 19,
    /* Its kernels look only at the axes that the mapping names, or else only at x. */
    GPUPP_IGNORES_OTHER_AXES = 1 << 20,
    GPUPP_NEEDS_UPDATES_APART = 1 << 21, /* since atomic ones would round in another order */
    GPUPP_NEEDS_LIVE_POINTERS = 1 << 17  /* it may follow any that is stored in its data */
};

/* A gpu_loop, as far as it bears on the shape of the block. */
typedef struct gpupp_inner_loop {
    const char *place;
    gpupp_mapping mapping;
    uint64_t extent[3]; /* 0 where it is not a constant */
} gpupp_inner_loop;

/* All that is constant about a gpu_launch. */
typedef struct gpupp_site {
    int abi_version;
    const char *place;
    const char *name; /* the kernel's */
    gpupp_mapping mapping;
    unsigned traits;
    /* The kernel has a fast path for this many iterations per thread along the last dimension but
     * at most the second. It is 1 for a heavy body. */
    unsigned unroll;
    unsigned pack;
    size_t partial_bytes; /* scratch per block, for reductions */
    size_t result_bytes;  /* what the kernel leaves in gpupp_work.results */
    size_t parameter_bytes;
    size_t static_shared_bytes; /* what the body declares, for a back end that cannot tell */
    const gpupp_inner_loop *inner_loops;
    size_t inner_loop_count;
    gpupp_kernel kernels[GPUPP_VARIANT_COUNT]; /* entry is null for one that does not exist */
    unsigned team_traits;
    gpupp_tile tiles[2 * GPUPP_MOST_PARTS]; /* of those variants */
    gpupp_order_size order;
    gpupp_checker checker;
    struct gpupp_site_state *state; /* the runtime's; starts null */
} gpupp_site;

enum gpupp_stop_kind {
    GPUPP_RUNNING,
    GPUPP_EXITED, /* `code` is the status */
    GPUPP_ABORTED,
    GPUPP_ASSERT_FAILED, /* `text` is "file:line: function: Assertion `e' failed." */
    GPUPP_FAILED /* `text` is an error message with its place, and up to two %ld for `values` */
};

/* Why a kernel stopped early. The first thread to change `claimed`, which is in device memory,
 * fills in the report, which is host memory that the device can write. */
typedef struct gpupp_stop_report {
    int kind, code;
    long values[2];
    char text[488];
} gpupp_stop_report;

/* A ring of host memory for a kernel's calls of printf, which the host empties meanwhile. A record
 * is its number of words, written last; the format; then a word for each number, and each string.
 * Text ends in zeros that fill its last word. A record of one word stands for one too large. */
enum { GPUPP_OUTPUT_WORDS = 1 << 19, GPUPP_FOR_STDERR = 1 << 30 /* added to that number */ };

typedef struct gpupp_output {
    uint64_t taken; /* the words that the host has read, and set to zero again */
    uint64_t words[GPUPP_OUTPUT_WORDS];
} gpupp_output;

typedef struct gpupp_stop_channel {
    unsigned *claimed;
    gpupp_stop_report *report;
    unsigned long long *printed; /* in device memory: the words that threads have reserved */
    gpupp_output *output;
} gpupp_stop_channel;

/* The first access outside a window. There is one of these, in host memory that the device can
 * write, and the host looks at it whenever it has waited for a kernel. */
typedef struct gpupp_stray {
    const char *place, *name;
} gpupp_stray;

typedef struct gpupp_alarm {
    const char *place;
    gpupp_stray *stray; /* the runtime fills it in */
} gpupp_alarm;

/* Every kernel's first parameter. The stub fills in `extent`; the runtime the rest.
 *
 * Along a dimension with P positions and K = per_thread, position p runs K items, and the same
 * again P * K further on until the extent is covered. Those K are, by schedule: p, p + P, ...
 * (cyclic); p * K, p * K + 1, ... (blocked); or every B-th of its block's B * K (tiled, which needs
 * the global level, and one axis or ""). Under a direct or exact fit K is 1. Among several
 * dimensions, a blocked one other than the second is covered by its first K. */
typedef struct gpupp_work {
    uint64_t extent[3];
    uint64_t per_thread[3];
    int schedule[3];
    uint64_t run_length[3]; /* per_thread under a blocked schedule, else 1 */
    void *partials;         /* partial_bytes for each block */
    unsigned *ticket;       /* zero before and after the kernel */
    void *results;          /* host memory that the device can write; see gpupp_result */
    char *scratch;          /* scratch_bytes for each thread, or else team_bytes for each team */
    gpupp_stop_channel stop;
    /* For the checker; and for the general variant, if the last of several stores must win. */
    gpupp_shadow *shadow;
    const gpupp_shadow *probed; /* what the probe ahead of this kernel has found; or null */
    int updates_meet;           /* the general variant must make all updates atomic */
    int keeps_order; /* and must run the loops that no directive marks in order, in one thread */
    gpupp_teams teams;
    unsigned long long *order; /* see gpupp_order_size */
    size_t team_bytes;         /* the stub sets it */
} gpupp_work;

/* A reduction's result travels in 64-bit words, each with 32 bits of it and GPUPP_ARRIVED. The host
 * watches for those, which is quicker than waiting for the stream, or than a fence and a flag. */
enum { GPUPP_REDUCED_BYTES = 32 };
#define GPUPP_ARRIVED (1ULL << 32)

/* A value that the kernel leaves in gpupp_work.results, and where the runtime stores it. */
typedef struct gpupp_result {
    const char *name;
    void *target; /* host, resident or device memory */
    size_t offset, size;
    int number_kind, parts; /* a complex number has two parts */
    int is_reduction;
    const void
        *before; /* if not null, the target may not be there, and is stored only if it differs */
} gpupp_result;

/* All that may change from one launch to the next. */
typedef struct gpupp_request {
    gpupp_work *work;
    uint64_t iterations;  /* fewer than the product of the extents in a ragged nest */
    size_t shared_bytes;  /* dynamic shared memory that the kernel must have */
    size_t section_bytes; /* and what it would like after that, for reduced sections */
    size_t scratch_bytes; /* per thread */
    int may_pack;         /* the loop's start suits GPUPP_PACKED */
    gpupp_array *arrays;
    size_t array_count;
    const gpupp_result *results;
    size_t result_count;
    void **arguments;  /* the address of each kernel argument, `work` first */
    int regroups_sums; /* in a scan, so that what it stores may be rounded in another way */
    int is_hazardous;  /* with these sizes the kernel would be wrong */
    int needs_general; /* an inferred section is updated in place */
    int needs_check; /* for what is in doubt outside `arrays`: rows, and a block's own variables */
    /* Fills in at most `pattern_count`, and returns how many. */
    size_t (*find_patterns)(const void *context, gpupp_pattern *patterns);
    const void *pattern_context;
    size_t pattern_count;
    /* The loops that no directive marks: whether they must run in order, even if no arrays overlap;
     * whether they must if rows share memory; and the most trips of any that a team shares, and of
     * any whose order is free. Those are 0 if they are not known. */
    int keeps_order, needs_rows_apart;
    uint64_t longest_loop, longest_free_loop;
    const gpupp_contraction *parts;
    size_t part_count;
    uint64_t row_bytes; /* the scratch memory that they share */
    gpupp_alarm *alarm; /* among the arguments; or null */
    /* The checker's, as for the kernel, with room for a gpupp_probe after them. */
    void **check_arguments;
    const size_t *check_argument_sizes;
    size_t check_argument_count, check_scratch_bytes;
} gpupp_request;

/* False if every loop runs on the host, so that a stub need not describe anything. */
int gpupp_offloads(gpupp_site *site, gpupp_launch *launch);

/* Runs the kernel. Returns true if the user's loop must run, instead or as well. With no iterations
 * it only checks the clauses. Nothing in `request` is used after it returns. */
int gpupp_run(gpupp_site *site, gpupp_launch *launch, const gpupp_request *request);

/* Reports an error at the site through the error handler. */
void gpupp_site_error(const gpupp_site *site, const char *format, ...)
    __attribute__((format(printf, 2, 3), noreturn));

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
