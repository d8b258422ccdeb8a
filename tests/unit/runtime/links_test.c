/* Pointers inside data. */
#include "memory/host/values.h"
#include "memory_support.h"

#include <gpupp.h>

#include <stdlib.h>

const int *const links_the_tracker = &gpupp_allocation_tracker;

typedef struct {
    long length;
    int *values;
    long total;
} Row;

static const gpupp_link values = {"rows->values", offsetof(Row, values), 1,
                                  UPDATES,        &int_element,          0};
static const gpupp_element row_element = {.size = sizeof(Row), .links = &values, .link_count = 1};

enum { ROWS = 200, LENGTH = 12, ROW_BYTES = LENGTH * sizeof(int) };

static Row *rows;
static long row_count;

static int *volatile spacer;

/* Pairs of rows lie apart, so that rows travel both joined and packed. */
static void new_rows(long count) {
    row_count = count;
    rows = calloc((size_t)count, sizeof *rows);
    for (long r = 0; r < count; r++) {
        rows[r] = (Row){LENGTH, new_ints(LENGTH), 0};
        if (r % 2)
            spacer = new_ints(LENGTH);
    }
}

static void step_rows(void *writes_totals) {
    for (Row *row = rows; row < rows + row_count; row++)
        for (long i = 0; i < row->length; i++) {
            row->values[i]++;
            if (*(bool *)writes_totals)
                row->total += row->values[i];
        }
}

static void step(bool may_stay, bool writes_totals) {
    gpupp_bytes all = {0, row_count * (long)sizeof(Row)};
    gpupp_array array = {.name = "rows",
                         .slot = &rows,
                         .element = &row_element,
                         .access = writes_totals ? UPDATES : READS,
                         .read = all,
                         .written = all};
    run_on_device(&array, 1, may_stay, step_rows, &writes_totals);
}

START_TEST(null_dangling_shared_and_device_pointers_are_intact) {
    new_rows(ROWS);
    int *freed = new_ints(1 << 20);
    rows[1] = (Row){0, NULL, 0};
    rows[2] = (Row){0, freed, 0};
    rows[3] = (Row){0, (int *)0x5A5A5A5A5A5A5A5A, 0};
    rows[4] = (Row){2, rows[5].values + 3, 0};
    rows[6] = (Row){0, rows[7].values + LENGTH, 0};
    rows[8] = (Row){1, gpupp_device_alloc(sizeof(int)), 0};
    gpupp_store(rows[8].values, &(int){41}, sizeof(int));
    free(freed);
    Row before[ROWS];
    memcpy(before, rows, sizeof before);
    step(COMES_BACK, true);
    for (int r = 0; r < ROWS; r++)
        ck_assert_ptr_eq(rows[r].values, before[r].values);
    ck_assert(rows[0].total == 78 && rows[5].values[3] == 5 && rows[8].total == 42);
}
END_TEST

START_TEST(a_pointer_to_the_stack_must_be_listed) {
    new_rows(ROWS);
    int local[LENGTH] = {0};
    rows[9].values = local;
    ASSERT_FAILS_WITH(step(COMES_BACK, false), "what 'rows->values' points at");
    gpupp_data_begin(local, sizeof local, GPUPP_INOUT);
    step(COMES_BACK, false);
    gpupp_data_end(local);
    ck_assert_int_eq(local[LENGTH - 1], 1);
}
END_TEST

START_TEST(a_listed_table_keeps_host_pointers) {
    new_rows(ROWS);
    int *last = rows[ROWS - 1].values;
    gpupp_data_begin(rows, ROWS * sizeof *rows, GPUPP_INOUT);
    step(MAY_STAY, true);
    step(MAY_STAY, true);
    gpupp_data_end(rows);
    gpupp_flush(HERE);
    ck_assert(rows[ROWS - 1].values == last && last[0] == 2 && rows[0].total == 78 + 90);
}
END_TEST

