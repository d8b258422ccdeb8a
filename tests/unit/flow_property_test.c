/* Seeded random functions, full of jumps. While it writes one, the generator follows a value of x
 * forwards along every path. The analyses, which search a graph backwards, must agree. */
#include "base/text.h"
#include "flow_support.h"
#include "random_support.h"

#include <check.h>

enum { FUNCTIONS = 600, LABELS = 3, MOST_PLACES = 1024 };

/* Where jumps lead. Each is NULL outside a statement that has one. */
typedef struct {
    bool *on_break, *on_continue;
} Jumps;

typedef struct {
    Text text;
    bool from_launch;          /* the value is the one after the launch, and not that at entry */
    bool is_here;              /* some path brings it to the end of the text */
    bool reaches[MOST_PLACES]; /* the same for the labels, and for the other places that jumps join
                                */
    int places, labels;        /* written so far */
    bool has_launch, has_grown;
    bool is_read, is_returned;
} Generator;

static bool *new_place(Generator *generator) { return &generator->reaches[generator->places++]; }

static void may_jump(Generator *generator, bool *place) {
    generator->has_grown |= generator->is_here && !*place;
    *place |= generator->is_here;
}

static void jump(Generator *generator, bool *place) {
    may_jump(generator, place);
    generator->is_here = false;
}

static void write_statement(Generator *generator, Jumps jumps, int depth);

static void write_block(Generator *generator, Jumps jumps, int depth) {
    text_open(&generator->text, "%s", "");
    for (int count = random_between(1, 3); count > 0; count--)
        write_statement(generator, jumps, depth - 1);
    text_close(&generator->text, "");
}

static void write_if(Generator *generator, Jumps jumps, int depth) {
    bool *otherwise = new_place(generator), *end = new_place(generator);
    text_line(&generator->text, "if (c)");
    may_jump(generator, otherwise);
    write_block(generator, jumps, depth);
    jump(generator, end);
    generator->is_here = *otherwise;
    if (random_below(2)) {
        text_line(&generator->text, "else");
        write_block(generator, jumps, depth);
    }
    generator->is_here |= *end;
}

static void write_loop(Generator *generator, int depth) {
    const Jumps jumps = {new_place(generator), new_place(generator)};
    const bool tests_first = random_below(2);
    text_line(&generator->text, "%s", tests_first ? "while (c)" : "do");
    if (tests_first)
        jump(generator, jumps.on_continue);
    generator->is_here |= *jumps.on_continue;
    write_block(generator, jumps, depth);
    jump(generator, jumps.on_continue);
    if (!tests_first)
        text_line(&generator->text, "while (c);");
    generator->is_here = *jumps.on_continue || *jumps.on_break;
}

static void write_switch(Generator *generator, Jumps jumps, int depth) {
    bool *dispatch = new_place(generator);
    const bool has_default = random_below(2);
    jumps.on_break = new_place(generator);
    text_open(&generator->text, "switch (c)");
    jump(generator, dispatch);
    for (int i = 0; i < 2; i++) {
        text_line(&generator->text, "%s:", i == 0 ? "case 0" : has_default ? "default" : "case 1");
        generator->is_here |= *dispatch;
        write_block(generator, jumps, depth);
    }
    text_close(&generator->text, "");
    generator->is_here |= *jumps.on_break || (!has_default && *dispatch);
}

static void write_label(Generator *generator) {
    text_line(&generator->text, "label%d:;", generator->labels);
    generator->is_here |= generator->reaches[generator->labels++];
}

static void write_launch(Generator *generator) {
    text_line(&generator->text, "#pragma gpu_launch");
    text_line(&generator->text, "for (int i = 0; i < c; i++) x = i;");
    generator->has_launch = true;
    generator->is_here |= generator->from_launch;
}

static void write_jump(Generator *generator, Jumps jumps) {
    const int choice = random_below(4), label = random_below(LABELS);
    if (choice == 0) {
        text_line(&generator->text, "return;");
        jump(generator, &generator->is_returned);
    } else if (choice == 1 && jumps.on_break) {
        text_line(&generator->text, "break;");
        jump(generator, jumps.on_break);
    } else if (choice == 2 && jumps.on_continue) {
        text_line(&generator->text, "continue;");
        jump(generator, jumps.on_continue);
    } else {
        text_line(&generator->text, "goto label%d;", label);
        jump(generator, &generator->reaches[label]);
    }
}

