/* gpupp_resolve and the device's functions, on the emulator. Each test has a process of its own. */
#include <gpupp.h>

#include <check.h>
#include <stdio.h>
#include <stdlib.h>

/* The emulator only needs an address. */
static const char kernel;

static const char *resolved(gpupp_config config) {
    static char text[512];
    if (gpupp_resolve(&config, &kernel, text, sizeof text) == GPUPP_OK)
        snprintf(text, sizeof text, "%ld,%ld,%ld x %ld,%ld,%ld for %ld,%ld,%ld", config.grid.x,
                 config.grid.y, config.grid.z, config.block.x, config.block.y, config.block.z,
                 config.overall.x, config.overall.y, config.overall.z);
    return text;
}

#define ASSERT_RESOLVES(outcome, ...)                                                              \
    ck_assert_str_eq(resolved((gpupp_config){__VA_ARGS__}), outcome)

START_TEST(any_two_sizes_give_the_third) {
    ASSERT_RESOLVES("8,1,1 x 128,1,1 for 1000,1,1", .block = gpupp_block(128),
                    .overall = gpupp_overall(1000));
    ASSERT_RESOLVES("3,4,1 x 34,3,1 for 100,10,1", .grid = gpupp_grid(3, 4),
                    .overall = gpupp_overall(100, 10));
    ASSERT_RESOLVES("2,3,4 x 8,4,2 for 16,12,8", .block = gpupp_block(8, 4, 2),
                    .grid = gpupp_grid(2, 3, 4));
    ASSERT_RESOLVES("2147483647,1,1 x 1024,1,1 for 2199023254528,1,1", .block = gpupp_block(1024),
                    .overall = gpupp_overall(2199023254528));
}
END_TEST

START_TEST(occupancy_gives_what_is_left_open) {
    ASSERT_RESOLVES("4,1,1 x 256,1,1 for 1000,1,1", .overall = gpupp_overall(1000));
    ASSERT_RESOLVES("5,240,1 x 128,2,1 for 640,480,1", .overall = gpupp_overall(640, 480));
    ASSERT_RESOLVES("528,1,1 x 512,1,1 for 270336,1,1", .block = gpupp_block(512));
    ASSERT_RESOLVES("132,1,1 x 1024,1,1 for 135168,1,1", .shared_bytes = 200000);
    ASSERT_RESOLVES("4,62500,1 x 16,16,1 for 64,1000000,1", .overall = gpupp_overall(64, 1000000));
}
END_TEST

START_TEST(each_limit_has_its_message) {
    ASSERT_RESOLVES("block_size=1250 (from the overall size) exceeds this device's 1024 threads "
                    "per block; use 1024 or less",
                    .grid = gpupp_grid(4), .overall = gpupp_overall(5000));
    ASSERT_RESOLVES("grid_size=(1,70000) (from the overall size) exceeds this device's 65535 "
                    "blocks along y; use 65535 or less on that axis",
                    .block = gpupp_block(32), .overall = gpupp_overall(32, 70000));
    ASSERT_RESOLVES("the overall size of 100 along x exceeds the 64 threads that grid_size=2 with "
                    "block_size=32 gives; use grid_size=4 or more, or leave it unset",
                    .block = gpupp_block(32), .grid = gpupp_grid(2), .overall = gpupp_overall(100));
    ASSERT_RESOLVES("overall=-5 is below 1; use 1 or more", .overall = gpupp_overall(-5));
    ASSERT_RESOLVES("300000 bytes of shared memory exceed this device's 232448 per block; use "
                    "232448 bytes or less for what a block's threads share",
                    .shared_bytes = 300000);
}
END_TEST

START_TEST(registers_bound_the_block) {
    setenv("GPUPP_EMU_REGISTERS", "128", 1);
    ASSERT_RESOLVES("block_size=1024 exceeds this kernel's 512 threads per block, since each uses "
                    "128 of a block's 65536 registers; use 512 or less",
                    .block = gpupp_block(1024));
    gpupp_config for_any_kernel = {.block = gpupp_block(1024)};
    ck_assert_int_eq(gpupp_resolve(&for_any_kernel, NULL, NULL, 0), GPUPP_OK);
}
END_TEST

START_TEST(a_failure_leaves_the_config_alone) {
    gpupp_config config = {.block = gpupp_block(2048)};
    char message[11];
    ck_assert_int_eq(gpupp_resolve(&config, &kernel, message, sizeof message), GPUPP_INVALID);
    ck_assert_str_eq(message, "block_size");
    ck_assert(config.block.x == 2048 && config.block.y == 0 && config.grid.x == 0);
}
END_TEST

START_TEST(the_device_is_chosen_once) {
    setenv("GPUPP_EMU_DEVICES", "3", 1);
    setenv("GPUPP_DEVICE", "1", 1);
    ck_assert_int_eq(gpupp_device_count(), 3);
    ck_assert_int_eq(gpupp_set_device(3), GPUPP_INVALID);
    ck_assert_int_eq(gpupp_set_device(2), GPUPP_OK);
    ck_assert_int_eq(gpupp_set_device(0), GPUPP_INVALID);
    ck_assert_int_eq(gpupp_get_device(), 2);
    gpupp_limits limits;
    ck_assert_int_eq(gpupp_get_limits(&limits), GPUPP_OK);
    ck_assert(limits.threads_per_block == 1024 && limits.grid[1] == 65535 && limits.name[0]);
}
END_TEST

START_TEST(the_local_rank_picks_the_device) {
    setenv("GPUPP_EMU_DEVICES", "4", 1);
    setenv("SLURM_LOCALID", "1", 1);
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "6", 1);
    ck_assert_int_eq(gpupp_get_device(), 2);
}
END_TEST

START_TEST(without_a_device_each_call_says_so) {
    setenv("GPUPP_OFFLOAD", "off", 1);
    gpupp_config config = {.block = gpupp_block(32)};
    gpupp_limits limits;
    gpupp_wait();
    ck_assert_int_eq(gpupp_device_count(), 0);
    ck_assert_int_eq(gpupp_get_device(), -1);
    ck_assert_int_eq(gpupp_set_device(0), GPUPP_NO_DEVICE);
    ck_assert_int_eq(gpupp_get_limits(&limits), GPUPP_NO_DEVICE);
    ck_assert_int_eq(gpupp_resolve(&config, NULL, NULL, 0), GPUPP_NO_DEVICE);
    ck_assert_ptr_null(gpupp_stream());
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("config");
    TCase *tests = tcase_create("config");
    tcase_add_test(tests, any_two_sizes_give_the_third);
    tcase_add_test(tests, occupancy_gives_what_is_left_open);
    tcase_add_test(tests, each_limit_has_its_message);
    tcase_add_test(tests, registers_bound_the_block);
    tcase_add_test(tests, a_failure_leaves_the_config_alone);
    tcase_add_test(tests, the_device_is_chosen_once);
    tcase_add_test(tests, the_local_rank_picks_the_device);
    tcase_add_test(tests, without_a_device_each_call_says_so);
    suite_add_tcase(suite, tests);
    return suite;
}
