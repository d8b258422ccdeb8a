#include "shape_support.h"

#include <check.h>
#include <stdio.h>
#include <string.h>

#define SIZES(...)                                                                                 \
    {                                                                                              \
        .count = sizeof((long[]){__VA_ARGS__}) / sizeof(long), .size = { __VA_ARGS__ }             \
    }
#define MAP(level, axes, fit, dimensions) {GPUPP_LEVEL_##level, GPUPP_FIT_##fit, dimensions, axes}
#define INNER(...)                                                                                 \
    .inner_loops = (const gpupp_inner_loop[]){__VA_ARGS__},                                        \
    .inner_loop_count = sizeof((gpupp_inner_loop[]){__VA_ARGS__}) / sizeof(gpupp_inner_loop)

#define FLAT {.mapping = MAP(GLOBAL, "", LOOP, 1), .unroll = 4, .pack = 16}
#define HEAVY {.mapping = MAP(GLOBAL, "", LOOP, 1), .unroll = 1}
#define SUM {.mapping = MAP(GLOBAL, "", LOOP, 1), .unroll = 8, .partial_bytes = 8}
#define NEST {.mapping = MAP(GLOBAL, "xy", LOOP, 2), .unroll = 2}
#define BLOCKS(...) {.mapping = MAP(BLOCK, "", LOOP, 1), INNER(__VA_ARGS__)}

typedef struct {
    gpupp_site site;
    ShapeRequest request;
    const char *outcome; /* a shape as `describe` writes it, or a message */
    int kernel_threads;  /* 0 for all that the device allows */
} Example;

/* clang-format off */
static const Example own_choices[] = {
    {FLAT, {.extent = {10}}, "1,1,1 x 32,1,1", 0},
    {FLAT, {.extent = {100000}}, "391,1,1 x 256,1,1", 0},
    {FLAT, {.extent = {1000000}}, "977,1,1 x 256,1,1 tiled 4", 0},
    {FLAT, {.extent = {1000000}}, "1303,1,1 x 192,1,1 tiled 4", 192},
    {FLAT, {.extent = {1 << 24}, .may_pack = 1}, "4096,1,1 x 256,1,1 blocked 16 packed", 0},
    {FLAT, {.extent = {1000}, .may_pack = 1}, "4,1,1 x 256,1,1", 0},
    {HEAVY, {.extent = {10000}}, "157,1,1 x 64,1,1", 0},
    {SUM, {.extent = {2048}}, "1,1,1 x 1024,1,1 tiled 2", 0},
{SUM, {.extent = {10000}}, "20,1,1 x 256,1,1 tiled 2", 0},
{HEAVY, {.extent = {1 << 20}, .may_thin = 1}, "132,1,1 x 512,1,1", 0},
{HEAVY, {.extent = {1 << 17}, .may_thin = 1}, "512,1,1 x 256,1,1", 0},
    {SUM, {.extent = {1 << 28}}, "1056,1,1 x 256,1,1 tiled 8", 0},
    {FLAT, {.extent = {1 << 28}, .shared_bytes = 8, .section_bytes = 1024},
     "1056,1,1 x 256,1,1 tiled 4 sections in 1040", 0},
    {FLAT, {.extent = {1 << 28}, .section_bytes = 100000},
     "264,1,1 x 1024,1,1 tiled 4 sections in 100000", 0},
    {FLAT, {.extent = {1 << 28}, .section_bytes = 200000}, "1056,1,1 x 256,1,1 tiled 4", 0},
    {HEAVY, {.extent = {1 << 20}, .scratch_bytes = 1 << 16}, "16,1,1 x 256,1,1", 0},
    {NEST, {.extent = {8192, 8192}}, "64,2048,1 x 128,2,1 blocked 2", 0},
    {NEST, {.extent = {3, 6400}}, "1,100,1 x 4,64,1", 0},
    {NEST, {.extent = {6400, 1}}, "25,1,1 x 256,1,1", 0},
    {{.mapping = MAP(GLOBAL, "yx", LOOP, 2), .unroll = 2}, {.extent = {64, 1280}},
     "10,32,1 x 128,2,1", 0},
    {{.mapping = MAP(GLOBAL, "x", EXACT, 1)}, {.extent = {1000000}}, "4000,1,1 x 250,1,1", 0},
    {{.mapping = MAP(GLOBAL, "y", DIRECT, 1)}, {.extent = {60000000}}, "1,65503,1 x 1,916,1", 0},
    {BLOCKS({"", MAP(THREAD, "", LOOP, 1), {0}}), {.extent = {50}}, "50,1,1 x 128,1,1", 0},
    {BLOCKS({"", MAP(THREAD, "", LOOP, 1), {40}}), {.extent = {50}}, "50,1,1 x 64,1,1", 0},
    {BLOCKS({"", MAP(THREAD, "x", DIRECT, 1), {0}}), {.extent = {50}}, "50,1,1 x 1024,1,1", 0},
    {BLOCKS({"", MAP(THREAD, "xy", LOOP, 2), {16, 16}}), {.extent = {5}}, "5,1,1 x 16,16,1", 0},
    {BLOCKS({"", MAP(THREAD, "yx", EXACT, 1), {32}}, {"", MAP(THREAD, "xy", EXACT, 2), {8, 4}},
            {"", MAP(THREAD, "x", LOOP, 1), {500}}), {.extent = {5}}, "5,1,1 x 8,4,1", 0},
};

