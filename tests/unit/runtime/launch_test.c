/* The launch sequence, with kernels written in C that note what they were given. */
#include <gpupp.h>
#include <gpupp/abi/emulator.h>
#include <gpupp/abi/launch.h>

#include <check.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONG_LOOP = 1 << 21, NOT_RUN = -1 };

static int variant_run = NOT_RUN;
static const int variants[] = {GPUPP_GENERAL, GPUPP_DISJOINT, GPUPP_PACKED};

static void note_variant(void *entry, void **arguments) {
    (void)arguments;
    variant_run = *(const int *)entry;
}

/* Counts the threads the way a reduction does: through partials, a ticket and the signal. */
static void count_threads(void *entry, void **arguments) {
    (void)entry;
    const gpupp_work *work = arguments[0];
    long *partials = work->partials;
    unsigned blocks = gpupp_emu_now.grid_size[0];
    if (gpupp_emu_now.rank != 0)
        return;
    partials[gpupp_emu_now.block[0]] = gpupp_emu_now.block_size[0];
    if (++*work->ticket < blocks)
        return;
    long total = 0;
    for (unsigned block = 0; block < blocks; block++)
        total += partials[block];
    *work->ticket = 0;
    for (int word = 0; word < 2; word++)
        __atomic_store_n((uint64_t *)work->results + word,
                         GPUPP_ARRIVED | (uint32_t)(total >> 32 * word), __ATOMIC_RELEASE);
}

static void report_failure(void *entry, void **arguments) {
    (void)entry;
    const gpupp_work *work = arguments[0];
    if ((*work->stop.claimed)++ == 0)
        *work->stop.report = (gpupp_stop_report){
            .kind = GPUPP_FAILED, .values = {7, -8}, .text = "50%s.c:3: %ld is not %ld, nor %ld"};
}

#define SITE(...)                                                                                  \
    {.abi_version = GPUPP_ABI_VERSION,                                                             \
     .place = "a.c:1",                                                                             \
     .name = "kernel",                                                                             \
     .mapping.dimensions = 1,                                                                      \
     __VA_ARGS__}

static gpupp_site three_variants = SITE(.unroll = 4, .pack = 16,
                                        .kernels = {{&variants[0], note_variant},
                                                    {&variants[1], note_variant},
                                                    {&variants[2], note_variant}});
static gpupp_site reduction =
    SITE(.partial_bytes = sizeof(long), .result_bytes = GPUPP_REDUCED_BYTES,
         .kernels = {{variants, count_threads}});
static gpupp_site failing = SITE(.traits = GPUPP_MAY_STOP, .kernels = {{variants, report_failure}});

static int run(gpupp_site *site, gpupp_clauses clauses, gpupp_request request) {
    gpupp_launch launch = {.clauses = clauses};
    gpupp_work work = {.extent = {request.iterations, 1, 1}};
    void *arguments[] = {&work};
    request.work = &work;
    request.arguments = arguments;
    int runs_on_host = !gpupp_offloads(site, &launch) || gpupp_run(site, &launch, &request);
    gpupp_host_loop_done(&launch);
    return runs_on_host;
}

static gpupp_clauses shaped(long blocks, long threads) {
    return (gpupp_clauses){
        .block_axes = 1, .grid_axes = 1, .block_size = {threads}, .grid_size = {blocks}};
}

static int variant_for(char *written, char *read, gpupp_clauses clauses, size_t section_bytes) {
    static const gpupp_element byte = {.size = 1};
    gpupp_array arrays[] = {
        {.name = "w",
         .slot = &written,
         .element = &byte,
         .access = GPUPP_WRITES,
         .written = {0, 32}},
        {.name = "r", .slot = &read, .element = &byte, .access = GPUPP_READS, .read = {0, 32}}};
    run(&three_variants, clauses,
        (gpupp_request){.iterations = LONG_LOOP,
                        .may_pack = 1,
                        .section_bytes = section_bytes,
                        .arrays = arrays,
                        .array_count = 2});
    return variant_run;
}

START_TEST(the_data_decides_the_variant) {
    static _Alignas(16) char bytes[128];
    gpupp_clauses clauses = shaped(1, 256);
    ck_assert_int_eq(variant_for(bytes, bytes + 64, clauses, 0), GPUPP_PACKED);
    ck_assert_int_eq(variant_for(bytes, bytes + 65, clauses, 0), GPUPP_DISJOINT);
    ck_assert_int_eq(variant_for(bytes, bytes + 16, clauses, 0), GPUPP_GENERAL);
    ck_assert_int_eq(variant_for(bytes, bytes + 65, clauses, 100000), GPUPP_DISJOINT);
    ck_assert_int_eq(variant_for(bytes, bytes + 64, clauses, 1000000), GPUPP_GENERAL);
    clauses.schedule = GPUPP_SCHEDULE_CYCLIC;
    ck_assert_int_eq(variant_for(bytes, bytes + 64, clauses, 0), GPUPP_DISJOINT);
}
END_TEST

