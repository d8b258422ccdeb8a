/* The emulator as a device: limits, memory, and the failures that tests can ask for. */
#include "base/backend.h"

#include <check.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ASSERT_OK(call) ck_assert_msg((call) == BACKEND_OK, "%s", gpupp_backend.last_error())
#define ASSERT_FAILS(call, status, text)                                                           \
    do {                                                                                           \
        ck_assert_int_eq((call), (status));                                                        \
        ck_assert_msg(strstr(gpupp_backend.last_error(), (text)), "%s",                            \
                      gpupp_backend.last_error());                                                 \
    } while (0)

static long threads_run;

static void count_thread(void *entry, void **arguments) {
    (void)entry;
    (void)arguments;
    threads_run++;
}

static const gpupp_kernel counter = {&threads_run, count_thread};

static BackendStatus launch(LaunchShape shape) {
    return gpupp_backend.launch(NULL, &counter, &shape, NULL);
}

static BackendStatus launch_block(unsigned threads, size_t shared_bytes) {
    return launch((LaunchShape){{1, 1, 1}, {threads, 1, 1}, .shared_bytes = shared_bytes});
}

static void *allocate(size_t bytes) {
    void *device;
    ASSERT_OK(gpupp_backend.allocate(bytes, &device));
    return device;
}

static int blocks_per_processor(int threads, size_t shared_bytes) {
    int blocks;
    ASSERT_OK(gpupp_backend.blocks_per_processor(&counter, threads, shared_bytes, &blocks));
    return blocks;
}

START_TEST(reports_the_limits_of_an_h100) {
    DeviceLimits limits;
    ASSERT_OK(gpupp_backend.device_limits(0, &limits));
    ck_assert_int_eq(limits.processors, 132);
    ck_assert_int_eq(limits.warp_size, 32);
    ck_assert_uint_eq(limits.shared_per_block, 232448);
    ck_assert_int_eq(blocks_per_processor(256, 0), 8);
    ck_assert_int_eq(blocks_per_processor(1, 0), 32);
    ck_assert_int_eq(blocks_per_processor(257, 0), 7);
    ck_assert_int_eq(blocks_per_processor(32, 49152), 4);
}
END_TEST

START_TEST(rejects_shapes_beyond_the_limits) {
    ASSERT_FAILS(launch_block(0, 0), BACKEND_FAILED, "block's x size of 0");
    ASSERT_FAILS(launch_block(1025, 0), BACKEND_FAILED, "block's x size of 1025");
    ASSERT_FAILS(launch((LaunchShape){{1, 1, 1}, {1, 1, 65}, .shared_bytes = 0}), BACKEND_FAILED,
                 "z size of 65");
    ASSERT_FAILS(launch((LaunchShape){{1, 1, 1}, {33, 32, 1}, .shared_bytes = 0}), BACKEND_FAILED,
                 "1056 threads");
    ASSERT_FAILS(launch((LaunchShape){{1, 65536, 1}, {1, 1, 1}, .shared_bytes = 0}), BACKEND_FAILED,
                 "grid's y");
    ck_assert_int_eq(threads_run, 0);
    ASSERT_OK(launch_block(1024, 0));
    ck_assert_int_eq(threads_run, 1024);
}
END_TEST

START_TEST(large_shared_memory_must_be_reserved) {
    ASSERT_OK(launch_block(1, 49152));
    ASSERT_FAILS(launch_block(1, 49153), BACKEND_FAILED, "shared memory");
    ck_assert_int_eq(blocks_per_processor(32, 100000), 0);
    ASSERT_OK(gpupp_backend.reserve_shared(&counter, 100000));
    ASSERT_OK(gpupp_backend.reserve_shared(&counter, 60000));
    ASSERT_OK(launch_block(1, 100000));
    ck_assert_int_eq(blocks_per_processor(32, 100000), 2);
    ASSERT_FAILS(gpupp_backend.reserve_shared(&counter, 232449), BACKEND_FAILED, "232448");
}
END_TEST

START_TEST(registers_limit_the_block) {
    setenv("GPUPP_EMU_REGISTERS", "128", 1);
    KernelLimits limits;
    ASSERT_OK(gpupp_backend.kernel_limits(&counter, &limits));
    ck_assert_int_eq(limits.threads_per_block, 512);
    ck_assert_int_eq(blocks_per_processor(256, 0), 2);
    ASSERT_FAILS(launch_block(513, 0), BACKEND_FAILED, "limit of 512");
}
END_TEST

START_TEST(new_memory_is_aligned_rubbish) {
    enum { COUNT = 5003 };
    static float floats[COUNT];
    double first;
    void *device = allocate(sizeof floats);
    ck_assert_uint_eq((uintptr_t)device % 256, 0);
    ASSERT_OK(gpupp_backend.download(NULL, floats, device, sizeof floats));
    ASSERT_OK(gpupp_backend.download(NULL, &first, device, sizeof first));
    ck_assert(isnan(first));
    int numbers = 0;
    for (int i = 0; i < COUNT; i++)
        numbers += !isnan(floats[i]);
    ck_assert_int_eq(numbers, 0);
}
END_TEST

