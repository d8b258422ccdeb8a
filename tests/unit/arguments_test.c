#include "driver/arguments.h"
#include "driver/cc/needs.h"
#include "driver/cc/toolchain.h"
#include "driver/words.h"

#include <check.h>
#include <string.h>

static Arena *arena;

static void set_up(void) { arena = arena_new(); }
static void tear_down(void) { arena_free(arena); }

static CommandArguments parse(const char *line) {
    StringVec words = split_words(arena, line);
    return parse_arguments(arena, diags_new(arena, stderr, false, false), PROGRAM_CC, &words);
}

static const char *words_with_role(const char *line, int roles) {
    CommandArguments arguments = parse(line);
    StringVec words = {0};
    add_by_role(arena, &words, &arguments, roles);
    return string_join(arena, &words, " ");
}

START_TEST(the_value_of_an_option_is_not_an_input) {
    ck_assert_str_eq(words_with_role("-include a.c -o b.c -MT c.c -Xlinker d.c --with e.c -u f.c "
                                     "--param g.c -undef one.c -I h.c -Ii.c -p two.c -",
                                     ARG_INPUT),
                     "one.c two.c -");
}
END_TEST

START_TEST(only_flags_of_the_source_reach_the_preprocessor) {
    ck_assert_str_eq(words_with_role("-c -O2 -P -D A -lm -Wl,-z,now -MD -Wall -Wp,-MD,f --keep "
                                     "-std=c99 -shared -Wp,-DB",
                                     ARGS_PREPROCESS),
                     "-O2 -D A -Wall -std=c99 -Wp,-DB");
}
END_TEST

START_TEST(a_language_holds_until_the_next) {
    CommandArguments arguments = parse("a -xc b -x none c");
    ck_assert_ptr_null(arguments.items[0].language);
    ck_assert_str_eq(arguments.items[2].language, "c");
    ck_assert_ptr_null(arguments.items[4].language);
}
END_TEST

static const struct {
    const char *flags;
    bool fuses;
} fusing[] = {
    {"-O3", false},
    {"-Ofast", true},
    {"-Ofast -O2", false},
    {"-ffast-math", true},
    {"-ffast-math -fno-fast-math", false},
    {"-ffp-contract=fast", true},
    {"-ffp-contract=off -Ofast", false},
};

START_TEST(fusing_needs_a_flag) {
    CommandArguments arguments = parse(fusing[_i].flags);
    ck_assert_int_eq(allows_fusing(&arguments), fusing[_i].fuses);
}
END_TEST

START_TEST(quoted_words_split_back) {
    const char *const words[] = {"plain", "", "two words", "it's", "\"", "back\\slash", "a\nb"};
    StringVec split = split_words(arena, quote_words(arena, words, COUNT_OF(words)));
    ck_assert_uint_eq(split.count, COUNT_OF(words));
    for (size_t i = 0; i < COUNT_OF(words); i++)
        ck_assert_str_eq(split.items[i], words[i]);
}
END_TEST

START_TEST(a_path_is_not_a_use_of_the_runtime) {
    static const char paths[] = "/home/gpupp_user\0gpupp_test/a.c\0gpupp_demo.c";
    static const char symbols[] = "main\0gpupp_wait";
    ck_assert(!mentions_runtime(paths, sizeof paths));
    ck_assert(mentions_runtime(symbols, strlen("main") + 1 + strlen("gpupp_wait")));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("arguments");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_value_of_an_option_is_not_an_input);
    tcase_add_test(tests, only_flags_of_the_source_reach_the_preprocessor);
    tcase_add_test(tests, a_language_holds_until_the_next);
    tcase_add_loop_test(tests, fusing_needs_a_flag, 0, COUNT_OF(fusing));
    tcase_add_test(tests, quoted_words_split_back);
    tcase_add_test(tests, a_path_is_not_a_use_of_the_runtime);
    Suite *suite = suite_create("arguments");
    suite_add_tcase(suite, tests);
    return suite;
}
