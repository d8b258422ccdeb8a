/* What code does to a variable, and whether the value that a launch leaves in it is read. */
#include "base/text.h"
#include "facts/flow/liveness.h"
#include "flow_support.h"

#include <check.h>

static const char prologue[] = "#include <stdlib.h>\n"
                               "#include <string.h>\n"
                               "struct pair { char a; int b; };\n"
                               "extern int c, sink, *kept;\n"
                               "void unseen(int *), unseen_reader(const int *);\n"
                               "static void set(int *p) { *p = 1; }\n"
                               "static void maybe_set(int *p) { if (c) *p = 1; }\n"
                               "static int get(int *p) { return *p; }\n"
                               "static void keep(int *p) { kept = p; }\n"
                               "static void set_last(int *p) { if (c) set_last(p); else *p = 1; }\n"
                               "static void set_b(struct pair *p) { p->b = 1; }\n";

/* For each piece: e if its old value may be read, r if only a new one, and a if it is assigned on
 * every path, w if it only may be. */
static const char *pieces_text(const Usage *usage) {
    StringVec pieces = {0};
    VEC_EACH (piece, usage->pieces) {
        const char *text = arena_printf(arena, "%s%s",
                                        piece->exposed ? "e"
                                        : piece->read  ? "r"
                                                       : "",
                                        piece->is_assigned ? "a"
                                        : piece->write     ? "w"
                                                           : "");
        VEC_PUSH(arena, pieces, *text ? text : "-");
    }
    return string_join(arena, &pieces, " ");
}

static const Usage *usage_in_f(const char *source, bool is_pointee) {
    const Function *f = function_named(flow_of(source), "f");
    return usage_of(flow, function_graph(flow, f), (Subject){variable_x(f), is_pointee});
}

static const Usage *usage_in_body(const char *declaration, const char *body, bool is_pointee) {
    return usage_in_f(
        arena_printf(arena, "%s%s;\nvoid f(void) { %s }", prologue, declaration, body), is_pointee);
}

typedef struct {
    const char *declaration, *body, *pieces;
} UsageCase;

static const UsageCase variable_cases[] = {
    {"int x", "x = 1; sink = x;", "ra"},
    {"int x", "x += 1;", "ea"},
    {"int x", "if (c) x = 1; sink = x;", "ew"},
    {"int x", "c ? (x = 1) : (x = 2); sink = x;", "ra"},
    {"int x", "if (c && (x = 1)) sink = x;", "rw"},
    {"int x", "if (c || (x = 1)) sink = x;", "ew"},
    {"int x", "for (int i = 0; i < c; i++) x = i; sink = x;", "ew"},
    {"int x", "for (int i = 0; i < 3; i++) x = i; sink = x;", "ra"},
    {"int x", "for (int i = 3; i < 3; i++) x = i; sink = x;", "ew"},
    {"int x", "for (;;) if ((x = c)) break;", "a"},
    {"int x", "if (c) abort(); else x = 1;", "a"},
    {"int x", "void *to = &&end; if (c) goto *to; x = 1; end: sink = x;", "ew"},
    /* Through calls and pointers. */
    {"int x", "set(&x); sink = x;", "ra"},
    {"int x", "maybe_set(&x); sink = x;", "ew"},
    {"int x", "sink = get(&x);", "e"},
    {"int x", "set_last(&x);", "w"},
    {"int x", "int *p = &x; *p = 1;", "w"},
    {"int x", "unseen(&x);", "ew"},
    {"int x", "unseen_reader(&x);", "e"},
    {"int x; void g(void) { x = 1; }", "g(); sink = x;", "ra"},
    {"int x; void g(void) { sink = x; }", "g(); x = 1;", "ea"},
    /* Piece by piece. */
    {"struct pair x", "x.a = 1; sink = x.b;", "a e"},
    {"struct pair x, y", "x.a = 1; set_b(&x); y = x;", "ra ra"},
    {"struct { int a : 3, b : 5; } x", "x.a = 1; sink = x.b;", "a e"},
    {"union { char a; int b; } x", "x.a = 1; sink = x.b;", "ra e"},
    {"int x[3]", "x[1] = 1; sink = x[c];", "e ra e"},
    {"int x[3]", "x[c] = 1; sink = x[0];", "ew w"},
    {"int x[3]", "memset(x, 0, 8); sink = x[c];", "ra e"},
    {"struct { int a[2], b; } x", "x.a[c] = 1;", "w -"},
};

