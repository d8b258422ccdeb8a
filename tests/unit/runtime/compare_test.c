#include "verify/compare.h"

#include <check.h>
#include <math.h>

static const gpupp_numbers one_short = {.count = 1, .size = sizeof(short), .kind = GPUPP_SIGNED};
static const gpupp_numbers one_float = {.count = 1, .size = sizeof(float), .kind = GPUPP_FLOATING};
static const gpupp_element shorts = {
    .size = sizeof(short), .numbers = &one_short, .numbers_count = 1};
static const gpupp_element floats = {
    .size = sizeof(float), .numbers = &one_float, .numbers_count = 1};

/* Empty if there is none. */
static const char *difference_in(Comparison comparison, const void *on_host,
                                 const void *from_device) {
    static Difference difference;
    comparison.name = "a";
    comparison.on_host = on_host;
    comparison.from_device = from_device;
    return gpupp_find_difference(&comparison, &difference) ? difference.text : "";
}

START_TEST(names_the_first_index_that_differs) {
    const short host[] = {1, 2, -3, 4};
    const short device[] = {1, 2, 3, 5};
    Comparison comparison = {.element = &shorts, .start = 20, .bytes = sizeof host};
    ck_assert_str_eq(difference_in(comparison, host, host), "");
    ck_assert_str_eq(difference_in(comparison, host, device),
                     "a[12] is 3 on the GPU but -3 on the host");
    comparison.start = -8;
    ck_assert_str_eq(difference_in(comparison, host, device),
                     "a[-2] is 3 on the GPU but -3 on the host");
}
END_TEST

START_TEST(looks_at_members_and_not_at_padding) {
    const gpupp_numbers members[] = {{.offset = 0, .count = 1, .size = 1, .kind = GPUPP_UNSIGNED},
                                     {.offset = 2, .count = 2, .size = 1, .kind = GPUPP_UNSIGNED}};
    const gpupp_element record = {.size = 4, .numbers = members, .numbers_count = 2};
    /* The range starts and ends inside an element. */
    const Comparison comparison = {.element = &record, .start = 3, .bytes = 6};
    const unsigned char host[] = {9, 1, 0, 2, 3, 1};
    const unsigned char other_padding[] = {9, 1, 77, 2, 3, 1};
    const unsigned char other_member[] = {9, 1, 0, 2, 200, 1};
    ck_assert_str_eq(difference_in(comparison, host, other_padding), "");
    ck_assert_str_eq(difference_in(comparison, host, other_member),
                     "a[1], at byte 3, is 200 on the GPU but 3 on the host");
}
END_TEST

START_TEST(allows_rounding_and_cancellation_but_no_more) {
    const float host[] = {100, 1e-3F, NAN, 0, 1000, 1000};
    const Comparison comparison = {.element = &floats, .bytes = sizeof host};
    const float near[] = {100.001F, 1.5e-3F, -NAN, -0.0F, 1000, 1000};
    const float far[] = {100.5F, 1e-3F, NAN, 0, 1000, 1000};
    const float not_nan[] = {100, 1e-3F, 7, 0, 1000, 1000};
    ck_assert_str_eq(difference_in(comparison, host, near), "");
    ck_assert_str_eq(difference_in(comparison, host, far),
                     "a[0] is 100.5 on the GPU but 100 on the host");
    ck_assert_str_eq(difference_in(comparison, host, not_nan),
                     "a[2] is 7 on the GPU but nan on the host");
}
END_TEST

START_TEST(allows_a_long_reduction_more) {
    const float host = 1000;
    const float device = 1001;
    Comparison comparison = {.element = &floats, .is_variable = true, .bytes = sizeof host};
    comparison.terms = 100;
    ck_assert_str_eq(difference_in(comparison, &host, &device),
                     "a is 1001 on the GPU but 1000 on the host");
    comparison.terms = 100000;
    ck_assert_str_eq(difference_in(comparison, &host, &device), "");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("compare");
    TCase *tests = tcase_create("compare");
    tcase_add_test(tests, names_the_first_index_that_differs);
    tcase_add_test(tests, looks_at_members_and_not_at_padding);
    tcase_add_test(tests, allows_rounding_and_cancellation_but_no_more);
    tcase_add_test(tests, allows_a_long_reduction_more);
    suite_add_tcase(suite, tests);
    return suite;
}
