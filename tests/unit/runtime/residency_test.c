/* What stays on the device between launches, and what the guards move. It does without the tracker.
 */
#include "memory_support.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { N = 100000, BYTES = N * sizeof(int) };

static bool stays(int *a) {
    increment_on_device(a, 0, 100, MAY_STAY);
    bool has_stayed = a[0] == 0;
    gpupp_flush(HERE);
    ck_assert_int_eq(a[0], 1);
    return has_stayed;
}

static int *mapped(int sharing) {
    return mmap(NULL, BYTES, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
}

START_TEST(only_heap_static_and_private_memory_stays) {
    static int global[100];
    static _Thread_local int per_thread[100];
    int local[100] = {0};
    ck_assert(stays(global) && stays(new_ints(100)) && stays(mapped(MAP_PRIVATE)));
    ck_assert(!stays(local) && !stays(per_thread) && !stays(mapped(MAP_SHARED)));
}
END_TEST

static bool stayed_in_coroutine = true;

static void coroutine(void) {
    int local[100] = {0};
    stayed_in_coroutine = stays(local);
}

START_TEST(a_coroutines_locals_do_not_stay) {
    static char stack[1 << 18];
    ucontext_t main_context, context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    context.uc_link = &main_context;
    makecontext(&context, coroutine, 0);
    swapcontext(&main_context, &context);
    ck_assert(!stayed_in_coroutine);
}
END_TEST

START_TEST(guards_move_only_what_they_name) {
    watch_traffic();
    int *a = new_ints(N);
    increment_on_device(a, 0, N, MAY_STAY);
    increment_on_device(a, 0, N, MAY_STAY);
    ASSERT_TRAFFIC(BYTES, 0);
    errno = EDOM;
    gpupp_will_read(HERE, a + 5, 4);
    gpupp_will_read(HERE, a + 5, 4);
    gpupp_will_write(HERE, a + 50000, 8);
    gpupp_will_overwrite(HERE, a + 90000, 4);
    gpupp_will_write(HERE, a, -4);
    ck_assert(a[5] == 7 && errno == EDOM);
    a[50000] = a[90000] = 0;
    ASSERT_TRAFFIC(0, 12);
    increment_on_device(a, 0, N, MAY_STAY);
    gpupp_will_read_anything(HERE);
    increment_on_device(a, 0, N, MAY_STAY);
    ASSERT_TRAFFIC(12, BYTES);
    GPUPP_WILL_READ_OBJECT(HERE, 0, a); /* not known, so everything */
    ck_assert(a[5] == 9 && a[50000] == 2 && a[50001] == 50005);
}
END_TEST

START_TEST(a_walk_by_elements_takes_few_copies) {
    watch_traffic();
    int *a = new_ints(N);
    increment_on_device(a, 0, N, MAY_STAY);
    long sum = 0;
    for (int i = 0; i < N; i++) {
        gpupp_will_write(HERE, a + i, sizeof *a);
        sum += a[i] - i;
    }
    ck_assert_int_eq(sum, N);
    ck_assert_uint_lt(traffic().lines, 60);
}
END_TEST

START_TEST(growing_ranges_merge_on_the_device) {
    watch_traffic();
    int *a = new_ints(N);
    increment_on_device(a, 1, 1000, MAY_STAY);
    increment_on_device(a, 0, 1002, MAY_STAY);
    increment_on_device(a, 5000, 1000, MAY_STAY);
    increment_on_device(a, 0, N, MAY_STAY);
    ASSERT_TRAFFIC(BYTES, 0);
    ck_assert_uint_le(device_bytes_in_use(), BYTES + (100 << 10));
    gpupp_flush(HERE);
    ck_assert(a[0] == 2 && a[1] == 4 && a[5000] == 5002 && a[N - 1] == N);
}
END_TEST

START_TEST(a_range_that_creeps_seldom_moves) {
    enum { ROW = 200 };
    setenv("GPUPP_EMU_FAIL_ALLOCATION", "25", 1); /* which would send the data back */
    watch_traffic();
    int *a = new_ints(N);
    for (int length = ROW; length <= N; length += ROW)
        increment_on_device(a, 0, length, MAY_STAY);
    ASSERT_TRAFFIC(BYTES, 0);
    gpupp_flush(HERE);
    ck_assert(a[0] == N / ROW && a[N - 1] == N);
}
END_TEST

START_TEST(free_drops_and_realloc_fetches) {
    watch_traffic();
    int *a = new_ints(N), *b = new_ints(N);
    increment_on_device(a, 10, N - 10, MAY_STAY);
    increment_on_device(b, 0, N, MAY_STAY);
    traffic();
    gpupp_will_free(HERE, a);
    free(a);
    ASSERT_TRAFFIC(0, 0);
    gpupp_will_realloc(HERE, b);
    ASSERT_TRAFFIC(0, BYTES);
    ck_assert(b[0] == 1 && !gpupp_watched.holds_data);
}
END_TEST

START_TEST(memset_and_memmove_run_on_the_device) {
    watch_traffic();
    int *a = new_ints(N), *b = new_ints(N);
    increment_on_device(a, 1, N - 2, MAY_STAY);
    increment_on_device(b, 0, N, MAY_STAY);
    traffic();
    gpupp_memmove(HERE, b, a, BYTES);
    gpupp_memset(HERE, a, 0, BYTES);
    increment_on_device(a, 1, N - 2, MAY_STAY);
    ASSERT_TRAFFIC(0, 0);
    gpupp_flush(HERE);
    ck_assert(a[1] == 1 && a[N - 1] == 0 && b[0] == 0 && b[1] == 2 && b[N - 1] == N - 1);
}
END_TEST

static void launching_function(int *a) {
    gpupp_frame frame __attribute__((cleanup(gpupp_frame_leave))) = gpupp_frame_enter(HERE);
    (void)frame;
    increment_on_device(a, 0, 1, MAY_STAY);
}

START_TEST(a_function_flushes_unless_its_caller_is_guarded) {
    int *a = new_ints(1);
    gpupp_guarded_call();
    launching_function(a);
    ck_assert_int_eq(a[0], 0);
    launching_function(a);
    ck_assert_int_eq(a[0], 2);
}
END_TEST

SUITE_OF("residency", only_heap_static_and_private_memory_stays, a_coroutines_locals_do_not_stay,
         guards_move_only_what_they_name, a_walk_by_elements_takes_few_copies,
         growing_ranges_merge_on_the_device, a_range_that_creeps_seldom_moves,
         free_drops_and_realloc_fetches, memset_and_memmove_run_on_the_device,
         a_function_flushes_unless_its_caller_is_guarded)
