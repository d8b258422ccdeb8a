/* Launches, regions and large copies from several threads at once. The script memory_threads.sh
 * also runs this under ThreadSanitizer. */
#include "memory_support.h"

#include <gpupp.h>

#include <pthread.h>
#include <stdlib.h>

const int *const links_the_tracker = &gpupp_allocation_tracker;

enum { THREADS = 4, ROUNDS = 200, N = 500, LARGE = 1 << 19 };

static int *shared_table, *shared_results, **shared_rows;

typedef struct {
    int *table, **rows;
    long sum;
} Lookup;

static void look_up(void *context) {
    Lookup *loop = context;
    loop->sum = loop->table[N - 1] + loop->rows[1][2];
}

static bool reads_shared_data(void) {
    static const gpupp_link to_row = {"rows[]", 0, 1, GPUPP_READS, &int_element, 0};
    static const gpupp_element row = {.size = sizeof(int *), .links = &to_row, .link_count = 1};
    Lookup loop = {shared_table, shared_rows, 0};
    gpupp_array arrays[] = {
        ints("table", &loop.table, READS | GPUPP_READS_ANYWHERE, 0, 0),
        {.name = "rows", .slot = &loop.rows, .element = &row, .access = READS, .read = {0, 16}},
    };
    run_on_device(arrays, 2, MAY_STAY, look_up, &loop);
    return loop.sum == N + 1;
}

/* Returns its argument if all is well. */
static void *work(void *results) {
    int *own = calloc(LARGE, sizeof *own);
    bool is_right = true;
    for (int round = 0; round < ROUNDS; round++) {
        if (round % 2)
            gpupp_data_begin(shared_table, N * sizeof(int), GPUPP_IN);
        is_right &= reads_shared_data();
        increment_on_device(own, 0, round % 40 ? N : LARGE, round % 3);
        increment_on_device(results, 0, N, MAY_STAY);
        if (round % 2)
            gpupp_data_end(shared_table);
        gpupp_will_read(HERE, own, sizeof *own);
        is_right &= own[0] == round + 1;
    }
    gpupp_flush(HERE);
    is_right &= own[LARGE - 1] == ROUNDS / 40;
    free(own);
    return is_right ? results : NULL;
}

START_TEST(threads_share_sections_and_keep_their_own_data) {
    shared_table = new_ints(N);
    shared_results = new_ints(THREADS * N);
    shared_rows = (int *[]){new_ints(3), new_ints(3)};
    gpupp_data_begin(shared_results, THREADS * N * sizeof(int), GPUPP_INOUT);
    gpupp_data_begin(shared_rows, 2 * sizeof *shared_rows, GPUPP_IN);
    pthread_t threads[THREADS];
    for (int t = 0; t < THREADS; t++)
        ck_assert_int_eq(pthread_create(&threads[t], NULL, work, shared_results + t * N), 0);
    for (int t = 0; t < THREADS; t++) {
        void *result;
        pthread_join(threads[t], &result);
        ck_assert_ptr_nonnull(result);
    }
    gpupp_data_end(shared_rows);
    gpupp_data_end(shared_results);
    for (int i = 0; i < THREADS * N; i += 99)
        ck_assert_int_eq(shared_results[i], i + ROUNDS);
    shared_rows = NULL;
}
END_TEST

SUITE_OF("memory threads", threads_share_sections_and_keep_their_own_data)