static const Example clauses_and_defaults[] = {
    {FLAT, {.extent = {1000}, .given = {.block = SIZES(32), .iters_per_thread = SIZES(5),
                                        .schedule = GPUPP_SCHEDULE_BLOCKED}},
     "7,1,1 x 32,1,1 blocked 5", 0},
    {FLAT, {.extent = {1000}, .given = {.block = SIZES(32), .grid = SIZES(3),
                                        .schedule = GPUPP_SCHEDULE_BLOCKED}},
     "3,1,1 x 32,1,1 blocked 11", 0},
    {FLAT, {.extent = {1000000}, .given.schedule = GPUPP_SCHEDULE_CYCLIC, .may_pack = 1},
     "977,1,1 x 256,1,1 cyclic 4", 0},
    {NEST, {.extent = {2, 200000}, .given.block = SIZES(32, 1)}, "1,65535,1 x 32,1,1 blocked 2", 0},
    {NEST, {.extent = {64, 60}, .given = {.block = SIZES(32, 2), .iters_per_thread = SIZES(3)}},
     "2,10,1 x 32,2,1 blocked 3", 0},
    {{.mapping = MAP(GLOBAL, "y", EXACT, 1)}, {.extent = {96}, .given.block = SIZES(32)},
     "1,3,1 x 1,32,1", 0},
    {{.mapping = MAP(BLOCK, "y", LOOP, 1), INNER({"", MAP(THREAD, "y", LOOP, 1), {0}})},
     {.extent = {9}, .given = {.block = SIZES(64), .grid = SIZES(3)}}, "1,3,1 x 64,1,1", 0},
    {FLAT, {.extent = {999}, .given = {.grid = SIZES(4), .overall = SIZES(999)}},
     "4,1,1 x 250,1,1", 0},
    {FLAT, {.extent = {999}, .given = {.block = SIZES(64), .overall = SIZES(999)}},
     "16,1,1 x 64,1,1", 0},
    {FLAT, {.extent = {5001}, .defaults = {.block = SIZES(96), .iters_per_thread = SIZES(2)}},
     "27,1,1 x 96,1,1 tiled 2", 0},
    {FLAT, {.extent = {5120}, .defaults.block = SIZES(4096)}, "10,1,1 x 512,1,1", 512},
    {NEST, {.extent = {96, 96}, .defaults.block = SIZES(192)}, "1,48,1 x 96,2,1", 0},
    {HEAVY, {.extent = {1000}, .given.grid = SIZES(2),
             .defaults = {.block = SIZES(32), .iters_per_thread = SIZES(2)}}, "2,1,1 x 32,1,1", 0},
    {{.mapping = MAP(GLOBAL, "x", DIRECT, 1)},
     {.extent = {1000}, .given.grid = SIZES(2), .defaults.block = SIZES(32)}, "2,1,1 x 500,1,1", 0},
    {BLOCKS({"", MAP(THREAD, "xy", EXACT, 2), {8, 4}}), {.extent = {5}, .defaults.block = SIZES(96)},
     "5,1,1 x 8,4,1", 0},
    {BLOCKS({"", MAP(THREAD, "", LOOP, 1), {0}}), {.extent = {5}, .defaults.block = SIZES(96)},
     "5,1,1 x 96,1,1", 0},
};

