/* What the algebra must be able to show, and which way it errs at each of its limits. */
#include "algebra/extremes.h"
#include "algebra/prove.h"
#include "algebra/system.h"
#include "algebra_support.h"

#include <check.h>

static const Scope *scope;
static PolyVec counters;

static void set_up(void) {
    algebra_set_up();
    scope = scope_everywhere(algebra);
    counters = (PolyVec){0};
}

#define CHECK_POLY(poly, text) ck_assert_str_eq(poly_text(algebra->arena, poly, &counters), text)

#define FACTS(...)                                                                                 \
    (&(PolyVec){.items = (const Poly *[]){__VA_ARGS__},                                            \
                .count = COUNT_OF(((const Poly *[]){__VA_ARGS__}))})

static const Poly *new_counter(void) {
    const Poly *counter;
    scope = scope_with_counter(algebra, scope, &counter);
    VEC_PUSH(algebra->arena, counters, counter);
    return counter;
}

/* for (i = 0; i < bound; i++) */
static const Poly *enter_loop(const Poly *bound) {
    const Poly *counter = new_counter();
    scope = scope_while(algebra, scope, poly_atom(counter), less(counter, bound), true);
    return counter;
}

static void enter_if(const Poly *condition) {
    scope = scope_where(algebra, scope, condition, true);
}

static bool shows(const Poly *at_least_zero) { return proves(algebra, scope, at_least_zero); }
static bool shows_less(const Poly *a, const Poly *b) { return shows(plus(minus(b, a), -1)); }

static const Poly *reached_extreme(const Poly *poly, bool is_upper) {
    bool is_reached = true;
    const Poly *extreme = extreme_in(algebra, scope, poly, is_upper, &is_reached);
    ck_assert(is_reached);
    return extreme;
}

static const Poly *loose_extreme(const Poly *poly, bool is_upper) {
    bool is_reached = true;
    const Poly *extreme = extreme_in(algebra, scope, poly, is_upper, &is_reached);
    ck_assert(!is_reached);
    return extreme;
}

static bool may_hold(const PolyVec *facts) { return system_may_hold(algebra, facts, NULL); }
static const Poly *unknown(void) { return poly_unknown(algebra, &type_int); }

START_TEST(equal_polynomials_have_one_address) {
    ck_assert_ptr_eq(product(sum(n, m), minus(n, m)), minus(product(n, n), product(m, m)));
    ck_assert_ptr_eq(minus(n, n), number(0));
    ck_assert_ptr_eq(apply(ATOM_MIN, n, m), apply(ATOM_MIN, m, n));
    ck_assert_ptr_ne(unknown(), unknown());
}

START_TEST(a_polynomial_comes_apart_by_terms) {
    const Poly *i = new_counter();
    const Poly *offset = plus(sum(times(product(i, n), 8), times(m, 12)), -6);
    const Split split = poly_split(algebra, offset, poly_atom(i));
    CHECK_POLY(split.slope, "n * 8");
    CHECK_POLY(split.rest, "m * 12 - 6");
    ck_assert(poly_content(offset) == 4 && poly_constant_term(offset) == -6);
    ck_assert(poly_is_multiple(offset, 2) && !poly_is_multiple(offset, 4));
    CHECK_POLY(poly_divided(algebra, split.rest, 4), "m * 3 - 2");
    CHECK_POLY(poly_nearest_quotient(algebra, plus(times(n, 15), 7), &times(n, 8)->terms[0]), "2");
    ck_assert(poly_is_finer(number(64), times(n, 8)) && !poly_is_finer(number(64), number(8)));
}

START_TEST(variables_are_found_at_any_depth) {
    const Poly *i = new_counter(), *j = new_counter(), *k = new_counter();
    const Poly *deep = sum(i, apply(ATOM_MIN, n, apply(ATOM_REMAINDER, k, m)));
    ck_assert(poly_mentions(deep, poly_atom(k)) && !poly_mentions(deep, poly_atom(j)));
    ck_assert_ptr_eq(poly_newest_variable(deep), poly_atom(k));
    ck_assert(poly_has(deep, ATOM_REMAINDER) && !poly_has(deep, ATOM_MAX));
    CHECK_POLY(poly_substitute(algebra, deep, poly_atom(k), number(0)), "i + least(n, 0)");
}

