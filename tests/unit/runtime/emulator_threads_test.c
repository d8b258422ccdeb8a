/* How the emulator runs a kernel's threads. A kernel here is a C function without arguments. */
#include "backend/emu/order.h"
#include "backend/emu/sanitizers.h"
#include "base/backend.h"

#include <gpupp/abi/emulator.h>

#include <check.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define BARRIER() gpupp_emu_barrier(__FILE__, __LINE__)
#define RANK (gpupp_emu_now.rank)

enum { MOST = 1024 };
static const unsigned block_sizes[] = {1, 2, 31, 32, 33, 48, 64, 65, 100, 256, 1000, MOST};
enum { BLOCK_SIZE_COUNT = sizeof block_sizes / sizeof *block_sizes };

static unsigned threads, warp_size = 32;
static unsigned long mistakes, passes;
static unsigned slots[MOST];

static void invoke(void *entry, void **arguments) {
    (void)arguments;
    (*(void (**)(void))entry)();
}

static BackendStatus run_shape(void (*body)(void), LaunchShape shape) {
    const gpupp_kernel kernel = {(const void *)&body, invoke};
    ck_assert_int_eq(gpupp_backend.launch(NULL, &kernel, &shape, NULL), BACKEND_OK);
    return gpupp_backend.wait(NULL);
}

static BackendStatus run(void (*body)(void), unsigned blocks, unsigned block_size) {
    threads = block_size;
    return run_shape(body, (LaunchShape){{blocks, 1, 1}, {block_size, 1, 1}, .shared_bytes = 16});
}

static void expect(bool holds) { ++*(holds ? &passes : &mistakes); }

static void assert_passes(BackendStatus status, unsigned long count) {
    ck_assert_msg(status == BACKEND_OK, "%s", gpupp_backend.last_error());
    ck_assert_uint_eq(mistakes, 0);
    ck_assert_uint_eq(passes, count);
}

START_TEST(an_order_is_a_permutation) {
    for (uint64_t count = 1; count <= 300; count++) {
        Order order = order_new(count, count * 7);
        bool seen[300] = {false};
        for (uint64_t i = 0; i < count; i++) {
            uint64_t value = order_next(&order);
            expect(value < count && !seen[value]);
            seen[value % count] = true;
        }
    }
    assert_passes(BACKEND_OK, 300 * 301 / 2);
}
END_TEST

static bool visited[4][3][2][7][6][5];

static void visit(void) {
    const unsigned *block = gpupp_emu_now.block;
    const unsigned *thread = gpupp_emu_now.thread;
    bool *mine = &visited[block[2]][block[1]][block[0]][thread[2]][thread[1]][thread[0]];
    expect(!*mine && RANK == (thread[2] * 6 + thread[1]) * 5 + thread[0]);
    *mine = true;
}

START_TEST(every_thread_runs_once) {
    assert_passes(run_shape(visit, (LaunchShape){{2, 3, 4}, {5, 6, 7}, .shared_bytes = 0}),
                  sizeof visited);
}
END_TEST

static void log_block(void) { slots[passes++] = gpupp_emu_now.block[0]; }

START_TEST(blocks_run_in_a_new_order_each_time) {
    ck_assert_int_eq(run(log_block, 100, 1), BACKEND_OK);
    ck_assert_int_eq(run(log_block, 100, 1), BACKEND_OK);
    int in_step = 0;
    for (int i = 1; i < 100; i++)
        in_step += slots[i] == slots[i - 1] + 1;
    ck_assert_int_lt(in_step, 20);
    ck_assert_mem_ne(slots, slots + 100, 100 * sizeof *slots);
}
END_TEST

static void pass_round_the_block(void) {
    for (unsigned round = 0; round < 3; round++) {
        unsigned base = gpupp_emu_now.block[0] * 10 + round;
        slots[RANK] = base + RANK;
        BARRIER();
        unsigned other = threads - 1 - gpupp_emu_now.thread[0];
        expect(slots[other] == base + other);
        BARRIER();
    }
}

START_TEST(a_barrier_holds_all_threads) {
    assert_passes(run(pass_round_the_block, 3, block_sizes[_i]), 9UL * block_sizes[_i]);
}
END_TEST

static void end_from_depth(unsigned depth) {
    if (depth == 0)
        gpupp_emu_end_thread();
    if (depth < MOST)
        end_from_depth(depth - 1);
    expect(false);
}

static void two_in_three_end(void) {
    if (RANK % 3 == 1)
        return;
    slots[RANK] = gpupp_emu_now.block[0];
    BARRIER();
    if (RANK % 3 == 2)
        end_from_depth(5);
    BARRIER();
    expect(slots[(threads - 1) / 3 * 3] == gpupp_emu_now.block[0]);
}

START_TEST(ended_threads_count_as_arrived) {
    assert_passes(run(two_in_three_end, 4, block_sizes[_i]), 4UL * ((block_sizes[_i] + 2) / 3));
}
END_TEST

static void sum_each_warp(void) {
    unsigned lane = RANK % warp_size;
    unsigned first = RANK - lane;
    unsigned lanes = threads - first < warp_size ? threads - first : warp_size;
    unsigned long long sum = RANK;
    for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
        unsigned long long other =
            gpupp_emu_shuffle(warp_size, ~0ULL >> (64 - lanes), sum, lane + distance);
        sum += lane + distance < lanes ? other : 0;
    }
    if (lane == 0)
        expect(sum == first * lanes + lanes * (lanes - 1) / 2);
}