START_TEST(knows_each_allocation_to_the_byte) {
    enum { COUNT = 200 };
    char *blocks[COUNT];
    for (int i = 0; i < COUNT; i++)
        blocks[i] = allocate(i + 1);
    for (int i = 0; i < COUNT; i += 2)
        gpupp_backend.release(blocks[i]);
    for (int i = 0; i < COUNT; i++) {
        ck_assert_int_eq(gpupp_backend.is_device_memory(blocks[i] + i), i % 2);
        ck_assert(!gpupp_backend.is_device_memory(blocks[i] + i + 1));
    }
}
END_TEST

START_TEST(copies_check_both_ends) {
    char host[9] = "abcdefgh";
    char *device = allocate(8);
    ASSERT_OK(gpupp_backend.upload(NULL, device, host, 8));
    ASSERT_OK(gpupp_backend.copy(NULL, device + 4, device, 2));
    ASSERT_OK(gpupp_backend.fill(NULL, device + 7, '!', 1));
    ASSERT_OK(gpupp_backend.download(NULL, host, device, 8));
    ck_assert_str_eq(host, "abcdabg!");
    ASSERT_FAILS(gpupp_backend.upload(NULL, device + 1, host, 8), BACKEND_FAILED, "overruns");
    ASSERT_FAILS(gpupp_backend.upload(NULL, host, host, 1), BACKEND_FAILED, "for device memory");
    ASSERT_FAILS(gpupp_backend.download(NULL, device, device, 1), BACKEND_FAILED, "for host");
}
END_TEST

START_TEST(each_device_has_its_own_memory) {
    setenv("GPUPP_EMU_DEVICES", "2", 1);
    setenv("GPUPP_EMU_MEMORY", "1000", 1);
    void *first = allocate(600);
    void *second;
    size_t free_bytes;
    ASSERT_FAILS(gpupp_backend.allocate(401, &second), BACKEND_OUT_OF_MEMORY, "out of memory");
    ASSERT_OK(gpupp_backend.use_device(1));
    allocate(1000);
    gpupp_backend.release(first);
    ASSERT_OK(gpupp_backend.use_device(0));
    ASSERT_OK(gpupp_backend.free_memory(&free_bytes));
    ck_assert_uint_eq(free_bytes, 1000);
    ASSERT_FAILS(gpupp_backend.use_device(2), BACKEND_FAILED, "no device 2");
}
END_TEST

START_TEST(there_may_be_no_device) {
    static const char *const values[] = {"0", "many", "-1", "65"};
    setenv("GPUPP_EMU_DEVICES", values[_i], 1);
    int count = -1;
    ASSERT_FAILS(gpupp_backend.count_devices(&count), BACKEND_FAILED, "GPUPP_EMU_DEVICES");
    ck_assert_int_eq(count, 0);
}
END_TEST

START_TEST(only_the_chosen_call_fails) {
    setenv("GPUPP_EMU_FAIL_ALLOCATION", "2", 1);
    setenv("GPUPP_EMU_FAIL_PINNED", "1", 1);
    setenv("GPUPP_EMU_FAIL_COPY", "3", 1);
    setenv("GPUPP_EMU_FAIL_LAUNCH", "4", 1);
    void *device = allocate(1);
    for (int call = 1; call <= 5; call++) {
        void *more;
        ck_assert_int_eq(gpupp_backend.allocate(1, &more) == BACKEND_OUT_OF_MEMORY, call == 1);
        ck_assert_int_eq(gpupp_backend.allocate_pinned(1, &more) != BACKEND_OK, call == 1);
        gpupp_backend.release_pinned(more);
        ck_assert_int_eq(gpupp_backend.upload(NULL, device, "", 1) == BACKEND_FAILED, call == 3);
        ck_assert_int_eq(launch_block(1, 0) == BACKEND_FAILED, call == 4);
    }
    ck_assert_int_eq(threads_run, 4);
}
END_TEST

START_TEST(a_fault_shows_late_and_stays) {
    setenv("GPUPP_EMU_FAIL_KERNEL", "1", 1);
    void *device = allocate(1);
    ASSERT_OK(launch_block(1, 0));
    ASSERT_FAILS(gpupp_backend.wait(NULL), BACKEND_LOST, "fault");
    ASSERT_FAILS(gpupp_backend.upload(NULL, device, "", 1), BACKEND_LOST, "fault");
    ASSERT_FAILS(launch_block(1, 0), BACKEND_LOST, "fault");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("device");
    tcase_add_test(tests, reports_the_limits_of_an_h100);
    tcase_add_test(tests, rejects_shapes_beyond_the_limits);
    tcase_add_test(tests, large_shared_memory_must_be_reserved);
    tcase_add_test(tests, registers_limit_the_block);
    tcase_add_test(tests, new_memory_is_aligned_rubbish);
    tcase_add_test(tests, knows_each_allocation_to_the_byte);
    tcase_add_test(tests, copies_check_both_ends);
    tcase_add_test(tests, each_device_has_its_own_memory);
    tcase_add_loop_test(tests, there_may_be_no_device, 0, 4);
    tcase_add_test(tests, only_the_chosen_call_fails);
    tcase_add_test(tests, a_fault_shows_late_and_stays);
    Suite *suite = suite_create("emulator device");
    suite_add_tcase(suite, tests);
    return suite;
}
