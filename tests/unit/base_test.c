#include "base/diag.h"
#include "base/map.h"
#include "base/text.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

static Arena *arena;

static void set_up(void) { arena = arena_new(); }
static void tear_down(void) { arena_free(arena); }

START_TEST(maps_keep_every_key_as_they_grow) {
    static char addresses[5000];
    Map by_address = {0};
    Map by_name = {0};
    ck_assert_ptr_null(map_get(&by_address, addresses));
    for (size_t i = 0; i < sizeof addresses; i++) {
        map_put(arena, &by_address, &addresses[i], &addresses[i]);
        map_put_string(arena, &by_name, arena_printf(arena, "%zu", i / 2), &addresses[i]);
    }
    ck_assert_uint_eq(by_name.count, sizeof addresses / 2);
    for (size_t i = 0; i < sizeof addresses; i++) {
        ck_assert_ptr_eq(map_get(&by_address, &addresses[i]), &addresses[i]);
        ck_assert_ptr_eq(map_get_string(&by_name, arena_printf(arena, "%zu", i / 2)),
                         &addresses[i | 1]);
    }
    ck_assert_ptr_null(map_get(&by_address, NULL));
    ck_assert_ptr_null(map_get_string(&by_name, "absent"));
}
END_TEST

START_TEST(a_hash_can_be_continued) {
    ck_assert_uint_eq(hash_bytes(hash_bytes(0, "ab", 2), "c", 1), hash_bytes(0, "abc", 3));
    ck_assert_uint_ne(hash_bytes(0, "abc", 3), hash_bytes(0, "acb", 3));
}
END_TEST

START_TEST(lines_are_indented_and_long_lists_aligned) {
    StringVec items = {0};
    for (int i = 0; i < 3; i++)
        VEC_PUSH(arena, items, arena_printf(arena, "%040d", i));
    Text text = text_new(arena);
    text_open(&text, "if (%s)", "x");
    text_gap(&text);
    text_list(&text, "f(", &items, ");");
    text_gap(&text);
    text_gap(&text);
    text_close(&text, ";");
    ck_assert_str_eq(
        text_string(&text),
        arena_printf(arena, "if (x) {\n    f(%040d, %040d,\n      %040d);\n\n};\n", 0, 1, 2));
}
END_TEST

START_TEST(literals_escape_what_would_change) {
    static const char bytes[] = "a\"\\\n?\?/\0001\xe9";
    ck_assert_str_eq(string_literal(arena, bytes, sizeof bytes - 1),
                     "\"a\\\"\\\\\\n?\\?/\\0001\\351\"");
}
END_TEST

/* What is printed for an error, given twice and each time with a note, at the '@' in `text`. */
static const char *diagnose(const char *text, bool colour) {
    SourceFile file = {.path = "a.c", .text = text, .size = strlen(text)};
    Place place = {&file, (unsigned)(strchr(text, '@') - text), .line = 7, .column = 3};
    char *printed = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&printed, &size);
    Diags *diags = diags_new(arena, stream, colour, false);
    for (int i = 0; i < 2; i++) {
        diag_error(diags, place, "bad");
        diag_note(diags, NO_PLACE, "why");
    }
    ck_assert_uint_eq(diags_error_count(diags), 2);
    fclose(stream);
    const char *copy = arena_strdup(arena, printed);
    free(printed);
    return copy;
}

static const struct {
    const char *source, *line, *indent;
} excerpts[] = {
    {"one\r\n\tx = @;\r\nthree", "\tx = @;", "\t    "},
    {"\xef\xbb\xbfint @", "int @", "    "},
    {"é 漢 @", "é 漢 @", "     "},
    {"/* \xe9\x1b */ @", "/* ?? */ @", "         "},
};

START_TEST(the_caret_stands_under_the_place) {
    ck_assert_str_eq(diagnose(excerpts[_i].source, false),
                     arena_printf(arena,
                                  "a.c:7:3: error: bad\n    7 | %s\n      | %s^\n"
                                  "gpupp: note: why\n",
                                  excerpts[_i].line, excerpts[_i].indent));
}
END_TEST

START_TEST(a_long_line_is_clipped_around_the_place) {
    const char *printed = diagnose(arena_printf(arena, "%05000d@%05000d", 0, 0), false);
    const char *line = strchr(printed, '\n') + 1;
    const char *caret_line = strchr(line, '\n') + 1;
    ck_assert_int_lt(caret_line - line, 300);
    ck_assert_int_eq(strchr(line, '@') - line, strchr(caret_line, '^') - caret_line);
    ck_assert_ptr_nonnull(strstr(line, "| ...0"));
    ck_assert_ptr_nonnull(strstr(line, "0...\n"));
}
END_TEST

START_TEST(colour_is_used_when_asked_for) {
    ck_assert_ptr_nonnull(strstr(diagnose("@", true), "\033[1;31merror:\033[0m bad"));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("base");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, maps_keep_every_key_as_they_grow);
    tcase_add_test(tests, a_hash_can_be_continued);
    tcase_add_test(tests, lines_are_indented_and_long_lists_aligned);
    tcase_add_test(tests, literals_escape_what_would_change);
    tcase_add_loop_test(tests, the_caret_stands_under_the_place, 0, COUNT_OF(excerpts));
    tcase_add_test(tests, a_long_line_is_clipped_around_the_place);
    tcase_add_test(tests, colour_is_used_when_asked_for);
    Suite *suite = suite_create("base");
    suite_add_tcase(suite, tests);
    return suite;
}
