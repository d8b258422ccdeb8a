/* The IR's arithmetic, checked against what this compiler does with the same types. */
#include "ir/clone.h"
#include "ir/expr.h"

#include <check.h>
#include <limits.h>

static Arena *arena;

static void set_up(void) { arena = arena_new(); }
static void tear_down(void) { arena_free(arena); }

#define INTEGER(c_type)                                                                            \
    (&(Type){.kind = TYPE_INTEGER,                                                                 \
             .is_signed = (c_type)(-1) < (c_type)1,                                                \
             .size = sizeof(c_type),                                                               \
             .spelling = #c_type})

#define SPELLING(value)                                                                            \
    _Generic((value),                                                                              \
        int: "int",                                                                                \
        unsigned: "unsigned int",                                                                  \
        long: "long",                                                                              \
        unsigned long: "unsigned long",                                                            \
        long long: "long long",                                                                    \
        unsigned long long: "unsigned long long")

#define CHECK_COMMON(a, b)                                                                         \
    ck_assert_str_eq(type_common(INTEGER(a), INTEGER(b))->spelling, SPELLING((a)0 + (b)0))

static Expr *number(const Type *type, int64_t value) {
    return expr_integer(arena, type, value, NO_PLACE);
}

static Expr *binary(const Type *type, int64_t left, BinaryOp op, int64_t right) {
    return expr_binary(arena, op, binary_op_compares(op) ? &type_int : type, number(type, left),
                       number(type, right));
}

static int64_t folded(const Expr *expr) {
    int64_t value = 0;
    ck_assert(expr_constant(expr, &value));
    return value;
}

START_TEST(the_usual_conversions_are_those_of_c) {
    CHECK_COMMON(unsigned char, unsigned short);
    CHECK_COMMON(int, unsigned int);
    CHECK_COMMON(long, unsigned int);
    CHECK_COMMON(int, unsigned long);
    CHECK_COMMON(long, long long);
    CHECK_COMMON(long long, unsigned long);
    ck_assert_ptr_eq(type_common(&type_unsigned_long, &type_float), &type_float);
}
END_TEST

START_TEST(a_type_holds_another_only_if_no_value_changes) {
    ck_assert(type_holds_values_of(&type_long, &type_unsigned));
    ck_assert(type_holds_values_of(&type_double, &type_int));
    ck_assert(type_holds_values_of(&type_char, &type_bool));
    ck_assert(!type_holds_values_of(&type_unsigned_long, &type_int));
    ck_assert(!type_holds_values_of(&type_int, &type_unsigned));
    ck_assert(!type_holds_values_of(&type_float, &type_int));
    ck_assert(!type_holds_values_of(&type_long, &type_float));
}
END_TEST

START_TEST(constants_wrap_as_in_c) {
    ck_assert_int_eq(folded(binary(&type_unsigned, 0, BINARY_SUBTRACT, 1)), UINT_MAX);
    ck_assert_int_eq(folded(binary(&type_int, -7, BINARY_REMAINDER, 2)), -7 % 2);
    ck_assert_int_eq(folded(binary(&type_int, -8, BINARY_SHIFT_RIGHT, 1)), -4);
    ck_assert_int_eq(folded(binary(&type_unsigned_long, -1, BINARY_LESS, 1)), 0);
    ck_assert_int_eq(folded(expr_convert(arena, INTEGER(short), number(&type_int, 40000))), -25536);
    ck_assert_int_eq(folded(expr_convert(arena, &type_bool, number(&type_int, 256))), 1);
}
END_TEST

START_TEST(undefined_results_are_not_constants) {
    int64_t value = 0;
    ck_assert(!expr_constant(binary(&type_int, 1, BINARY_DIVIDE, 0), &value));
    ck_assert(!expr_constant(binary(&type_long, INT64_MIN, BINARY_DIVIDE, -1), &value));
    ck_assert(!expr_constant(binary(&type_int, 1, BINARY_SHIFT_LEFT, 32), &value));
}
END_TEST

START_TEST(descriptions_have_the_parentheses_that_matter) {
    Expr *sum = binary(&type_int, 1, BINARY_ADD, 2);
    Expr *difference = expr_binary(arena, BINARY_SUBTRACT, &type_int, sum, expr_clone(arena, sum));
    ck_assert_str_eq(expr_describe(arena, difference), "1 + 2 - (1 + 2)");

    const Type row = {.kind = TYPE_ARRAY, .target = &type_float, .length = 3};
    const Type *pointer = type_pointer_to(arena, type_with_const(arena, &row, true));
    ck_assert_str_eq(type_describe(arena, pointer), "const float (*)[3]");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("ir");
    TCase *tests = tcase_create("ir");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_usual_conversions_are_those_of_c);
    tcase_add_test(tests, a_type_holds_another_only_if_no_value_changes);
    tcase_add_test(tests, constants_wrap_as_in_c);
    tcase_add_test(tests, undefined_results_are_not_constants);
    tcase_add_test(tests, descriptions_have_the_parentheses_that_matter);
    suite_add_tcase(suite, tests);
    return suite;
}