START_TEST(what_is_too_large_becomes_null) {
    const Poly *power = n, *terms = number(0), *nested = n;
    for (int degree = 1; degree < MAX_DEGREE; degree++)
        power = product(power, n);
    ck_assert(power && !product(power, m));
    for (int count = 0; count < MAX_TERMS; count++)
        terms = sum(terms, unknown());
    ck_assert(terms && !plus(terms, 1));
    for (int depth = 0; depth < 200; depth++)
        nested = apply(ATOM_REMAINDER, nested, m);
    ck_assert_ptr_null(nested);

    /* The product is a multiple of 2 to the 128, so it must not pass for 0. */
    const Poly *large = times(n, (Wide)1 << 64);
    ck_assert(large && !product(large, large) && !times(large, -((Wide)1 << 63)));
}

START_TEST(null_is_passed_on_and_shows_nothing) {
    ck_assert(!sum(NULL, n) && !product(number(0), NULL) && !apply(ATOM_MAX, n, NULL));
    ck_assert(!poly_wrap(algebra, &type_int, NULL) && !poly_select(algebra, NULL, n, m));
    ck_assert(!shows(NULL) && !system_implies(algebra, FACTS(number(-1)), NULL));
    ck_assert(may_hold(FACTS(NULL, n)));
    ck_assert(scope_where(algebra, scope, NULL, true)->is_doubtful);
    ck_assert(scope_with(algebra, scope, FACT_TESTED, NULL)->is_doubtful);
    ck_assert(scope_with(algebra, scope, FACT_ASSUMED, NULL)->has_assumptions);
}

START_TEST(operators_fold_only_where_all_values_agree) {
    CHECK_POLY(apply(ATOM_MIN, n, plus(n, 1)), "n");
    CHECK_POLY(apply(ATOM_FLOOR, plus(times(n, 4), -1), number(4)), "n - 1");
    CHECK_POLY(apply(ATOM_QUOTIENT, plus(times(n, 4), -1), number(4)), "((n * 4 - 1) / 4)");
    CHECK_POLY(apply(ATOM_REMAINDER, times(n, 4), number(2)), "0");
    CHECK_POLY(apply(ATOM_QUOTIENT, number(1), number(0)), "(1 / 0)");
    CHECK_POLY(poly_select(algebra, less(n, m), n, m), "least(n, m)");
    ck_assert(poly_has(poly_select(algebra, less(plus(n, 1), m), n, m), ATOM_SELECT));
    ck_assert(poly_has(poly_select(algebra, less(n, plus(m, 2)), n, m), ATOM_SELECT));
    ck_assert_ptr_eq(poly_not(algebra, poly_not(algebra, less(n, m))), less(n, m));
}

START_TEST(a_wrap_stays_unless_the_value_fits) {
    const Poly *as_unsigned = poly_wrap(algebra, &type_unsigned, n);
    ck_assert(poly_has(as_unsigned, ATOM_WRAP));
    CHECK_POLY(poly_wrap(algebra, &type_int, as_unsigned), "n");
    CHECK_POLY(poly_wrap(algebra, &type_unsigned, number(-1)), "4294967295");
    ck_assert_ptr_eq(simplified(algebra, scope, as_unsigned), as_unsigned);
    enter_if(less(number(0), n));
    ck_assert_ptr_eq(simplified(algebra, scope, as_unsigned), n);
}

START_TEST(a_wrap_to_128_bits_is_null_unless_the_value_fits) {
    const Type widest = {.kind = TYPE_INTEGER, .size = 16};
    const Poly *word = input("word", &type_unsigned_long);
    ck_assert_ptr_eq(poly_wrap(algebra, &widest, times(word, 3)), times(word, 3));
    ck_assert_ptr_null(poly_wrap(algebra, &widest, n));
    ck_assert_ptr_null(poly_wrap(algebra, &widest, product(word, product(word, word))));
}

START_TEST(a_power_beyond_64_bits_is_null) {
    ck_assert(poly_is(apply(ATOM_POWER, number(63), NULL), (Wide)1 << 63));
    ck_assert_ptr_null(apply(ATOM_POWER, number(64), NULL));
}