START_TEST(nothing_runs_without_iterations_or_under_a_false_if) {
    ck_assert(!run(&three_variants, shaped(1, 1), (gpupp_request){.iterations = 0}));
    ck_assert(run(&three_variants, (gpupp_clauses){.stays_on_host = 1, .block_axes = 1},
                  (gpupp_request){.iterations = 5}));
    ck_assert_int_eq(variant_run, NOT_RUN);
}
END_TEST

static long threads_of(long blocks, long threads) {
    long total = 0;
    const gpupp_result result = {
        .name = "total", .target = &total, .size = sizeof total, .is_reduction = 1};
    run(&reduction, shaped(blocks, threads),
        (gpupp_request){.iterations = 1, .results = &result, .result_count = 1});
    return total;
}

START_TEST(a_result_comes_back_from_a_grid_of_any_size) {
    errno = EDOM;
    long small = threads_of(3, 5);
    int errno_after = errno;
    ck_assert_int_eq(errno_after, EDOM);
    ck_assert_int_eq(small, 15);
    ck_assert_int_eq(threads_of(20000, 1), 20000);
}
END_TEST

static void *count_wrong_answers(void *wrong) {
    for (long round = 0; round < 50; round++)
        *(long *)wrong += threads_of(1 + round % 3, 1 + round) != (1 + round % 3) * (1 + round);
    return NULL;
}

static long wrong_answers_of_threads(void) {
    enum { THREADS = 4 };
    pthread_t threads[THREADS];
    long wrong[THREADS] = {0};
    long total = 0;
    for (int t = 0; t < THREADS; t++)
        pthread_create(&threads[t], NULL, count_wrong_answers, &wrong[t]);
    for (int t = 0; t < THREADS; t++) {
        pthread_join(threads[t], NULL);
        total += wrong[t];
    }
    return total;
}

START_TEST(each_host_thread_gets_its_own_answers) {
    for (int generation = 0; generation < 5; generation++)
        ck_assert_int_eq(wrong_answers_of_threads(), 0);
}
END_TEST

START_TEST(launches_leak_nothing) {
    long total = 0;
    size_t before = 0;
    for (int i = 0; i < 100000; i++) {
        total += threads_of(1, 1 + i % 2);
        if (i == 100) /* by then malloc's own caches are full */
            before = mallinfo2().uordblks;
    }
    size_t after = mallinfo2().uordblks;
    ck_assert_uint_le(after, before + 4096);
    ck_assert_int_eq(total, 150000);
}
END_TEST

static jmp_buf recovery;
static char last_error[1024];

static void keep_error(const char *message, void *context) {
    (void)context;
    snprintf(last_error, sizeof last_error, "%s", message);
    longjmp(recovery, 1); // NOLINT(cert-err52-cpp)
}

static const char *error_of(gpupp_site *site) {
    gpupp_set_error_handler(keep_error, NULL);
    last_error[0] = '\0';
    if (!setjmp(recovery)) // NOLINT(cert-err52-cpp)
        run(site, shaped(2, 2), (gpupp_request){.iterations = 4});
    return last_error;
}

START_TEST(a_kernels_report_becomes_an_error_each_time) {
    ck_assert_str_eq(error_of(&failing), "50%s.c:3: 7 is not -8, nor %ld");
    ck_assert_str_eq(error_of(&failing), "50%s.c:3: 7 is not -8, nor %ld");
    ck_assert_int_eq(threads_of(2, 2), 4);
}
END_TEST

START_TEST(code_from_another_release_is_refused) {
    failing.abi_version++;
    ck_assert_ptr_nonnull(strstr(error_of(&failing), "rebuild the whole program with one release"));
}
END_TEST

START_TEST(a_fault_names_the_loops_in_flight) {
    setenv("GPUPP_EMU_FAIL_KERNEL", "3", 1);
    gpupp_site ended = three_variants;
    ended.place = "ended.c:1";
    three_variants.place = "queued.c:2";
    ck_assert_str_eq(error_of(&ended), "");
    gpupp_wait();
    ck_assert_str_eq(error_of(&three_variants), "");
    ck_assert_ptr_nonnull(
        strstr(error_of(&reduction), "one of the loops in flight (a.c:1, queued.c:2) faulted"));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("launch");
    TCase *tests = tcase_create("launch");
    tcase_set_timeout(tests, 120);
    tcase_add_test(tests, the_data_decides_the_variant);
    tcase_add_test(tests, nothing_runs_without_iterations_or_under_a_false_if);
    tcase_add_test(tests, a_result_comes_back_from_a_grid_of_any_size);
    tcase_add_test(tests, each_host_thread_gets_its_own_answers);
    tcase_add_test(tests, launches_leak_nothing);
    tcase_add_test(tests, a_kernels_report_becomes_an_error_each_time);
    tcase_add_test(tests, code_from_another_release_is_refused);
    tcase_add_test(tests, a_fault_names_the_loops_in_flight);
    suite_add_tcase(suite, tests);
    return suite;
}