START_TEST(a_variable_is_followed_along_every_path) {
    const UsageCase *tested = &variable_cases[_i];
    ck_assert_str_eq(pieces_text(usage_in_body(tested->declaration, tested->body, false)),
                     tested->pieces);
}

static const UsageCase pointee_cases[] = {
    {"int *x", "*x = 1; sink = x[0] + x[1];", "ra e"},
    {"int *x", "*x = 1; x++; sink = *x;", "ew ew"}, /* before where it pointed, and after */
    {"struct pair *x", "set_b(x); sink = x->b;", "ra"},
};

START_TEST(a_pointee_is_followed_while_its_pointer_stays) {
    const UsageCase *tested = &pointee_cases[_i];
    ck_assert_str_eq(pieces_text(usage_in_body(tested->declaration, tested->body, true)),
                     tested->pieces);
}

START_TEST(an_address_is_captured_only_where_it_is_kept) {
    const Usage *passed = usage_in_body("int x", "set(&x);", false);
    ck_assert(!passed->escape && !passed->is_captured);

    const Usage *held = usage_in_body("int x", "int *p = &x, *q = p; *q = 1;", false);
    ck_assert(held->escape && !held->is_captured);
    ck_assert_uint_eq(held->holders.count, 2);
    ck_assert_str_eq(held->holders.items[1]->name, "q");

    const Usage *kept = usage_in_body("int x", "keep(&x);", false);
    ck_assert(kept->escape && kept->is_captured);
}

/* `f` reaches `last` through so many calls. */
static const char *through_calls(int count, const char *last, bool passes_address) {
    const char *parameter = passes_address ? "int *p" : "void";
    Text text = text_new(arena);
    text_line(&text, "int x; void g0(%s) { %s }", parameter, last);
    for (int i = 1; i < count; i++)
        text_line(&text, "void g%d(%s) { g%d(%s); }", i, parameter, i - 1,
                  passes_address ? "p" : "");
    text_line(&text, "void f(void) { g%d(%s); }", count - 1, passes_address ? "&x" : "");
    return pieces_text(usage_in_f(text_string(&text), false));
}

START_TEST(a_very_deep_call_loses_only_the_sure_assignment) {
    ck_assert_str_eq(through_calls(20, "x++;", false), "ea");
    ck_assert_str_eq(through_calls(200, "x++;", false), "ew");
    ck_assert_str_eq(through_calls(20, "++*p;", true), "ea");
    ck_assert_str_eq(through_calls(200, "++*p;", true), "ew");
}

START_TEST(a_callee_with_very_many_pieces_still_reads_and_writes) {
    Text text = text_new(arena);
    text_open(&text, "int x[300]; void g(void)");
    for (int i = 0; i < 300; i++)
        text_line(&text, "x[%d]++;", i);
    text_close(&text, "void f(void) { g(); }");
    ck_assert_str_eq(pieces_text(usage_in_f(text_string(&text), false)), "ew");
}

START_TEST(a_callee_with_very_many_globals_still_shows_each) {
    Text text = text_new(arena);
    text_open(&text, "int x; void g(void)");
    for (int i = 0; i < 100; i++)
        text_line(&text, "static int s%d; s%d++;", i, i);
    text_line(&text, "x++;");
    text_close(&text, "void f(void) { g(); }");
    ck_assert_str_eq(pieces_text(usage_in_f(text_string(&text), false)), "ea");
}

#define LAUNCH "\n#pragma gpu_launch\nfor (int i = 0; i < c; i++) x = i;\n"

