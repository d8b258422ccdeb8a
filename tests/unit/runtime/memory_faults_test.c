/* Memory that runs out, copies and launches that fail, and what must not pile up. */
#include "base/error.h"
#include "memory/mapping/loans.h"
#include "memory_support.h"

#include <gpupp.h>

#include <malloc.h>
#include <stdlib.h>

enum { N = 100000, BYTES = N * sizeof(int), LARGE = 6 << 20 };

static void assert_incremented(const int *a, int count, int by) {
    int i = 0;
    while (i < count && a[i] == i + by)
        i++;
    ck_assert_int_eq(i, count);
}

START_TEST(automatic_data_makes_room) {
    setenv("GPUPP_EMU_MEMORY", "900000", 1);
    int *arrays[] = {new_ints(N), new_ints(N), new_ints(N)};
    for (int i = 0; i < 6; i++)
        increment_on_device(arrays[i % 3], 0, N, MAY_STAY);
    gpupp_device_free(gpupp_device_alloc(800000));
    for (int i = 0; i < 3; i++)
        assert_incremented(arrays[i], N, 2);
}
END_TEST

START_TEST(scratch_space_spares_the_launchs_own_data) {
    setenv("GPUPP_EMU_MEMORY", "900000", 1);
    int *a = new_ints(N), *b = new_ints(N), *p = b;
    increment_on_device(a, 0, N, MAY_STAY);
    increment_on_device(b, 0, N, MAY_STAY);
    gpupp_array array = ints("p", &p, READS, 0, N);
    LaunchData *data = gpupp_data_find(HERE, &array, 1, false, (char[MESSAGE_CAPACITY]){0});
    gpupp_data_to_device(data, &array, 1, MAY_STAY, &(DataFacts){0});
    gpupp_pool_give(gpupp_pool_take(HERE, "scratch", BYTES));
    gpupp_data_kernel_done(data);
    ck_assert(a[0] == 1 && b[0] == 0);
    gpupp_flush(HERE);
    assert_incremented(b, N, 1);
}
END_TEST

START_TEST(no_room_is_an_error_that_leaves_the_host_intact) {
    setenv("GPUPP_EMU_MEMORY", "1000000", 1);
    int *small = new_ints(N), *large = new_ints(3 * N);
    increment_on_device(small, 0, N, MAY_STAY);
    ASSERT_FAILS_WITH(increment_on_device(large, 0, 3 * N, MAY_STAY),
                      "'a' needs 1200000 bytes, but only 1000000 bytes are free");
    assert_incremented(small, N, 1);
    assert_incremented(large, 3 * N, 0);
    ASSERT_FAILS_WITH(gpupp_data_begin(large, 3 * BYTES, GPUPP_IN), "needs 1200000 bytes");
    increment_on_device(small, 0, N, COMES_BACK);
    assert_incremented(small, N, 2);
}
END_TEST

static void check_failure_returns_data(const char *message) {
    int *a = new_ints(N), *b = new_ints(N);
    increment_on_device(a, 0, N, MAY_STAY);
    ASSERT_FAILS_WITH(increment_on_device(b, 0, N, COMES_BACK), message);
    assert_incremented(a, N, 1);
    assert_incremented(b, N, 0);
    increment_on_device(b, 0, N, COMES_BACK);
    assert_incremented(b, N, 1);
}

START_TEST(a_failed_upload_names_the_array) {
    setenv("GPUPP_EMU_FAIL_COPY", "2", 1);
    check_failure_returns_data("test.c:1: cannot copy 'a' to the GPU");
}
END_TEST

START_TEST(a_failed_download_names_the_array) {
    setenv("GPUPP_EMU_FAIL_COPY", "3", 1);
    check_failure_returns_data("test.c:1: cannot copy 'a' from the GPU");
}
END_TEST

START_TEST(a_failed_launch_returns_the_data) {
    setenv("GPUPP_EMU_FAIL_LAUNCH", "2", 1);
    check_failure_returns_data("cannot launch");
}
END_TEST

START_TEST(a_lost_device_is_reported_by_the_guard) {
    setenv("GPUPP_EMU_FAIL_KERNEL", "1", 1);
    int *a = new_ints(N);
    increment_on_device(a, 0, N, MAY_STAY);
    ASSERT_FAILS_WITH(gpupp_will_read(HERE, a, 4), "faulted");
}
END_TEST

static void check_large_copies(void) {
    int *a = new_ints(LARGE);
    for (int i = 0; i < 3; i++)
        increment_on_device(a, 1, LARGE - 1, COMES_BACK);
    a[0] += 3;
    assert_incremented(a, LARGE, 3);
}

START_TEST(large_copies_survive_a_failed_chunk) {
    setenv("GPUPP_EMU_FAIL_COPY", "50", 1);
    check_large_copies();
}
END_TEST

START_TEST(large_copies_do_without_locked_memory) {
    setenv("GPUPP_EMU_FAIL_PINNED", "1", 1);
    check_large_copies();
}
END_TEST

START_TEST(the_pool_holds_little_more_than_was_needed_at_once) {
    int *a = new_ints(LARGE);
    for (long count = LARGE; count > LARGE / 4; count -= LARGE / 8) {
        increment_on_device(a, 0, count, MAY_STAY);
        gpupp_flush(HERE);
        ck_assert_uint_le(device_bytes_in_use(), LARGE * sizeof(int) / 100 * 101 + (2 << 20));
    }
}
END_TEST

static void launch_in_every_way(int *a, int times) {
    for (int i = 0; i < times; i += 4) {
        increment_on_device(a, 0, 50, COMES_BACK);
        increment_on_device(a, 0, 20, MAY_STAY);
        increment_on_device(a, 10, 40, MAY_STAY);
        gpupp_will_write(HERE, a + 25, 4);
        gpupp_data_begin(a, 200, GPUPP_INOUT);
        increment_on_device(a, 0, 50, MAY_STAY);
        gpupp_data_end(a);
    }
}

START_TEST(a_hundred_thousand_launches_leak_nothing) {
    int *a = new_ints(50);
    launch_in_every_way(a, 100);
    size_t on_device = device_bytes_in_use(), on_host = mallinfo2().uordblks;
    launch_in_every_way(a, 100000);
    ck_assert_uint_le(mallinfo2().uordblks, on_host + 16384); /* malloc's caches count as used */
    ck_assert_uint_eq(device_bytes_in_use(), on_device);
    ck_assert_int_eq(a[15], 15 + 100100);
}
END_TEST

SUITE_OF("memory faults", automatic_data_makes_room, scratch_space_spares_the_launchs_own_data,
         no_room_is_an_error_that_leaves_the_host_intact, a_failed_upload_names_the_array,
         a_failed_download_names_the_array, a_failed_launch_returns_the_data,
         a_lost_device_is_reported_by_the_guard, large_copies_survive_a_failed_chunk,
         large_copies_do_without_locked_memory, the_pool_holds_little_more_than_was_needed_at_once,
         a_hundred_thousand_launches_leak_nothing)
