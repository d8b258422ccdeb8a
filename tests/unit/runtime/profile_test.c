#include "profile/report.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

/* Of one launch that took a millisecond, on a card that moves 1 GB in that time. */
static char *report_for(uint64_t bytes_in_ranges) {
    LoopRecord *loop = calloc(1, sizeof *loop + sizeof "a.c:1");
    ck_assert_ptr_nonnull(loop);
    memcpy(loop->place, "a.c:1", sizeof "a.c:1");
    loop->figures[LOOP_LAUNCHES] = 1;
    loop->figures[LOOP_THREADS] = 777;
    loop->figures[LOOP_KERNEL_TIME] = loop->figures[LOOP_LAUNCH_TIME] = 1000000;
    loop->figures[LOOP_TRAFFIC] = bytes_in_ranges;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    gpupp_profile_report(
        out, &(Profile){.loops = loop, .device = &(DeviceLimits){.bytes_per_second = 1e12}});
    ck_assert_int_eq(fclose(out), 0);
    free(loop);
    return text;
}

START_TEST(bandwidth_is_a_share_of_the_cards) {
    char *text = report_for(250000000);
    ck_assert_msg(strstr(text, " 777   250.0     25%\n"), "%s", text);
    free(text);
}
END_TEST

START_TEST(an_impossible_bandwidth_is_left_out) {
    char *text = report_for(4000000000);
    ck_assert_msg(strstr(text, " 777\n") && !strchr(text, '%'), "%s", text);
    free(text);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("profile");
    TCase *tests = tcase_create("report");
    tcase_add_test(tests, bandwidth_is_a_share_of_the_cards);
    tcase_add_test(tests, an_impossible_bandwidth_is_left_out);
    suite_add_tcase(suite, tests);
    return suite;
}
