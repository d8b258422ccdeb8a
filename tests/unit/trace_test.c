/* Which accesses some code makes: their objects, their offsets, and how sure they are. */
#include "algebra_support.h"
#include "base/text.h"
#include "trace_support.h"

#include <check.h>

static Arena *arena;

static void set_up(void) { arena = arena_new(); }
static void tear_down(void) { arena_free(arena); }

/* With arrays of char, offsets in bytes are subscripts. */
static const char prologue[] =
    "#include <stdlib.h>\n"
    "#include <string.h>\n"
    "struct item { int key; short flags : 3; char *name; } items[8];\n"
    "void unseen(char *);\n"
    "static void put(char *p, int at) { p[at] = 1; }\n"
    "static int next(int at) { return at + 1; }\n"
    "static void fill(char *p, int n) { if (n) *p = 1, fill(p + 1, n - 1); }\n";

static const Trace *trace_with(const char *functions, const char *body) {
    return trace_source(arena,
                        arena_printf(arena, "%s%svoid f(char *a, char *b, int n, int m) { %s }",
                                     prologue, functions, body));
}

static const Trace *trace_of(const char *body) { return trace_with("", body); }
#define FOR_I "for (int i = 0; i < n; i++) "

/* As in "b[i], maybe a[i + 1:4]=", where the size is 4 and '=' marks a write. Each counter is the
 * number of iterations so far. */
static const char *accesses_text(const Trace *trace) {
    PolyVec counters = {0};
    StringVec texts = {0};
    VEC_EACH (loop, trace->all_loops)
        VEC_PUSH(arena, counters, poly_of_atom(trace->algebra, (*loop)->counter));
    VEC_EACH (item, trace->accesses) {
        const Access *access = *item;
        if (access->is_merged)
            continue;
        Text text = text_new(arena);
        text_printf(&text, "%s%s%s[%s", access->scope->is_doubtful ? "maybe " : "",
                    access->is_partial ? "part of " : "",
                    access->object->kind == OBJECT_WILD ? "wild" : access->object->name,
                    poly_text(arena, access->offset, &counters));
        if (!poly_is(access->size, 1))
            text_printf(&text, ":%s", poly_text(arena, access->size, &counters));
        text_append(&text, access->is_write ? "]=" : "]");
        VEC_PUSH(arena, texts, text_string(&text));
    }
    return string_join(arena, &texts, ", ");
}

typedef struct {
    const char *body, *accesses;
} Case;

static void check_case(const Case *tested) {
    const Trace *trace = trace_of(tested->body);
    ck_assert(!trace->is_incomplete);
    ck_assert_str_eq(accesses_text(trace), tested->accesses);
}

static const Case offset_cases[] = {
    {FOR_I "a[i] += b[i + 1];", "b[i + 1], a[i], a[i]="},
    {"for (int i = n; i > 0; i -= 2) a[i] = 0;", "a[n - i * 2]="},
    {FOR_I "for (int j = 0; j < m; j++) a[i * m + j] = 0;", "a[i * m + j]="},
    {"int at = m; " FOR_I "a[at] = 0, at += 3;", "a[m + i * 3]="},
    {"while (n-- > 0) *a++ = 0;", "a[i]="},
    {FOR_I "put(a + m, next(i));", "a[i + m + 1]="},
    {FOR_I "a[i / m * m + i % m] = 0;", "a[i]="},
    {FOR_I "items[i].key = 0;", "items[i * 16:4]="},
    {FOR_I "items[i].flags = 0;", "part of items[i * 16 + 4:4]="},
    {"memcpy(a + 1, b, n);", "b[0:n], a[1:n]="},
    {FOR_I "a[i + b[0]] = 0;", "b[0], a[i + load(b, 0)]="},
    /* What cannot be known beforehand. */
    {FOR_I "a[b[i]] = 0;", "b[i], a[?]="},
    {FOR_I "a[b[0]] = 0, b[0] = 1;", "b[0], a[?]=, b[0]="},
    {"int at = 1; " FOR_I "a[at] = 0, at *= 2;", "a[?]="},
    {"int at = 0; " FOR_I "if (b[i]) a[at++] = 0;", "b[i], maybe a[?]="},
};

START_TEST(an_offset_is_a_polynomial_in_the_counters) { check_case(&offset_cases[_i]); }

static const Case object_cases[] = {
    {"char own[4]; own[n] = \"text\"[m];", ""},
    {"char *p = b; p = a + 2; *p = 0;", "a[2]="},
    {"struct { char *p; } s = {b}, t = s; t.p[1] = 0;", "b[1]="},
    {"char *p = n > 0 ? a : b; *p = 0;", "a[0]=, b[0]="},
    {FOR_I "{ *a = 0; char *t = a; a = b; b = t; }", "maybe a[0]=, maybe b[0]="},
    {"*(char *)(long)n = 0;", "wild[0]="},
};

START_TEST(a_pointer_leads_to_each_object_that_it_may_point_at) { check_case(&object_cases[_i]); }

START_TEST(a_loaded_pointer_leads_to_a_link) {
    const Trace *trace = trace_of(FOR_I "items[i].name[0] = 0;");
    ck_assert_uint_eq(trace->accesses.count, 2);
    const Object *items = trace->accesses.items[0]->object,
                 *names = trace->accesses.items[1]->object;
    ck_assert(items->kind == OBJECT_ROOT && items->is_read && !items->is_written);
    ck_assert(names->kind == OBJECT_LINK && names->parent == items && link_is_followed(names));
    ck_assert_str_eq(names->leaf->path, ".name");
}

