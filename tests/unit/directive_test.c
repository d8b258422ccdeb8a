#include "directive/operands.h"
#include "directive/parse.h"

#include <check.h>
#include <string.h>

static Arena *arena;
static DirectiveFault fault;

static void set_up(void) { arena = arena_new(); }
static void tear_down(void) { arena_free(arena); }

static PragmaText pragma_of(const char *text) {
    SourceFile *file = ARENA_NEW(arena, SourceFile);
    *file = (SourceFile){"test.c", text, .size = strlen(text)};
    return (PragmaText){text, file->size, {file, 0, 1, 1}, .is_in_place = true};
}

static Directive *parsed(const char *text) {
    Directive *directive = directive_parse(arena, pragma_of(text), &fault);
    ck_assert_msg(directive, "%s: %s", text, fault.message);
    return directive;
}

START_TEST(reads_the_shape) {
    const Directive *launch = parsed(
        "gpu_launch(block_size=(16, f(a, b)), grid_size=(g) * 2, iters_per_thread = k ? 1 : 2,"
        "schedule=blocked, collapse=N, mapping=block.zx.exact, config=c, if(n > 1), independent)");
    ck_assert_int_eq(launch->block_size.count, 2);
    ck_assert_str_eq(launch->block_size.axis[1].text, "f(a, b)");
    ck_assert_int_eq(launch->grid_size.count, 1);
    ck_assert_str_eq(launch->grid_size.axis[0].text, "(g) * 2");
    ck_assert_str_eq(launch->iters_per_thread.text, "k ? 1 : 2");
    ck_assert_str_eq(launch->collapse.text, "N");
    ck_assert_str_eq(launch->config.text, "c");
    ck_assert_str_eq(launch->condition.text, "n > 1");
    ck_assert_str_eq(launch->mapping.axes, "zx");
    ck_assert(launch->mapping.level == LEVEL_BLOCK && launch->mapping.fit == FIT_EXACT);
    ck_assert(launch->schedule == SCHEDULE_BLOCKED && launch->independent);
}

START_TEST(reads_sections) {
    const Directive *data =
        parsed("gpu_data(in(p->a [c ? 1 : 2 : n], whole), out(m[i][:k]), in(in))");
    ck_assert_uint_eq(data->data.count, 4);
    const DataItem *items = data->data.items;
    ck_assert_str_eq(items[0].section.base.text, "p->a");
    ck_assert_str_eq(items[0].section.start.text, "c ? 1 : 2");
    ck_assert_str_eq(items[0].section.length.text, "n");
    ck_assert_ptr_null(items[1].section.length.text);
    ck_assert_str_eq(items[2].section.base.text, "m[i]");
    ck_assert_str_eq(items[2].section.start.text, "0");
    ck_assert(items[2].motion == DATA_OUT && items[3].motion == DATA_IN);
}

START_TEST(reads_reductions) {
    Directive *loop =
        parsed("gpu_loop(reduce(&& : a, s.b), reduce(maxloc:v,at), reduce(+:h[0:n]))");
    ck_assert_uint_eq(loop->reductions.count, 4);
    const ReduceItem *items = loop->reductions.items;
    ck_assert(items[1].op == REDUCE_AND && items[2].op == REDUCE_MAXLOC);
    ck_assert_str_eq(items[2].index.text, "at");
    OperandUseVec uses = directive_operands(arena, loop);
    ck_assert_uint_eq(uses.count, 7);
    ck_assert(uses.items[3].role == OPERAND_VARIABLE && uses.items[4].role == OPERAND_ARRAY);
}

START_TEST(sees_through_comments_and_continued_lines) {
    const Directive *launch = parsed("gpu_launch(block_\\\r\nsize = /* ) */ \\\n  6\\\n4) // (");
    ck_assert_str_eq(launch->text, "gpu_launch(block_size = 64)");
    ck_assert_uint_eq(launch->block_size.axis[0].place.line, 3);
    ck_assert_uint_eq(launch->block_size.axis[0].place.column, 3);
}