static const Example refusals[] = {
    {FLAT, {.extent = {0}, .given.block = SIZES(2048)},
     "block_size=2048 exceeds this device's 1024 threads per block; use 1024 or less", 0},
    {FLAT, {.extent = {9}, .given.block = SIZES(1L << 40, 1L << 40)},
     "block_size=(1099511627776,1099511627776) exceeds this device's 1024 threads per block; use "
     "1024 or less in all", 0},
    {FLAT, {.extent = {9}, .given.block = SIZES(1, 1, 65)},
     "block_size=(1,1,65) exceeds this device's 64 threads per block along z; use 64 or less on "
     "that axis", 0},
    {FLAT, {.extent = {9}, .given.block = SIZES(768)},
     "block_size=768 exceeds this kernel's 512 threads per block, since each uses 128 of a "
     "block's 65536 registers; use 512 or less", 512},
    {FLAT, {.extent = {9}, .given.grid = SIZES(1, 65536)},
     "grid_size=(1,65536) exceeds this device's 65535 blocks along y; use 65535 or less on that "
     "axis", 0},
    {FLAT, {.extent = {9}, .given.iters_per_thread = SIZES(0)},
     "iters_per_thread=0 is below 1; use 1 or more", 0},
    {FLAT, {.extent = {9}, .given.grid = SIZES(4, -1)},
     "grid_size=(4,-1) has a value below 1; use 1 or more", 0},
    {FLAT, {.extent = {385}, .given = {.block = SIZES(32), .grid = SIZES(4),
                                       .iters_per_thread = SIZES(3)}},
     "iters_per_thread=3 is too few for 385 iterations: grid_size=4 with block_size=32 gives a "
     "thread up to 4 of them; use grid_size=5, or iters_per_thread=4 or more", 0},
    {{.mapping = MAP(GLOBAL, "x", DIRECT, 1)},
     {.extent = {129}, .given = {.block = SIZES(64), .grid = SIZES(2)}},
     "mapping=global.x.direct needs at least 129 threads along x, one for each iteration, but "
     "grid_size=2 with block_size=64 gives 128; use grid_size=3, or mapping=global.x.loop", 0},
    {{.mapping = MAP(THREAD, "x", DIRECT, 1)}, {.extent = {2000}},
     "mapping=thread.x.direct needs at least 2000 threads along x, one for each iteration, but "
     "the nearest block that is possible, block_size=1024, gives 1024; use "
     "mapping=thread.x.loop", 0},
    {{.mapping = MAP(THREAD, "x", LOOP, 1)}, {.extent = {9}, .given.grid = SIZES(2)},
     "grid_size=2 exceeds the 1 block that mapping=thread.x.loop runs on; use grid_size=1, or the "
     "global level", 0},
    {BLOCKS({"a.c:7", MAP(THREAD, "xy", EXACT, 2), {8, 4}}),
     {.extent = {5}, .given.block = SIZES(8, 8)},
     "mapping=thread.xy.exact on the gpu_loop at a.c:7 needs exactly 4 threads along y, one for "
     "each iteration, but block_size=(8,8) gives 8; use block_size=(8,4), or "
     "mapping=thread.xy.loop", 0},
    {FLAT, {.extent = {9}, .shared_bytes = 320000},
     "320000 bytes of shared memory exceed this device's 232448 per block; use 232448 bytes or "
     "less for what a block's threads share", 0},
    {{.mapping = MAP(BLOCK, "", LOOP, 1), .static_shared_bytes = 50000}, {.extent = {9}},
     "50000 bytes of shared memory of a fixed size exceed this device's 49152 per block; use that "
     "much or less, or variable-length arrays, for up to 232448", 0},
    {{.mapping = MAP(GLOBAL, "", LOOP, 1), .parameter_bytes = 40000}, {.extent = {9}},
     "the variables that the loop takes by value fill 40000 bytes, which exceeds this device's "
     "32764 bytes of kernel parameters; reach large structs through a pointer", 0},
};
/* clang-format on */

static void describe(const Shape *shape, FILE *out) {
    static const char *const schedules[] = {"", "cyclic", "blocked", "tiled"};
    const unsigned *grid = shape->launch.grid;
    const unsigned *block = shape->launch.block;
    fprintf(out, "%u,%u,%u x %u,%u,%u", grid[0], grid[1], grid[2], block[0], block[1], block[2]);
    for (int d = 0; d < 3; d++)
        if (shape->per_thread[d] > 1)
            fprintf(out, " %s %lu", schedules[shape->schedule[d]], shape->per_thread[d]);
    if (shape->is_packed)
        fprintf(out, " packed");
    if (shape->sections_are_shared)
        fprintf(out, " sections in %zu", shape->launch.shared_bytes);
}

static void check_example(const Example *example) {
    ShapeRequest request = example->request;
    request.site = &example->site;
    ShapeLimits limits =
        limits_for_kernel(example->kernel_threads ? example->kernel_threads : 1024);
    Shape shape;
    ShapeMessage outcome;
    if (gpupp_shape_resolve(&request, &limits, &shape, &outcome)) {
        FILE *out = fmemopen(outcome.text, sizeof outcome.text, "w");
        describe(&shape, out);
        fclose(out);
    }
    ck_assert_str_eq(outcome.text, example->outcome);
}

START_TEST(own_choice) { check_example(&own_choices[_i]); }
END_TEST

START_TEST(clause_or_default) { check_example(&clauses_and_defaults[_i]); }
END_TEST

START_TEST(refusal) { check_example(&refusals[_i]); }
END_TEST

START_TEST(best_block_keeps_most_threads_resident) {
    ShapeLimits limits = limits_for_kernel(1024);
    ck_assert_int_eq(gpupp_shape_best_block(&limits, 0), 256);
    ck_assert_int_eq(gpupp_shape_best_block(&limits, 50000), 512);
    ck_assert_int_eq(gpupp_shape_best_block(&limits, 200000), 1024);
}
END_TEST

#define COUNT(examples) (int)(sizeof(examples) / sizeof *(examples))

Suite *test_suite(void) {
    Suite *suite = suite_create("shape");
    TCase *examples = tcase_create("examples");
    tcase_add_loop_test(examples, own_choice, 0, COUNT(own_choices));
    tcase_add_loop_test(examples, clause_or_default, 0, COUNT(clauses_and_defaults));
    tcase_add_loop_test(examples, refusal, 0, COUNT(refusals));
    tcase_add_test(examples, best_block_keeps_most_threads_resident);
    suite_add_tcase(suite, examples);
    return suite;
}