static const Case certainty_cases[] = {
    {FOR_I "if (i > m) a[i] = 0;", "a[i]="},
    {FOR_I "if (i >= n) a[i] = 0;", ""},
    {FOR_I "if (b[i]) a[i] = 0;", "b[i], maybe a[i]="},
    {FOR_I "if (b[i]) a[i] = 0; else a[i] = 1;", "b[i], a[i]="},
    {FOR_I "{ if (b[i]) continue; a[i] = 0; }", "b[i], maybe a[i]="},
    {FOR_I "{ a[i] = 0; if (b[i]) break; }", "maybe a[i]=, maybe b[i]"},
    {FOR_I "if (b[i]) return; a[0] = 0;", "maybe b[i], maybe a[0]="},
    {"fill(a, n);", "maybe a[?]="},
};

START_TEST(an_access_is_doubtful_unless_its_scope_says_when_it_is_made) {
    check_case(&certainty_cases[_i]);
}

START_TEST(what_cannot_be_followed_is_flagged) {
    ck_assert(trace_of("unseen(a);")->is_incomplete);
    ck_assert(trace_of("__asm__(\"\" : : \"r\"(a) : \"memory\");")->is_incomplete);
    ck_assert(trace_of("if (n) abort(); a[0] = 0;")->may_stop);
    ck_assert(!trace_of("if (n) a[0] = 0;")->may_stop);
}

START_TEST(accesses_are_apart_only_if_they_share_no_byte) {
    const Trace *trace = trace_of("a[m] = 0; " FOR_I "a[m + 1 + i] = 1, a[m + i] = 2;");
    Access *const *accesses = trace->accesses.items;
    ck_assert(accesses_are_apart(trace->algebra, accesses[1], accesses[0]));
    ck_assert(!accesses_are_apart(trace->algebra, accesses[2], accesses[0]));
}

static bool second_reads_back(const char *body) {
    const Trace *trace = trace_of(body);
    return access_reads_back(trace->accesses.items[1], trace->accesses.items[0]);
}

START_TEST(a_read_reads_back_only_a_sure_store) {
    ck_assert(second_reads_back(FOR_I "{ a[i] = 0; if (m > 0) b[i] = a[i]; }"));
    ck_assert(!second_reads_back(FOR_I "{ if (m > 0) a[i] = 0; b[i] = a[i]; }"));
}

/* Each level calls the one below it twice, with other offsets, so `g40` makes 2^40 stores. */
START_TEST(calls_past_the_budget_may_touch_anything_that_they_are_given) {
    Text text = text_new(arena);
    text_line(&text, "void g0(char *p) { *p = 0; }");
    for (int i = 1; i <= 40; i++)
        text_line(&text, "void g%d(char *p) { g%d(p); g%d(p + %ld); }", i, i - 1, i - 1, 1L << i);
    const Trace *trace = trace_with(text_string(&text), "g40(a); g0(b);");
    ck_assert(!trace->is_incomplete);
    int anywhere_in_a = 0, in_b = 0;
    VEC_EACH (access, trace->accesses) {
        anywhere_in_a += *(*access)->object->name == 'a' && (*access)->is_detached &&
                         (*access)->scope->is_doubtful && poly_has((*access)->offset, ATOM_UNKNOWN);
        in_b += *(*access)->object->name == 'b';
    }
    ck_assert(anywhere_in_a > 0 && in_b > 0);
}

/* Each run of the loop hands `b` on by one variable. */
static const Trace *trace_of_chain(int length) {
    Text text = text_new(arena);
    for (int i = 0; i <= length; i++)
        text_line(&text, "char *p%d = a;", i);
    text_open(&text, FOR_I);
    text_line(&text, "*p0 = 0;");
    for (int i = 0; i < length; i++)
        text_line(&text, "p%d = p%d;", i, i + 1);
    text_line(&text, "p%d = b;", length);
    text_close(&text, "");
    return trace_of(text_string(&text));
}

START_TEST(pointers_that_are_too_tangled_make_it_incomplete) {
    ck_assert_str_eq(accesses_text(trace_of_chain(10)), "maybe a[0]=, maybe b[0]=");
    ck_assert(trace_of_chain(200)->is_incomplete);
}

Suite *test_suite(void) {
    TCase *tests = tcase_create("trace");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_loaded_pointer_leads_to_a_link);
    tcase_add_loop_test(tests, an_offset_is_a_polynomial_in_the_counters, 0,
                        (int)COUNT_OF(offset_cases));
    tcase_add_loop_test(tests, a_pointer_leads_to_each_object_that_it_may_point_at, 0,
                        (int)COUNT_OF(object_cases));
    tcase_add_test(tests, a_loaded_pointer_leads_to_a_link);
    tcase_add_loop_test(tests, an_access_is_doubtful_unless_its_scope_says_when_it_is_made, 0,
                        (int)COUNT_OF(certainty_cases));
    tcase_add_test(tests, what_cannot_be_followed_is_flagged);
    tcase_add_test(tests, accesses_are_apart_only_if_they_share_no_byte);
    tcase_add_test(tests, a_read_reads_back_only_a_sure_store);
    tcase_add_test(tests, calls_past_the_budget_may_touch_anything_that_they_are_given);
    tcase_add_test(tests, pointers_that_are_too_tangled_make_it_incomplete);
    Suite *suite = suite_create("trace");
    suite_add_tcase(suite, tests);
    return suite;
}