START_TEST(shuffles_work_in_whole_and_partial_warps) {
    for (warp_size = 32; warp_size <= 64; warp_size *= 2) {
        passes = 0;
        assert_passes(run(sum_each_warp, 2, block_sizes[_i]),
                      2UL * ((block_sizes[_i] + warp_size - 1) / warp_size));
    }
}
END_TEST

static void shuffle_in_parts(void) {
    if (RANK % 32 == 31)
        return;
    if (RANK % 32 < 8)
        expect(gpupp_emu_shuffle(32, 0xFF, RANK, 7) == (RANK | 7));
    expect(gpupp_emu_shuffle(32, ~0U, RANK, 30) == RANK / 32 * 32 + 30);
    expect(gpupp_emu_shuffle(32, ~0U, RANK, 31) > MOST);
}

START_TEST(a_shuffle_waits_only_for_living_lanes_of_its_mask) {
    assert_passes(run(shuffle_in_parts, 1, 64), 2UL * (8 + 2 * 31));
}
END_TEST

static void read_shared_then_clear(void) {
    static gpupp_emu_shared shared;
    gpupp_emu_claim_shared(&shared, 3);
    expect(((char *)shared.memory)[2] != 0 && gpupp_emu_now.dynamic_shared[15] != 0);
    memset(shared.memory, 0, 3);
    memset(gpupp_emu_now.dynamic_shared, 0, 16);
}

START_TEST(shared_memory_starts_as_rubbish_in_every_block) {
    assert_passes(run(read_shared_then_clear, 3, 1), 3);
}
END_TEST

static unsigned recurse(unsigned depth) {
    volatile unsigned frame[256] = {1};
    return depth == 0 ? 0 : recurse(depth - 1) + frame[0];
}

static void use_a_deep_stack(void) {
    BARRIER();
    expect(recurse(512) == 512);
}

START_TEST(the_stack_holds_all_that_a_gpu_allows) { assert_passes(run(use_a_deep_stack, 1, 4), 4); }
END_TEST

static void wait_at_two_barriers(void) {
    if (RANK < 40)
        BARRIER();
    else
        BARRIER();
}

static void wait_at_barrier_and_shuffle(void) {
    if (RANK == 3)
        BARRIER();
    else
        gpupp_emu_shuffle(32, ~0U, 0, 0);
}

static void shuffle_with_two_masks(void) { gpupp_emu_shuffle(32, RANK == 0 ? 3 : ~0U, 0, 0); }
static void shuffle_outside_mask(void) { gpupp_emu_shuffle(32, 1, 0, 0); }
static void overflow_the_stack(void) { slots[0] = recurse(1000000); }
static void trap(void) { __builtin_trap(); }

static void write_to_a_constant(void) {
    if (RANK == 5)
        *(volatile unsigned *)block_sizes = 0;
    BARRIER();
}

static const struct {
    void (*body)(void);
    const char *text;
} faults[] = {
    {wait_at_two_barriers, "while others wait at the one at"},
    {wait_at_barrier_and_shuffle, "31 for them in a shuffle"},
    {shuffle_with_two_masks, "different masks"},
    {shuffle_outside_mask, "not in the mask"},
    /* These raise signals, which are left to a sanitizer if there is one. */
    {overflow_the_stack, "overflowed the emulator's fixed stack"},
    {trap, "trap"},
    {write_to_a_constant, "thread (5,0,0) of block (0,0,0) made an illegal memory access"},
};

START_TEST(a_fault_loses_the_device_and_says_why) {
    struct sigaction before;
    struct sigaction after;
    sigaction(SIGSEGV, NULL, &before);
    ck_assert_int_eq(run(faults[_i].body, 1, 64), BACKEND_LOST);
    ck_assert_msg(strstr(gpupp_backend.last_error(), faults[_i].text), "%s",
                  gpupp_backend.last_error());
    sigaction(SIGSEGV, NULL, &after);
    ck_assert(before.sa_handler == after.sa_handler);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("threads");
    tcase_add_test(tests, an_order_is_a_permutation);
    tcase_add_test(tests, every_thread_runs_once);
    tcase_add_test(tests, blocks_run_in_a_new_order_each_time);
    tcase_add_loop_test(tests, a_barrier_holds_all_threads, 0, BLOCK_SIZE_COUNT);
    tcase_add_loop_test(tests, ended_threads_count_as_arrived, 0, BLOCK_SIZE_COUNT);
    tcase_add_loop_test(tests, shuffles_work_in_whole_and_partial_warps, 0, BLOCK_SIZE_COUNT);
    tcase_add_test(tests, a_shuffle_waits_only_for_living_lanes_of_its_mask);
    tcase_add_test(tests, shared_memory_starts_as_rubbish_in_every_block);
    tcase_add_test(tests, the_stack_holds_all_that_a_gpu_allows);
    bool is_sanitized = HAS_ADDRESS_SANITIZER || HAS_THREAD_SANITIZER;
    tcase_add_loop_test(tests, a_fault_loses_the_device_and_says_why, 0,
                        is_sanitized ? 4 : (int)(sizeof faults / sizeof *faults));
    Suite *suite = suite_create("emulator threads");
    suite_add_tcase(suite, tests);
    return suite;
}