START_TEST(tells_directives_from_other_pragmas) {
    ck_assert(pragma_is_directive(arena, pragma_of("gpu_anything")));
    ck_assert(pragma_is_directive(arena, pragma_of("gup_launch")));
    ck_assert(pragma_is_directive(arena, pragma_of("gpu-data")));
    ck_assert(!pragma_is_directive(arena, pragma_of("omp parallel for")));
    ck_assert(!pragma_is_directive(arena, pragma_of("gpu")));
    ck_assert(!pragma_is_directive(arena, pragma_of("")));
}

static const struct {
    const char *text, *from, *message; /* the fault is reported where `from` starts */
} faults[] = {
    {"GPU_LAUNCH", "GPU", "did you mean 'gpu_launch'?"},
    {"gpu_kernel", "gpu", "unknown directive 'gpu_kernel'"},
    {"gpu_launch block_size=1", "block", "unexpected 'block_size'"},
    {"gpu_launch(independent);", ";", "unexpected ';'"},
    {"gpu_launch(in(a[0:n)", ")", "unmatched ')'"},
    {"gpu_launch(in(a)", "(in", "never closed"},
    {"gpu_launch(independent,)", ")", "name of a clause"},
    {"gpu_launch(blocksize=1)", "blocksize", "did you mean 'block_size'?"},
    {"gpu_data(copyin(a))", "copyin", "did you mean 'in'?"},
    {"gpu_atomic(private(a))", "private", "not a clause of gpu_atomic"},
    {"gpu_launch(if(a), if(b))", "if(b", "given twice"},
    {"gpu_launch(collapse(2))", "(2", "expected '='"},
    {"gpu_launch(block_size=)", ")", "expected an expression"},
    {"gpu_launch(block_size=8 reduce(+:s))", "reduce", "expected ','"},
    {"gpu_launch(in(a) out(b))", "out", "expected ','"},
    {"gpu_launch(block_size=(1,2,3,4))", "4", "at most three"},
    {"gpu_launch(mapping=global)", "global", "LEVEL.AXES"},
    {"gpu_launch(mapping=global.xx)", "xx", "not an ordering"},
    {"gpu_launch(mapping=global.x.exakt)", "exakt", "did you mean 'exact'?"},
    {"gpu_loop(mapping=block.x)", "block", "level 'thread'"},
    {"gpu_launch(reduce(s))", "s)", "an operator and ':'"},
    {"gpu_launch(reduce(-:s))", "-", "did you mean '+'?"},
    {"gpu_launch(reduce(minloc:v))", "minloc", "two scalars"},
    {"gpu_launch(in(a[0:]))", "]", "length"},
    {"gpu_launch(in(a[0:n:2]))", ":2", "no stride"},
    {"gpu_launch(in(a[0:n][0:m]))", "[0:m", "one [start:length]"},
    {"gpu_launch(if(a; b))", ";", "unexpected ';'"},
};

START_TEST(reports_the_fault_and_its_place) {
    const char *text = faults[_i].text;
    ck_assert_ptr_null(directive_parse(arena, pragma_of(text), &fault));
    ck_assert_msg(strstr(fault.message, faults[_i].message), "%s: %s", text, fault.message);
    ck_assert_int_eq(fault.place.offset, strstr(text, faults[_i].from) - text);
}

Suite *test_suite(void) {
    TCase *tests = tcase_create("directive");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, reads_the_shape);
    tcase_add_test(tests, reads_sections);
    tcase_add_test(tests, reads_reductions);
    tcase_add_test(tests, sees_through_comments_and_continued_lines);
    tcase_add_test(tests, tells_directives_from_other_pragmas);
    tcase_add_loop_test(tests, reports_the_fault_and_its_place, 0, (int)COUNT_OF(faults));
    Suite *suite = suite_create("directive");
    suite_add_tcase(suite, tests);
    return suite;
}