START_TEST(rows_stay_resident_and_follow_changes_to_the_table) {
    watch_traffic();
    new_rows(ROWS);
    step(MAY_STAY, false);
    ck_assert_uint_eq(traffic().lines, 2);
    for (int i = 0; i < 4; i++)
        step(MAY_STAY, false);
    ASSERT_TRAFFIC(0, 0);

    gpupp_will_free(HERE, rows[0].values);
    free(rows[0].values);
    gpupp_will_write(HERE, rows, 2 * sizeof(Row));
    rows[0].values = rows[1].values;
    rows[1].values = new_ints(LENGTH);
    step(MAY_STAY, false);
    gpupp_will_write(HERE, rows[2].values, sizeof(int));
    rows[2].values[0] += 100;
    step(MAY_STAY, false);
    traffic();
    for (int r = 0; r < ROWS; r++) {
        GPUPP_WILL_READ_OBJECT(HERE, 0, rows[r].values);
        ck_assert_int_eq(rows[r].values[0], r == 1 ? 2 : r == 2 ? 107 : 7);
    }
    ck_assert_uint_lt(traffic().lines, 12);
}
END_TEST

START_TEST(many_rows_travel_in_a_few_copies) {
    enum { MANY = 100000 };
    setenv("GPUPP_EMU_FAIL_COPY", "20", 1);
    new_rows(MANY);
    step(COMES_BACK, true);
    ck_assert(rows[0].total == 78 && rows[MANY - 1].values[LENGTH - 1] == LENGTH);
    ck_assert_uint_le(device_bytes_in_use(), MANY * (ROW_BYTES + 16 + sizeof(Row)));
}
END_TEST

START_TEST(freeing_a_row_spares_the_allocators_headers) {
    enum { LONG = 500 }; /* too long for malloc's caches, so free merges and marks neighbours */
    row_count = 8;
    rows = calloc(8, sizeof *rows);
    for (int r = 0; r < 8; r++)
        rows[r] = (Row){LONG, calloc(LONG, sizeof(int)), 0};
    step(MAY_STAY, false);
    for (int r = 2; r < 5; r++) {
        gpupp_will_free(HERE, rows[r].values);
        free(rows[r].values);
        rows[r] = (Row){0};
    }
    size_t header = ((const volatile size_t *)rows[5].values)[-1];
    step(MAY_STAY, false);
    gpupp_flush(HERE);
    ck_assert_uint_eq(((const volatile size_t *)rows[5].values)[-1], header);
    ck_assert(rows[1].values[LONG - 1] == 2 && rows[5].values[0] == 2);
}
END_TEST

static int ***cube;

static void touch_corners(void *unused) {
    (void)unused;
    cube[0][0][0] = -1;
    cube[1][1][1] = -2;
}

START_TEST(tables_may_share_an_allocation_with_their_rows) {
    static const gpupp_link to_row = {"cube[][]", 0, 1, GPUPP_WRITES, &int_element, 0};
    static const gpupp_element plane = {.size = sizeof(int *), .links = &to_row, .link_count = 1};
    static const gpupp_link to_plane = {"cube[]", 0, 1, GPUPP_READS, &plane, 0};
    static const gpupp_element top = {.size = sizeof(int **), .links = &to_plane, .link_count = 1};
    struct {
        int **planes[2], *rows[4], cells[8];
    } *all = calloc(1, sizeof *all);
    for (int r = 0; r < 4; r++) {
        all->planes[r / 2] = &all->rows[r / 2 * 2];
        all->rows[r] = &all->cells[2 * r];
    }
    cube = all->planes;
    gpupp_array array = {.name = "cube", .slot = &cube, .element = &top, .access = READS};
    array.read.end = sizeof all->planes;
    run_on_device(&array, 1, MAY_STAY, touch_corners, NULL);
    gpupp_flush(HERE);
    ck_assert(cube[0][0][0] == -1 && all->cells[7] == -2 && all->rows[3] == &all->cells[6]);
}
END_TEST

SUITE_OF("links", null_dangling_shared_and_device_pointers_are_intact,
         a_pointer_to_the_stack_must_be_listed, a_listed_table_keeps_host_pointers,
         rows_stay_resident_and_follow_changes_to_the_table, many_rows_travel_in_a_few_copies,
         freeing_a_row_spares_the_allocators_headers,
         tables_may_share_an_allocation_with_their_rows)
