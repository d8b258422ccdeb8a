/* Every number behind gpupp's own choice of shape. They change speed, never which loops can run. */
#pragma once

enum {
    TUNED_BLOCK = 256,
    /* The most threads that a nest's block has along its fastest axis. */
    TUNED_NEST_WIDTH = 128,
    /* A short loop with a heavy body gets blocks down to this size, to reach every processor. */
    TUNED_SMALLEST_BLOCK = 32,

    /* Threads run several iterations each only in a longer loop than this, which still leaves each
     * processor this many blocks. */
    TUNED_SHORT_LOOP = 100000,
    TUNED_BLOCKS_TO_FILL = 2,

    /* A short reduction is all latency, so its threads load few items each. Up to the second size
     * it gets one block, which need not meet the others. */
    TUNED_SHORT_REDUCTION_DEPTH = 2,
    TUNED_ONE_BLOCK_REDUCTION = 4096,

    /* Threads that each walk a row of at least this length would evict each other's cache lines, so
     * each processor gets just one block of this size. */
    TUNED_LONG_ROW_BYTES = 160,
    TUNED_THINNED_BLOCK = 512,

    /* For gpu_loops: the block when their trip counts are unknown, and its width under a nest. */
    TUNED_INNER_BLOCK = 128,
    TUNED_INNER_WIDTH = 32,

    /* A nest whose arrays run both ways has blocks this narrow, so that each way gets whole
       sectors. */
    TUNED_TRANSPOSING_WIDTH = 8,

    /* A smaller team than the first gains less than it costs. One that walks along a row takes at
     * least a sector at a time; one that cuts across rows must make up for the transfers it wastes.
     */
    TUNED_FEWEST_LANES = 4,
    TUNED_ORDERED_LANES = 16,
    TUNED_SHORTEST_ORDERED_ROW = 24,
    TUNED_FEWEST_LANES_ACROSS = 8,
    TUNED_FEWEST_STRIDING_LANES = 64,
    TUNED_FEWEST_ORDERED_LANES = 16, /* where they are only there to fill the device */
    TUNED_FEWEST_BLOCK_LANES = 64,
    TUNED_FEWEST_INTERLEAVED_BITS = 3,
    TUNED_MOST_INTERLEAVED_BITS = 5,
    TUNED_TRIPS_PER_LANE = 16,
    TUNED_BYTES_PER_TRIP = 12,
    /* For a team of several blocks: what each thread gets if they need not wait, and the most waves
     * of blocks; what one block takes on before waiting for others pays, and how many of those
     * that wait a processor gets. */
    TUNED_TRIPS_PER_THREAD = 4,
    TUNED_TEAM_WAVES = 16,
    TUNED_MOST_TRIPS_IN_BLOCK = 12 << 10, /* in a wide one */
    TUNED_WAITING_BLOCKS = 4,
    TUNED_FEWEST_DEALT_LANES = 8, /* to each of them at a time */
    /* With fewer iterations than this, spreading the loops inside them is quicker. */
    TUNED_FEWEST_LONE_ITERATIONS = 4096,
    TUNED_FEWEST_TILED_ITERATIONS = 256, /* the same, for a launch that may be tiled */
    /* The host runs so many light ones in the time of a launch and its two copies. */
    TUNED_SHORT_LOOP_ITERATIONS = 16384,
    /* Beside a longer loop, the cost of a launch hardly shows. */
    TUNED_LONGEST_FUSED_LOOP = 1 << 19,

    /* Below these, a contraction wastes most of its tiles, or of the device. */
    TUNED_THINNEST_TILED = 16,
    TUNED_SHALLOWEST_TILED = 8,
    TUNED_FEWEST_TILES = 8,
    /* Tiles are not worth more device memory than this, for what parts leave each other. */
    TUNED_MOST_ROW_BYTES = 1 << 30,

    /* A capped grid is what is resident at once. Its first dimension leaves the
     * others at least this factor, so that rounding wastes little of it. */
    TUNED_CAPPED_DEPTH = 8,

    /* Reduced sections go to shared memory if this many blocks' worth fit. If fewer than the second
     * number do, blocks are made as large as they can be. */
    TUNED_SECTIONS_TO_SHARE = 2,
    TUNED_SECTIONS_TO_KEEP_BLOCK = 8,
    /* A block clears and merges its copy of them, which pays with an iteration per so many bytes.
     */
    TUNED_SECTION_BYTES_PER_ITERATION = 16,

    /* For the private sections of all threads together; more if that leaves processors idle. */
    TUNED_SCRATCH_BYTES = 256 << 20,
    TUNED_SCRATCH_SHARE = 32, /* but at most this part of the device's memory */
};
