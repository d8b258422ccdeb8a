/* What one launch copies, by the rules for each kind of pointer and range. */
#include "base/device.h"
#include "memory/coherence/listed.h"
#include "memory/mapping/host_loop.h"
#include "memory_support.h"

#include <gpupp.h>

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

const int *const links_the_tracker = &gpupp_allocation_tracker;

enum { N = 1000, BYTES = N * sizeof(int), OVERREACHES = GPUPP_MAY_OVERREACH };

/* The kernels' parameters. */
static int *p, *q;
static long first, count, sum;

static void do_nothing(void *unused) { (void)unused; }

static void sum_p(void *unused) {
    (void)unused;
    sum = 0;
    for (long i = first; i < first + count; i++)
        sum += p[i];
}

static void negate_p_into_q(void *unused) {
    (void)unused;
    for (long i = first; i < first + count; i++)
        q[i] = -p[i];
}

static DataFacts run(gpupp_array a, void (*body)(void *)) {
    return run_on_device(&a, 1, COMES_BACK, body, NULL);
}

static DataFacts run_two(gpupp_array a, gpupp_array b, void (*body)(void *)) {
    return run_on_device((gpupp_array[]){a, b}, 2, COMES_BACK, body, NULL);
}

static gpupp_array with_clause(gpupp_array array, int kind, long start, long length) {
    array.motion = kind;
    array.listed = int_bytes(start, length);
    return array;
}

START_TEST(only_reads_go_up_and_only_writes_come_back) {
    watch_traffic();
    p = new_ints(N), q = new_ints(N), first = 10, count = 100;
    DataFacts facts =
        run_two(ints("p", &p, READS, 10, 100), ints("q", &q, FILLS, 10, 100), negate_p_into_q);
    ck_assert(facts.are_disjoint && facts.are_aligned && facts.must_wait);
    ck_assert(q[9] == 9 && q[10] == -10 && q[109] == -109 && q[110] == 110);
    ASSERT_TRAFFIC(400, 400);
    run_two(ints("p", &p, READS, 10, 100), ints("q", &q, GPUPP_WRITES, 0, 200), negate_p_into_q);
    ck_assert_int_eq(q[199], 199);
    ASSERT_TRAFFIC(1200, 800);
}
END_TEST

static bool is_in_place(gpupp_array a, gpupp_array b, bool may_stay) {
    gpupp_array arrays[] = {a, b};
    LaunchData *data = gpupp_data_use_in_place(HERE, arrays, 2, may_stay, &(DataFacts){0});
    if (data)
        gpupp_data_cancel(data);
    return data != NULL;
}

static void try_in_place(bool is_listed) {
    p = new_ints(N), q = new_ints(N), first = 0, count = N;
    if (is_listed) {
        gpupp_data_begin(p, BYTES, GPUPP_IN);
        gpupp_data_begin(q, BYTES, GPUPP_INOUT);
    } else if (gpupp_device_start(HERE)->limits.checks_bounds) {
        return;
    }
    const gpupp_array from = ints("p", &p, READS, 0, N), to = ints("q", &q, FILLS, 0, N);
    ck_assert(!is_in_place(from, to, true));
    run_on_device((gpupp_array[]){from, to}, 2, true, negate_p_into_q, NULL);
    ck_assert(is_in_place(from, to, true) && is_in_place(from, from, false));
    ck_assert(is_in_place(from, to, false) == is_listed);
    ck_assert(!is_in_place(ints("q", &q, READS, N - 1, 1), to, true));
    ck_assert(!is_in_place(to, ints("q", &q, READS, 0, 1), true));
    ck_assert(!is_in_place(ints("p", &p, READS, 0, N + 1), to, true));
    ck_assert(!is_in_place(ints("p", &p, READS | OVERREACHES, 0, N), to, true));
    ck_assert(!is_in_place(from, ints("q", &q, FILLS | GPUPP_MAY_COLLIDE, 0, N), true));
    gpupp_will_write(HERE, p + N / 2, sizeof *p);
    ck_assert(!is_in_place(from, to, true));
    ck_assert(is_in_place(ints("p", &p, READS, 0, N / 2), to, true));
    gpupp_will_read(HERE, q + 5, sizeof *q);
    ck_assert_int_eq(q[5], -5);
    ck_assert(!is_in_place(ints("p", &p, READS, 0, N / 2), to, true));
}

START_TEST(ready_sections_that_are_apart_are_used_in_place) { try_in_place(true); }
END_TEST

