/* What the front end promises about spans, comments and pragmas, which no program's output shows.
 */
#include "base/text.h"
#include "ir/walk.h"
#include "source_support.h"

#include <check.h>

static Arena *arena;
static const char *source;

static void set_up(void) { arena = arena_new(); }
static void tear_down(void) { arena_free(arena); }

static const char prologue[] = "#define N 10\n"
                               "#define SUM x + y\n"
                               "#define WHOLE (1 << 4)\n"
                               "#define SAME(v) v\n"
                               "#define AT(i) a[(i) * N]\n"
                               "#define BUMP(v) v++;\n"
                               "#define TWO x++; y++\n"
                               "#define TEST (x)\n"
                               "#define ELSE(s) else s\n"
                               "#define OMP(text) _Pragma(#text)\n"
                               "void f(int x, int y, int *a) {\n";

static StmtVec statements(const char *body) {
    source = arena_printf(arena, "%s%s\n}\n", prologue, body);
    return parse_source(arena, source)->functions.items[0]->body->block;
}

static const char *text_of(Span span) {
    return arena_strndup(arena, source + span.begin, span.end - span.begin);
}

static void note_span(StringVec *spans, Span span) {
    if (!span_is_empty(span))
        VEC_PUSH(arena, *spans, text_of(span));
}

static bool note_stmt(Stmt *stmt, void *spans) {
    note_span(spans, stmt->span);
    return true;
}

static bool note_expr(Expr *expr, void *spans) {
    note_span(spans, expr->span);
    return true;
}

static const struct {
    const char *body, *spans;
} span_cases[] = {
    {"x = SUM;", "x = SUM;|x = SUM|x|SUM"},
    {"2 * SUM;", "2 * SUM;|2 * SUM|2"},
    {"SUM * 2;", "SUM * 2;|SUM * 2|2"},
    {"AT(x) = SAME(1);", "AT(x) = SAME(1);|AT(x) = SAME(1)|AT(x)|SAME(1)"},
    {"if (x) BUMP(y)", "if (x) BUMP(y)|x|BUMP(y)"},
    {"BUMP(y);", "BUMP(y)|;"},
    {"if (x) TWO;", "x"},
    {"if TEST y;", "if TEST y;|y;|y"},
    {"if (x) y; ELSE(x;)", "if (x) y; ELSE(x;)|x|y;|y"},
    {"int u = N, v = SAME(x);", "N|SAME(x)"},
    {"while (SAME(x)) return;", "while (SAME(x)) return;|SAME(x)|return;"},
};

START_TEST(a_span_holds_one_construct_and_nothing_else) {
    StmtVec body = statements(span_cases[_i].body);
    StringVec spans = {0};
    VEC_EACH (stmt, body)
        walk_stmt(&(Walker){note_stmt, note_expr, &spans}, *stmt);
    ck_assert_str_eq(string_join(arena, &spans, "|"), span_cases[_i].spans);
}

static bool note_name(Expr *expr, void *names) {
    if (expr->constant_name)
        VEC_PUSH(arena, *(StringVec *)names, expr->constant_name);
    return true;
}

START_TEST(constants_keep_their_names) {
    StmtVec body = statements("enum { E }; x = N + AT(WHOLE) + E + SUM;");
    StringVec names = {0};
    walk_stmt(&(Walker){.expr = note_name, .context = &names}, body.items[0]);
    ck_assert_str_eq(string_join(arena, &names, " "), "N WHOLE N E");
}

START_TEST(comments_go_to_the_statement_beside_them) {
    StmtVec body = statements("x++; // after\n\n/* one\r\ntwo */\n#if 0\n// no\n#endif\ny++;");
    ck_assert_str_eq(body.items[0]->trailing_comment, "// after");
    ck_assert(!body.items[0]->follows_blank_line && body.items[1]->follows_blank_line);
    ck_assert_uint_eq(body.items[1]->comments.count, 1);
    ck_assert_str_eq(body.items[1]->comments.items[0], "/* one\ntwo */");
}

START_TEST(every_openmp_pragma_shows) {
    StmtVec body = statements("#pragma omp barrier\nOMP(omp atomic) x++;\nOMP(omp flush)");
    ck_assert_uint_eq(body.count, 3);
    ck_assert_str_eq(body.items[0]->foreign_pragma, "omp barrier");
    ck_assert_str_eq(body.items[1]->foreign_pragma, "omp atomic");
    ck_assert_str_eq(text_of(body.items[1]->span), "OMP(omp atomic) x++;");
    ck_assert_str_eq(body.items[2]->foreign_pragma, "omp flush");
}

START_TEST(a_launch_takes_in_the_pragmas_of_its_loop) {
    const char *launch = "#ifdef _OPENMP\n#pragma omp parallel for\n#endif\n"
                         "#pragma gpu_launch\n#pragma unroll\nfor (;;);";
    const Stmt *stmt = statements(arena_printf(arena, "#pragma omp single\n%s", launch)).items[0];
    ck_assert_str_eq(text_of(stmt->span), launch);
    ck_assert_str_eq(stmt->foreign_pragma, "omp single");
    ck_assert_str_eq(stmt->directive.body->foreign_pragma, "unroll");
}

Suite *test_suite(void) {
    TCase *tests = tcase_create("front");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_span_holds_one_construct_and_nothing_else, 0,
                        (int)COUNT_OF(span_cases));
    tcase_add_test(tests, constants_keep_their_names);
    tcase_add_test(tests, comments_go_to_the_statement_beside_them);
    tcase_add_test(tests, every_openmp_pragma_shows);
    tcase_add_test(tests, a_launch_takes_in_the_pragmas_of_its_loop);
    Suite *suite = suite_create("front");
    suite_add_tcase(suite, tests);
    return suite;
}