static void write_access(Generator *generator) {
    static const struct {
        const char *text;
        bool reads, assigns;
    } accesses[] = {
        {"c = x;", true, false},          {"x = c;", false, true},         {"x++;", true, true},
        {"set(&x);", false, true},        {"c && (x = 1);", false, false}, {"c++;", false, false},
        {"c = (x = 1, x);", false, true},
    };
    const int choice = random_below(COUNT_OF(accesses));
    text_line(&generator->text, "%s", accesses[choice].text);
    generator->is_read |= generator->is_here && accesses[choice].reads;
    generator->is_here &= !accesses[choice].assigns;
}

static void write_statement(Generator *generator, Jumps jumps, int depth) {
    const int choice = random_below(depth > 0 ? 12 : 7);
    if (choice == 0)
        write_jump(generator, jumps);
    else if (choice == 1 && generator->labels < LABELS)
        write_label(generator);
    else if (choice == 2 && !generator->has_launch)
        write_launch(generator);
    else if (choice < 7)
        write_access(generator);
    else if (choice < 10)
        write_if(generator, jumps, depth);
    else if (choice == 10)
        write_loop(generator, depth);
    else
        write_switch(generator, jumps, depth);
}

/* Writes the same function again until no jump brings the value anywhere new. */
static const Generator *generate(int seed, bool from_launch) {
    Generator *generator = ARENA_NEW(arena, Generator);
    generator->from_launch = from_launch;
    do {
        random_seed(seed);
        generator->text = text_new(arena);
        generator->is_here = !from_launch;
        generator->places = LABELS;
        generator->labels = 0;
        generator->has_launch = generator->has_grown = false;
        text_open(&generator->text, "void f%d(int c, int x)", seed);
        for (int count = 0; count < 4; count++)
            write_statement(generator, (Jumps){0}, 2);
        if (!generator->has_launch)
            write_launch(generator);
        while (generator->labels < LABELS)
            write_label(generator);
        jump(generator, &generator->is_returned);
        text_close(&generator->text, "");
    } while (generator->has_grown);
    return generator;
}

static const Unit *random_unit(void) {
    Text text = text_new(arena);
    for (int seed = 0; seed < FUNCTIONS; seed++)
        text_append(&text, text_string(&generate(seed, false)->text));
    return flow_of(
        arena_printf(arena, "static void set(int *p) { *p = 1; }\n%s", text_string(&text)));
}

START_TEST(usage_agrees_with_the_paths_from_the_entry) {
    const Unit *unit = random_unit();
    for (int seed = 0; seed < FUNCTIONS; seed++) {
        const Generator *truth = generate(seed, false);
        const Function *function = function_named(unit, arena_printf(arena, "f%d", seed));
        const Usage *usage =
            usage_of(flow, function_graph(flow, function), variable_subject(variable_x(function)));
        ck_assert_msg((usage_exposed(usage) != NULL) == truth->is_read, "read: %d\n%s",
                      truth->is_read, text_string(&truth->text));
        ck_assert_msg(usage->pieces.items[0].is_assigned != truth->is_returned, "returned: %d\n%s",
                      truth->is_returned, text_string(&truth->text));
    }
}

START_TEST(liveness_agrees_with_the_paths_from_the_launch) {
    const Unit *unit = random_unit();
    for (int seed = 0; seed < FUNCTIONS; seed++) {
        const Generator *truth = generate(seed, true);
        const Function *function = function_named(unit, arena_printf(arena, "f%d", seed));
        const LaterUse use =
            later_use(liveness, function, first_directive(function), variable_x(function));
        ck_assert_msg((use.kind == LATER_READ) == truth->is_read, "read: %d\n%s", truth->is_read,
                      text_string(&truth->text));
    }
}

Suite *test_suite(void) {
    TCase *tests = tcase_create("flow_property");
    tcase_add_checked_fixture(tests, flow_set_up, flow_tear_down);
    tcase_add_test(tests, usage_agrees_with_the_paths_from_the_entry);
    tcase_add_test(tests, liveness_agrees_with_the_paths_from_the_launch);
    Suite *suite = suite_create("flow_property");
    suite_add_tcase(suite, tests);
    return suite;
}