START_TEST(so_is_automatic_data_if_it_may_stay) { try_in_place(false); }
END_TEST

static void note_pointers(void *seen) { memcpy(seen, (int *[]){p, q}, 2 * sizeof p); }

START_TEST(device_pointers_keep_alignment_distance_and_null) {
    int *a = new_ints(N), *seen[2];
    p = a + 3, q = NULL;
    gpupp_array arrays[] = {ints("p", &p, READS, 5, 10), ints("q", &q, READS | OVERREACHES, 0, 10)};
    ck_assert(!run_on_device(arrays, 2, COMES_BACK, note_pointers, seen).are_aligned);
    size_t unit = gpupp_device_start(HERE)->limits.checks_bounds ? 16 : 256;
    ck_assert(seen[0] != p && (uintptr_t)seen[0] % unit == (uintptr_t)p % 16 && !seen[1]);

    q = a + 900;
    arrays[1].moves_with = 1;
    for (int pass = 0; pass < 2; pass++) {
        run_on_device(arrays, 2, COMES_BACK, note_pointers, seen);
        ck_assert(seen[0] != p && (uintptr_t)seen[1] - (uintptr_t)seen[0] == 897 * sizeof(int));
        arrays[1].access = 0;
    }
}
END_TEST

START_TEST(clauses_bound_and_direct_the_copies) {
    watch_traffic();
    int a[N] = {1, 2, 3};
    p = q = a, first = 0, count = N;
    gpupp_array from =
        with_clause(ints("p", &p, READS | GPUPP_READS_ANYWHERE, 0, 0), GPUPP_IN, 0, N);
    gpupp_array to = ints("q", &q, GPUPP_WRITES, 0, N);
    ck_assert(!run_two(with_clause(to, GPUPP_OUT, 0, N), from, negate_p_into_q).are_disjoint);
    ck_assert_int_eq(a[2], -3);
    ASSERT_TRAFFIC(BYTES, BYTES);
    q = new_ints(N);
    run_two(with_clause(to, GPUPP_CREATE, 0, N), from, negate_p_into_q);
    ASSERT_TRAFFIC(BYTES, 0);
    ASSERT_FAILS_WITH(run(with_clause(to, GPUPP_OUT, 0, N - 1), do_nothing), "list q[0:1000]");
}
END_TEST

START_TEST(unbounded_subscripts_take_the_allocation) {
    static int table[N] = {7};
    gpupp_declare_array(table, sizeof table);
    int *heap = new_ints(N), *large = new_ints(1 << 20), local[4] = {0};
    gpupp_array array = ints("p", &p, READS | GPUPP_READS_ANYWHERE, 0, 0);
    const struct {
        int *pointer;
        long first, sum;
    } cases[] = {{heap, 0, 499500},
                 {heap + 500, -500, 499500},
                 {heap + N, -N, 499500},
                 {large - 1, 1, 499500},
                 {table + 9, -9, 7}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        p = cases[i].pointer, first = cases[i].first, count = N;
        run(array, sum_p);
        ck_assert_int_eq(sum, cases[i].sum);
    }
    p = local;
    ASSERT_FAILS_WITH(run(array, sum_p), "add in(p[0:length])");
    ck_assert_ptr_eq(p, local);
}
END_TEST

START_TEST(overreach_stops_at_the_allocation) {
    watch_traffic();
    p = new_ints(N), first = 0, count = N;
    run(ints("p", &p, READS | OVERREACHES, -5, 1L << 40), sum_p);
    ck_assert_int_eq(sum, 499500);
    ASSERT_TRAFFIC(BYTES, 0);
}
END_TEST

/* These ranges cover the frames of the runtime itself, which change meanwhile. */
START_TEST(overreach_on_the_stack_stores_only_what_changed) {
    int a[N];
    for (int i = 0; i < N; i++)
        a[i] = i;
    p = q = a, first = 0, count = N;
    for (long reach = 5000; reach < 1L << 50; reach *= 1000) {
        int before = a[N - 1];
        run_two(ints("p", &p, READS, 0, N),
                ints("q", &q, GPUPP_WRITES | OVERREACHES, -reach, 2 * reach), negate_p_into_q);
        ck_assert_int_eq(a[N - 1], -before);
    }
    p = q = NULL;
}
END_TEST