START_TEST(the_prover_knows_the_bounds_of_a_nest) {
    const Poly *i = enter_loop(n), *j = enter_loop(m);
    const Poly *index = sum(product(i, m), j);
    ck_assert(shows(index) && shows_less(index, product(n, m)));
    ck_assert(!shows_less(plus(index, 1), product(n, m)));
    ck_assert(proves_positive(algebra, scope, n));
    ck_assert(shows_less(apply(ATOM_REMAINDER, i, m), m));
    ck_assert(shows_less(apply(ATOM_QUOTIENT, i, number(2)), n));
    ck_assert_int_eq(proved_sign(algebra, scope, minus(i, n)), -1);
    ck_assert_int_eq(proved_sign(algebra, scope, minus(i, j)), 0);
}

START_TEST(a_proof_that_takes_too_long_shows_nothing) {
    const Poly *last = n;
    for (int depth = 0; depth < 200; depth++) {
        const Poly *next = unknown();
        /* By hand, since scope_with() has a limit of its own. */
        Scope *link = ARENA_NEW(algebra->arena, Scope);
        *link =
            (Scope){scope, scope, FACT_TESTED, minus(next, last), poly_atom(next), .bound = last};
        scope = link;
        last = next;
        if (depth == 20)
            ck_assert(shows(minus(last, n)));
    }
    ck_assert(!shows(minus(last, n)));
}

START_TEST(a_scope_is_null_only_where_nothing_runs) {
    const Poly *i = enter_loop(n);
    ck_assert_ptr_null(scope_where(algebra, scope, less(i, n), false));
    ck_assert_ptr_eq(scope_where(algebra, scope, less(i, plus(n, 1)), true), scope);
    ck_assert(!scope_where(algebra, scope, less(i, m), false)->is_doubtful);
    ck_assert(scope_where(algebra, scope, apply(ATOM_REMAINDER, i, m), true)->is_doubtful);
    ck_assert(scope_where(algebra, scope, less(unknown(), i), true)->is_doubtful);
}

START_TEST(a_counter_that_may_wrap_is_an_assumption) {
    const Poly *bound = input("bound", &type_unsigned), *i = new_counter();
    const Poly *test = less(poly_wrap(algebra, &type_unsigned, times(i, 2)), bound);
    scope = scope_while(algebra, scope, poly_atom(i), test, true);
    ck_assert(scope->has_assumptions && shows_less(times(i, 2), bound));
    /* A contradiction may now come from the assumption, so the code may still run. */
    ck_assert(scope_where(algebra, scope, less(times(i, 2), bound), false)->is_doubtful);
}

START_TEST(guards_past_the_limit_become_doubts) {
    const Poly *guarded = NULL;
    for (int count = 0; count < 200; count++) {
        guarded = input("flag", &type_int);
        enter_if(less(number(0), guarded));
        ck_assert(scope->is_doubtful || shows(guarded));
    }
    ck_assert(scope->is_doubtful && !shows(guarded));
    ck_assert(scope_with(algebra, scope, FACT_ASSUMED, n)->has_assumptions);
}

START_TEST(extremes_of_a_nest_are_its_corners) {
    const Poly *i = enter_loop(n), *j = enter_loop(plus(i, 1));
    CHECK_POLY(variable_bound(algebra, scope, poly_atom(j), true), "i");
    CHECK_POLY(reached_extreme(sum(product(i, n), j), false), "0");
    CHECK_POLY(reached_extreme(sum(product(i, n), j), true), "n * n - 1");
    CHECK_POLY(reached_extreme(minus(j, i), false), "1 - n");
    ck_assert_ptr_eq(reached_extreme(product(i, m), true),
                     apply(ATOM_MAX, product(plus(n, -1), m), number(0)));
}

START_TEST(an_extreme_that_may_not_be_reached_says_so) {
    const Poly *i = enter_loop(n);
    CHECK_POLY(loose_extreme(apply(ATOM_BIT_AND, i, number(6)), true), "6");
    CHECK_POLY(loose_extreme(apply(ATOM_MIN, i, minus(n, i)), true), "n - 1");
    CHECK_POLY(loose_extreme(unknown(), true), "2147483647");
    CHECK_POLY(loose_extreme(new_counter(), true), "4611686018427387904");
}