static const struct {
    const char *source;
    LaterKind kind;
} later_cases[] = {
    {"void f(int x) { sink = x;" LAUNCH "}", LATER_NEVER},
    {"void f(int x) {" LAUNCH "sink = x; }", LATER_READ},
    {"void f(int x) {" LAUNCH "set(&x); sink = x; }", LATER_UNLIKELY},
    {"void f(int x) { while (c) { sink = x;" LAUNCH "} }", LATER_READ},
    {"void f(int x) { int *p = &x;" LAUNCH "sink = *p; }", LATER_POINTER},
    {"void f(void) { int x __attribute__((cleanup(unseen)));" LAUNCH "}", LATER_POINTER},
    {"void f(volatile int x) {" LAUNCH "}", LATER_ELSEWHERE},
    /* With static storage. */
    {"static int x; void f(void) {" LAUNCH "}", LATER_NEVER},
    {"int x; void f(void) {" LAUNCH "}", LATER_ELSEWHERE},
    {"int x; void f(void) {" LAUNCH "} int main(void) { f(); }", LATER_UNLIKELY},
    {"int x; void f(void) {" LAUNCH "} int main(void) { f(); unseen(0); }", LATER_ELSEWHERE},
    {"void f(void) { static int x; sink = x;" LAUNCH "}", LATER_READ},
    {"static int x; void f(void) {" LAUNCH "} int g(void) { return x; }", LATER_READ},
    {"static int x; void f(void) {" LAUNCH "} void g(void) { kept = &x; }", LATER_POINTER},
    {"static int x; void f(void) {" LAUNCH "} void g(void) { f(); }"
     "int main(void) { g(); return x; }",
     LATER_READ},
    {"static int x; void f(void) {" LAUNCH "} void g(void) { f(); x = 0; }"
     "int main(void) { g(); return x; }",
     LATER_NEVER},
};

START_TEST(a_later_use_is_found_wherever_the_value_goes) {
    const Unit *unit = flow_of(arena_printf(arena, "%s%s", prologue, later_cases[_i].source));
    const Function *f = function_named(unit, "f");
    const LaterUse use = later_use(liveness, f, first_directive(f), variable_x(f));
    ck_assert_int_eq(use.kind, later_cases[_i].kind);
    ck_assert(use.kind != LATER_READ || use.event->kind == EVENT_READ);
}

START_TEST(a_global_has_the_aliases_of_every_function) {
    const Unit *unit = flow_of("static int x; static void set(int *p) { *p = 1; }"
                               "void f(void) { x = 0; } void g(void) { set(&x); }");
    const Function *f = function_named(unit, "f");
    const Aliases aliases = aliases_of(liveness, f, variable_x(f));
    ck_assert(!aliases.is_captured && aliases.holders.count == 1);
    ck_assert_str_eq(aliases.holders.items[0]->name, "p");
}

Suite *test_suite(void) {
    TCase *tests = tcase_create("flow");
    tcase_add_checked_fixture(tests, flow_set_up, flow_tear_down);
    tcase_add_loop_test(tests, a_variable_is_followed_along_every_path, 0,
                        (int)COUNT_OF(variable_cases));
    tcase_add_loop_test(tests, a_pointee_is_followed_while_its_pointer_stays, 0,
                        (int)COUNT_OF(pointee_cases));
    tcase_add_test(tests, an_address_is_captured_only_where_it_is_kept);
    tcase_add_test(tests, a_very_deep_call_loses_only_the_sure_assignment);
    tcase_add_test(tests, a_callee_with_very_many_pieces_still_reads_and_writes);
    tcase_add_test(tests, a_callee_with_very_many_globals_still_shows_each);
    tcase_add_loop_test(tests, a_later_use_is_found_wherever_the_value_goes, 0,
                        (int)COUNT_OF(later_cases));
    tcase_add_test(tests, a_global_has_the_aliases_of_every_function);
    Suite *suite = suite_create("flow");
    suite_add_tcase(suite, tests);
    return suite;
}