START_TEST(overreach_from_a_wild_pointer_does_not_fault) {
    int *wild[] = {(int *)8, (int *)-8, (int *)0x123456789000};
    for (size_t i = 0; i < 3; i++) {
        p = wild[i];
        run(ints("p", &p, UPDATES | OVERREACHES, -N, 100 * N), do_nothing);
        run(ints("p", &p, UPDATES | OVERREACHES | GPUPP_WRITES_ANYWHERE, 0, 0), do_nothing);
        int value = 1;
        gpupp_load(&value, p, sizeof value, true);
        ck_assert_int_eq(value, 0);
    }
}
END_TEST

static void double_both_ends(void *last) {
    p[0] *= 2;
    p[*(long *)last] *= 2;
}

static void check_hole_is_left_out(int *pages) {
    long per_page = getpagesize() / (long)sizeof(int), last = 3 * per_page - 1;
    pages[0] = pages[last] = 1;
    p = pages;
    gpupp_array array = ints("p", &p, UPDATES | GPUPP_READS_ANYWHERE | GPUPP_WRITES_ANYWHERE, 0, 0);
    const int protections[] = {PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
    for (int i = 0; i < 3; i++) {
        ck_assert_int_eq(mprotect(pages + per_page, (size_t)getpagesize(), protections[i]), 0);
        run_on_device(&array, 1, MAY_STAY, double_both_ends, &last);
        gpupp_flush(HERE);
    }
    ck_assert(pages[0] == 8 && pages[last] == 8);
}

START_TEST(inaccessible_pages_are_left_out) {
    size_t page = (size_t)getpagesize();
    check_hole_is_left_out(
        mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    check_hole_is_left_out(aligned_alloc(page, 3 * page));
}
END_TEST

START_TEST(a_write_that_may_not_happen_spares_constants) {
    static const int constants[N] = {1};
    gpupp_declare_array(constants, sizeof constants);
    p = (int *)constants, first = 0, count = N;
    gpupp_array read = ints("p", &p, READS, 0, N);
    gpupp_array update = ints("p", &p, UPDATES | OVERREACHES, 0, N);
    run_on_device(&read, 1, MAY_STAY, sum_p, NULL);
    run_on_device(&update, 1, MAY_STAY, sum_p, NULL);
    gpupp_flush(HERE);
    ck_assert_int_eq(sum, 1);
}
END_TEST

START_TEST(device_memory_is_used_in_place) {
    watch_traffic();
    p = new_ints(N), q = gpupp_device_alloc(BYTES), first = 0, count = N;
    run_two(ints("p", &p, READS, 0, N), ints("q", &q, FILLS, 0, N), negate_p_into_q);
    p = q;
    run(ints("p", &p, READS | GPUPP_READS_ANYWHERE, 0, 0), sum_p);
    run(ints("p", &p, READS | OVERREACHES, -1, 2 * N), sum_p);
    ck_assert_int_eq(sum, -499500);
    for (int i = 0, value; i < N; i++) {
        gpupp_load(&value, q + i, sizeof value, false);
        sum -= value;
    }
    ck_assert_int_eq(sum, 0);
    ASSERT_TRAFFIC(BYTES, 0);
    gpupp_array array = ints("p", &p, READS, 0, N);
    ASSERT_FAILS_WITH(gpupp_data_to_host(HERE, &array, 1), "'p' is device memory");
    gpupp_device_free(q);
    ASSERT_FAILS_WITH(gpupp_device_free(q), "freed before");
}
END_TEST

START_TEST(listed_sections_serve_vague_ranges) {
    watch_traffic();
    int a[N] = {[100] = 5};
    gpupp_region region = {0};
    gpupp_region_add(&region, "a", a, int_bytes(100, 50), GPUPP_IN);
    gpupp_region_enter(&region, HERE);
    p = a, first = 100, count = 50;
    run(ints("p", &p, READS | GPUPP_READS_ANYWHERE, 0, 0), sum_p);
    run(ints("p", &p, READS | OVERREACHES | GPUPP_IS_CHECKED, 0, N), sum_p);
    p = a + 99, first = 1;
    run(ints("p", &p, READS | OVERREACHES | GPUPP_IS_CHECKED, 0, 52), sum_p);
    ck_assert_int_eq(sum, 5);
    ASSERT_TRAFFIC(200, 0);
    ASSERT_FAILS_WITH(run(ints("p", &p, READS, 0, 10), sum_p), "p[0:10], which is only partly");
    ASSERT_FAILS_WITH(gpupp_data_begin(a, BYTES, GPUPP_IN), "only partly inside");
    gpupp_region_leave(&region);
    ck_assert(!gpupp_has_listed_data());
}
END_TEST

START_TEST(a_range_far_beyond_its_section_is_copied) {
    int *a = new_ints(N);
    gpupp_data_begin(a, 10 * sizeof *a, GPUPP_INOUT);
    increment_on_device(a, 0, 10, COMES_BACK);
    p = q = a, first = 0, count = N;
    run_two(ints("p", &p, READS | OVERREACHES, 0, N),
            ints("q", &q, GPUPP_WRITES | OVERREACHES, 0, N), negate_p_into_q);
    increment_on_device(a, 0, 10, COMES_BACK);
    gpupp_data_end(a);
    ck_assert_int_eq(a[9], -9);
    ck_assert_int_eq(a[N - 1], 1 - N);
    free(a);
}
END_TEST

START_TEST(memory_that_is_not_there_is_an_error) {
    p = NULL;
    ASSERT_FAILS_WITH(run(ints("p", &p, READS, 0, N), sum_p), "'p', which is a null pointer");
    int *a = new_ints(N);
    ASSERT_FAILS_WITH(gpupp_data_begin(a, BYTES + 64, GPUPP_OUT), "runs past the end");
    ASSERT_FAILS_WITH(gpupp_data_begin(&p, 1UL << 46, GPUPP_IN), "runs past the end");
    ck_assert(!gpupp_has_listed_data());
    free(a);
}
END_TEST

START_TEST(overreach_into_a_listed_neighbour_is_right) {
    int *arena = new_ints(2 * N);
    gpupp_data_begin(arena + N, BYTES, GPUPP_INOUT);
    increment_on_device(arena, N, N, COMES_BACK);
    p = q = arena, first = 0, count = N + 1;
    run_two(ints("p", &p, READS | OVERREACHES, 0, N + 1),
            ints("q", &q, GPUPP_WRITES | OVERREACHES, 0, N + 1), negate_p_into_q);
    increment_on_device(arena, N, N, COMES_BACK);
    gpupp_data_end(arena + N);
    ck_assert(arena[1] == -1 && arena[N] == -N && arena[N + 1] == N + 3);
}
END_TEST

START_TEST(only_the_outermost_region_copies) {
    watch_traffic();
    int *a = new_ints(N);
    gpupp_data_begin(a, BYTES, GPUPP_INOUT);
    gpupp_data_begin(a, 40, GPUPP_INOUT);
    gpupp_data_begin(NULL, 0, GPUPP_IN);
    increment_on_device(a, 0, 20, COMES_BACK);
    gpupp_data_end(NULL);
    gpupp_data_end(a);
    ASSERT_TRAFFIC(BYTES, 0);
    gpupp_data_end(a);
    ASSERT_TRAFFIC(0, 80);
    ASSERT_FAILS_WITH(gpupp_data_end(a), "no region is open");
}
END_TEST

START_TEST(without_a_device_regions_do_nothing) {
    setenv("GPUPP_OFFLOAD", "off", 1);
    int a[4] = {1};
    gpupp_region region = {0};
    gpupp_region_add(&region, "a", a, gpupp_whole_allocation(HERE, "a", a), GPUPP_INOUT);
    gpupp_region_enter(&region, HERE);
    gpupp_update_host(a, sizeof a);
    ck_assert(!gpupp_has_listed_data() && gpupp_device_address(a) == a);
    gpupp_region_leave(&region);
    gpupp_device_free(gpupp_device_alloc(8));
}
END_TEST

SUITE_OF("launch data", only_reads_go_up_and_only_writes_come_back,
         ready_sections_that_are_apart_are_used_in_place, so_is_automatic_data_if_it_may_stay,
         device_pointers_keep_alignment_distance_and_null, clauses_bound_and_direct_the_copies,
         unbounded_subscripts_take_the_allocation, overreach_stops_at_the_allocation,
         overreach_on_the_stack_stores_only_what_changed,
         overreach_from_a_wild_pointer_does_not_fault, inaccessible_pages_are_left_out,
         a_write_that_may_not_happen_spares_constants, device_memory_is_used_in_place,
         listed_sections_serve_vague_ranges, a_range_far_beyond_its_section_is_copied,
         memory_that_is_not_there_is_an_error, overreach_into_a_listed_neighbour_is_right,
         only_the_outermost_region_copies, without_a_device_regions_do_nothing)