START_TEST(a_system_knows_that_values_are_whole) {
    const Poly *x = unknown(), *y = unknown();
    const Poly *odd = plus(times(minus(x, y), 2), -1);
    ck_assert(!may_hold(FACTS(odd, times(odd, -1))));
    ck_assert(may_hold(FACTS(odd, plus(times(odd, -1), 1))));
    ck_assert(system_implies(algebra, FACTS(odd), plus(minus(x, y), -1)));
    ck_assert(!system_implies(algebra, FACTS(odd), plus(minus(x, y), -2)));
}

START_TEST(a_system_leaves_what_it_asks_of_the_invariants) {
    const Poly *x = unknown();
    PolyVec left = {0};
    ck_assert(system_may_hold(algebra, FACTS(minus(x, m), plus(minus(n, x), -1)), &left));
    ck_assert_uint_eq(left.count, 1);
    CHECK_POLY(left.items[0], "n - m - 1");
}

/* x0 < x1 < ... < x0 */
static PolyVec cycle(int length) {
    PolyVec facts = {0};
    const Poly *first = unknown(), *last = first;
    for (int i = 1; i <= length; i++) {
        const Poly *next = i < length ? unknown() : first;
        VEC_PUSH(algebra->arena, facts, plus(minus(next, last), -1));
        last = next;
    }
    return facts;
}

START_TEST(a_system_with_too_many_variables_may_hold) {
    const PolyVec small = cycle(40), large = cycle(100);
    ck_assert(!may_hold(&small) && may_hold(&large));
}

START_TEST(a_system_with_too_many_facts_keeps_the_last) {
    const Poly *x = unknown(), *y = unknown();
    PolyVec early = cycle(2), late = {0};
    for (int slope = 1; slope < 300; slope++) {
        VEC_PUSH(algebra->arena, early, sum(times(x, slope), y));
        VEC_PUSH(algebra->arena, late, sum(times(x, slope), y));
    }
    VEC_PUSH(algebra->arena, late, early.items[0]);
    VEC_PUSH(algebra->arena, late, early.items[1]);
    ck_assert(may_hold(&early) && !may_hold(&late));
}

START_TEST(a_system_drops_what_would_overflow) {
    const Poly *x = unknown(), *y = unknown();
    /* It holds at x = 1 and y = 0, but not if the factor is cut to 64 bits. */
    const Poly *steep = plus(minus(times(x, (Wide)1 << 64), y), -1);
    ck_assert(may_hold(FACTS(steep, y)));
}

Suite *test_suite(void) {
    TCase *tests = tcase_create("algebra");
    tcase_add_checked_fixture(tests, set_up, algebra_tear_down);
    tcase_add_test(tests, equal_polynomials_have_one_address);
    tcase_add_test(tests, a_polynomial_comes_apart_by_terms);
    tcase_add_test(tests, variables_are_found_at_any_depth);
    tcase_add_test(tests, what_is_too_large_becomes_null);
    tcase_add_test(tests, null_is_passed_on_and_shows_nothing);
    tcase_add_test(tests, operators_fold_only_where_all_values_agree);
    tcase_add_test(tests, a_wrap_stays_unless_the_value_fits);
    tcase_add_test(tests, a_wrap_to_128_bits_is_null_unless_the_value_fits);
    tcase_add_test(tests, a_power_beyond_64_bits_is_null);
    tcase_add_test(tests, the_prover_knows_the_bounds_of_a_nest);
    tcase_add_test(tests, a_proof_that_takes_too_long_shows_nothing);
    tcase_add_test(tests, a_scope_is_null_only_where_nothing_runs);
    tcase_add_test(tests, a_counter_that_may_wrap_is_an_assumption);
    tcase_add_test(tests, guards_past_the_limit_become_doubts);
    tcase_add_test(tests, extremes_of_a_nest_are_its_corners);
    tcase_add_test(tests, an_extreme_that_may_not_be_reached_says_so);
    tcase_add_test(tests, a_system_knows_that_values_are_whole);
    tcase_add_test(tests, a_system_leaves_what_it_asks_of_the_invariants);
    tcase_add_test(tests, a_system_with_too_many_variables_may_hold);
    tcase_add_test(tests, a_system_with_too_many_facts_keeps_the_last);
    tcase_add_test(tests, a_system_drops_what_would_overflow);
    Suite *suite = suite_create("algebra");
    suite_add_tcase(suite, tests);
    return suite;
}
