/* Seeded random formulas and loop nests. What the algebra claims about one must be true at every
 * point of a small grid. Each test also counts the claims, since making none would pass. */
#include "algebra/extremes.h"
#include "algebra/prove.h"
#include "algebra/system.h"
#include "algebra_support.h"
#include "random_support.h"

#include <check.h>

enum { SEEDS = 300 };

/* The inputs n and m go from -3 to 5, and the counters i and j from 0 to 5. */
enum { N, M, I, J, VARIABLES };
enum { LOWEST_INPUT = -3, INPUT_VALUES = 9, COUNTS = 6 };
enum { INPUT_PAIRS = INPUT_VALUES * INPUT_VALUES, POINTS = INPUT_PAIRS * COUNTS * COUNTS };

static const Poly *variables[VARIABLES];
static int variable_count; /* in scope so far */
static int seed, point;

static Wide coordinate(int variable) {
    switch (variable) {
    case N: return point / (COUNTS * COUNTS) / INPUT_VALUES + LOWEST_INPUT;
    case M: return point / (COUNTS * COUNTS) % INPUT_VALUES + LOWEST_INPUT;
    case I: return point / COUNTS % COUNTS;
    default: return point % COUNTS;
    }
}

static Wide variable_value(const Atom *atom) {
    int variable = 0;
    while (variable < J && poly_atom(variables[variable]) != atom)
        variable++;
    return coordinate(variable);
}

static Wide value_of(const Poly *poly) { return poly_value(poly, variable_value); }

/* Check's own assertions write to a file even when they pass, which is too slow for each point. */
static void require(bool holds, const char *what, const Poly *poly) {
    if (holds)
        return;
    const PolyVec counters = {.items = &variables[I], .count = 2};
    ck_abort_msg("seed %d, at n = %d, m = %d, i = %d, j = %d: %s: %s", seed, (int)coordinate(N),
                 (int)coordinate(M), (int)coordinate(I), (int)coordinate(J), what,
                 poly_text(algebra->arena, poly, &counters));
}

static const Scope *add_counter(const Scope *scope) {
    return scope_with_counter(algebra, scope, &variables[variable_count++]);
}

static void start_seed(void) {
    random_seed(seed);
    algebra_tear_down();
    algebra_set_up();
    variables[N] = n;
    variables[M] = m;
    variable_count = I;
}

/* A polynomial, and its value at each point as worked out without the algebra. */
typedef struct {
    const Poly *poly;
    Wide *values;
} Formula;

static Formula new_formula(const Poly *poly) {
    return (Formula){poly, arena_alloc(algebra->arena, POINTS * sizeof(Wide))};
}

static Formula random_leaf(void) {
    const bool is_number = random_below(3) == 0;
    const int choice = is_number ? random_between(-4, 6) : random_below((size_t)variable_count);
    const Formula leaf = new_formula(is_number ? number(choice) : variables[choice]);
    for (point = 0; point < POINTS; point++)
        leaf.values[point] = is_number ? choice : coordinate(choice);
    return leaf;
}

static Formula random_arithmetic(Formula a, Formula b) {
    const int sign = random_between(-1, 1); /* 0 for a product */
    const Formula result =
        new_formula(sign ? sum(a.poly, times(b.poly, sign)) : product(a.poly, b.poly));
    for (point = 0; point < POINTS; point++) {
        const Wide x = a.values[point], y = b.values[point];
        result.values[point] = x == UNDEFINED || y == UNDEFINED ? UNDEFINED
                               : sign                           ? x + sign * y
                                                                : x * y;
    }
    return result;
}

static Formula applied(AtomKind kind, Formula a, Formula b) {
    const bool is_unary = kind == ATOM_POWER || kind == ATOM_NONNEGATIVE || kind == ATOM_ZERO;
    const Formula result =
        new_formula(kind == ATOM_BOTH ? poly_and(algebra, a.poly, b.poly)
                                      : apply(kind, a.poly, is_unary ? NULL : b.poly));
    for (point = 0; point < POINTS; point++) {
        /* A larger power could overflow the products around it. */
        const bool is_huge = kind == ATOM_POWER && a.values[point] > 16;
        result.values[point] =
            is_huge ? UNDEFINED : operator_value(kind, a.values[point], b.values[point]);
    }
    return result;
}

static Formula random_wrap(Formula a) {
    static const Type bytes[] = {{.kind = TYPE_INTEGER, .size = 1},
                                 {.kind = TYPE_INTEGER, .size = 1, .is_signed = true}};
    const Type *type = &bytes[random_below(2)];
    const int factor = random_below(2) ? 1 : random_between(-300, 300);
    const Formula result = new_formula(poly_wrap(algebra, type, times(a.poly, factor)));
    for (point = 0; point < POINTS; point++)
        result.values[point] = a.values[point] == UNDEFINED
                                   ? UNDEFINED
                                   : wrapped_value(type, a.values[point] * factor);
    return result;
}

static Formula compared(BinaryOp op, Formula a, Formula b) {
    const Formula result = new_formula(poly_compare(algebra, op, a.poly, b.poly));
    for (point = 0; point < POINTS; point++) {
        const Wide x = a.values[point], y = b.values[point];
        const bool answers[] = {[BINARY_LESS] = (x < y),        [BINARY_GREATER] = (x > y),
                                [BINARY_LESS_EQUAL] = (x <= y), [BINARY_GREATER_EQUAL] = (x >= y),
                                [BINARY_EQUAL] = (x == y),      [BINARY_NOT_EQUAL] = (x != y)};
        result.values[point] = x == UNDEFINED || y == UNDEFINED ? UNDEFINED : answers[op];
    }
    return result;
}

static Formula random_comparison(Formula a, Formula b) {
    return compared((BinaryOp)random_between(BINARY_LESS, BINARY_NOT_EQUAL), a, b);
}

static Formula selected(Formula condition, Formula a, Formula b) {
    const Formula result = new_formula(poly_select(algebra, condition.poly, a.poly, b.poly));
    for (point = 0; point < POINTS; point++) {
        const Wide test = condition.values[point], x = a.values[point], y = b.values[point];
        const bool is_defined = test != UNDEFINED && x != UNDEFINED && y != UNDEFINED;
        result.values[point] = !is_defined ? UNDEFINED : test ? x : y;
    }
    return result;
}

static Formula random_formula(int depth) {
    if (depth == 0 || random_below(5) == 0)
        return random_leaf();
    const Formula a = random_formula(depth - 1), b = random_formula(depth - 1);
    if (random_below(2))
        return random_arithmetic(a, b);
    const AtomKind kind = (AtomKind)random_between(ATOM_MIN, ATOM_SELECT);
    if (kind == ATOM_SELECT)
        return selected(random_comparison(a, random_below(2) ? b : random_leaf()), a, b);
    return kind == ATOM_WRAP ? random_wrap(a) : applied(kind, a, b);
}

START_TEST(a_polynomial_has_the_value_of_its_formula) {
    int kept = 0;
    for (seed = 0; seed < 2 * SEEDS; seed++) {
        start_seed();
        add_counter(add_counter(NULL));
        const Formula formula = random_formula(3);
        const Poly *poly = formula.poly;
        kept += poly != NULL;
        for (point = 0; poly && point < POINTS; point++) {
            const Wide value = formula.values[point];
            if (value == UNDEFINED)
                continue;
            require(value_of(poly) == value, "another value", poly);
            require(poly->outline.low <= value && value <= poly->outline.high,
                    "outside its outline", poly);
        }
    }
    ck_assert_int_gt(kept, SEEDS);
}

START_TEST(substituting_a_counter_is_moving_to_another_point) {
    for (seed = 0; seed < SEEDS; seed++) {
        start_seed();
        add_counter(add_counter(NULL));
        const Formula formula = random_formula(3);
        const Atom *j = poly_atom(variables[J]);
        const Poly *next = poly_substitute(algebra, formula.poly, j, plus(variables[J], 1));
        const Poly *rejoined =
            split_at(algebra, poly_split(algebra, formula.poly, j), variables[J]);
        ck_assert_ptr_eq(rejoined, formula.poly);
        for (point = 0; next && point < POINTS; point++)
            if (coordinate(J) + 1 < COUNTS && formula.values[point + 1] != UNDEFINED)
                require(value_of(next) == formula.values[point + 1], "another value", next);
    }
}

/* Two loops, with guards before, between and inside them. */
typedef struct {
    const Scope *scope;
    bool runs[POINTS];
    /* By pair of inputs: a loop goes beyond the grid, or something in it is undefined. */
    bool is_partial[INPUT_PAIRS];
} Loops;

static int input_pair(void) { return point / (COUNTS * COUNTS); }

static void maybe_add_guard(Loops *loops) {
    if (random_below(3) > 0)
        return;
    const Formula left = random_formula(1), test = random_comparison(left, random_formula(1));
    const bool truth = random_below(2);
    loops->scope = scope_where(algebra, loops->scope, test.poly, truth);
    for (point = 0; point < POINTS; point++) {
        loops->is_partial[input_pair()] |= test.values[point] == UNDEFINED;
        loops->runs[point] &= test.values[point] == truth;
    }
}

/* for (counter = 0; counter * step < bound; counter++) */
static void add_loop(Loops *loops) {
    const int variable = variable_count, step = random_below(2) ? 1 : random_between(2, 3);
    const Formula bound = random_formula(random_between(0, 2));
    loops->scope = add_counter(loops->scope);
    const Poly *counter = variables[variable];
    loops->scope = scope_while(algebra, loops->scope, poly_atom(counter),
                               less(times(counter, step), bound.poly), true);
    for (point = 0; point < POINTS; point++) {
        const Wide limit = bound.values[point];
        loops->is_partial[input_pair()] |= loops->runs[point] && limit > COUNTS * step;
        loops->runs[point] &= limit != UNDEFINED && coordinate(variable) * step < limit;
    }
}

static Loops *random_loops(void) {
    Loops *loops = ARENA_NEW(algebra->arena, Loops);
    loops->scope = scope_everywhere(algebra);
    for (point = 0; point < POINTS; point++)
        loops->runs[point] = true;
    maybe_add_guard(loops);
    while (variable_count < VARIABLES) {
        add_loop(loops);
        maybe_add_guard(loops);
    }
    return loops;
}

/* With `only_inputs`, leaves out the facts on counters. */
static bool facts_hold(const Scope *scope, bool only_inputs) {
    for (; scope; scope = scope->parent)
        if (scope->fact && (!only_inputs || poly_is_invariant(scope->fact)) &&
            value_of(scope->fact) < 0)
            return false;
    return true;
}

START_TEST(a_scope_holds_where_its_code_runs_and_without_doubt_only_there) {
    int exact = 0;
    for (seed = 0; seed < SEEDS; seed++) {
        start_seed();
        const Loops *loops = random_loops();
        const Scope *scope = loops->scope;
        exact += scope && !scope->is_doubtful;
        for (point = 0; point < POINTS; point++) {
            if (loops->runs[point])
                require(scope && facts_hold(scope, false), "the scope leaves it out", NULL);
            else if (scope && !scope->is_doubtful && !loops->is_partial[input_pair()])
                require(!facts_hold(scope, false), "the scope takes it in", NULL);
        }
    }
    ck_assert_int_gt(exact, SEEDS / 3);
}

static Wide least_value(const Loops *loops, Formula formula) {
    Wide least = UNDEFINED;
    for (point = 0; point < POINTS; point++)
        if (loops->runs[point] && formula.values[point] < least)
            least = formula.values[point];
    return least;
}

/* The claims are the nearest that are false and that may be true. */
START_TEST(the_prover_shows_nothing_false) {
    int proved = 0;
    for (seed = 0; seed < SEEDS; seed++) {
        start_seed();
        const Loops *loops = random_loops();
        for (int claim = 0; claim < 8; claim++) {
            const Formula formula = random_formula(2);
            const Wide least = least_value(loops, formula);
            if (least == UNDEFINED)
                continue;
            const Poly *wrong = plus(formula.poly, -least - 1);
            require(!proves(algebra, loops->scope, wrong), "proved, but -1 somewhere", wrong);
            proved += proves(algebra, loops->scope, plus(wrong, 1));
        }
    }
    ck_assert_int_gt(proved, SEEDS);
}

START_TEST(simplifying_keeps_the_value_within_the_scope) {
    int changed = 0;
    for (seed = 0; seed < SEEDS; seed++) {
        start_seed();
        const Loops *loops = random_loops();
        const Formula formula = random_formula(3);
        const Poly *simple = simplified(algebra, loops->scope, formula.poly);
        changed += simple != formula.poly;
        for (point = 0; simple && point < POINTS; point++)
            if (loops->runs[point] && formula.values[point] != UNDEFINED)
                require(value_of(simple) == formula.values[point], "another value", simple);
    }
    ck_assert_int_gt(changed, 0);
}

/* For one pair of inputs. */
static void check_extreme(const Loops *loops, Formula formula, int pair, const Poly *extreme,
                          int sign, bool must_be_reached) {
    point = pair * COUNTS * COUNTS;
    const Wide bound = value_of(extreme);
    bool is_reached = false;
    must_be_reached &= !loops->is_partial[pair] && facts_hold(loops->scope, true);
    for (; bound != UNDEFINED && input_pair() == pair; point++) {
        const Wide value = formula.values[point];
        if (!loops->runs[point])
            continue;
        require(value == UNDEFINED || sign * (bound - value) >= 0, "not a bound", extreme);
        is_reached |= value == bound || value == UNDEFINED;
    }
    point = pair * COUNTS * COUNTS;
    require(is_reached || !must_be_reached || bound == UNDEFINED, "not reached", extreme);
}

START_TEST(extremes_bound_every_value_and_are_reached_if_they_say_so) {
    int reached = 0;
    for (seed = 0; seed < SEEDS; seed++) {
        start_seed();
        const Loops *loops = random_loops();
        for (int turn = 0; loops->scope && turn < 6; turn++) {
            const Formula formula = random_formula(random_between(2, 3));
            const bool is_upper = turn % 2;
            bool is_reached = !loops->scope->is_doubtful;
            const Poly *extreme =
                extreme_in(algebra, loops->scope, formula.poly, is_upper, &is_reached);
            require(!extreme || poly_is_invariant(extreme), "not invariant", extreme);
            reached += extreme && is_reached;
            for (int pair = 0; extreme && pair < INPUT_PAIRS; pair++)
                check_extreme(loops, formula, pair, extreme, is_upper ? 1 : -1, is_reached);
        }
    }
    ck_assert_int_gt(reached, SEEDS);
}

/* Some coefficients are large enough for elimination to overflow. */
static const Poly *random_fact(void) {
    const Poly *fact = number(random_between(-6, 6));
    for (int count = random_between(1, 3); count > 0; count--) {
        const Poly *term = variables[random_below(VARIABLES)];
        if (random_below(8) == 0)
            term = product(term, variables[random_below(VARIABLES)]);
        const Wide scale = random_below(8) ? 1 : ((Wide)1 << random_between(20, 70)) + 1;
        fact = sum(fact, times(term, scale * random_between(-3, 3)));
    }
    return fact;
}

static bool all_hold(const PolyVec *facts) {
    VEC_EACH (fact, *facts)
        if (value_of(*fact) < 0)
            return false;
    return true;
}

START_TEST(a_system_loses_no_solution) {
    int refuted = 0, implied = 0;
    for (seed = 0; seed < 4 * SEEDS; seed++) {
        start_seed();
        add_counter(add_counter(NULL));
        PolyVec facts = {0}, invariants = {0};
        for (int count = random_between(2, 8); count > 0; count--) {
            const Poly *fact = random_fact();
            VEC_PUSH(algebra->arena, facts, fact);
            if (random_below(6) == 0)
                VEC_PUSH(algebra->arena, facts, times(fact, -1));
        }
        const Poly *claim = random_fact();
        const bool may_hold = system_may_hold(algebra, &facts, &invariants);
        const bool is_implied = system_implies(algebra, &facts, claim);
        refuted += !may_hold;
        implied += may_hold && is_implied;
        for (point = 0; point < POINTS; point++) {
            if (!all_hold(&facts))
                continue;
            require(may_hold, "a solution", NULL);
            require(all_hold(&invariants), "against what was left of the system", NULL);
            require(!is_implied || value_of(claim) >= 0, "implied, but negative", claim);
        }
    }
    ck_assert_int_gt(refuted, SEEDS / 2);
    ck_assert_int_gt(implied, SEEDS / 10);
}

Suite *test_suite(void) {
    TCase *tests = tcase_create("algebra_property");
    tcase_add_checked_fixture(tests, algebra_set_up, algebra_tear_down);
    tcase_add_test(tests, a_polynomial_has_the_value_of_its_formula);
    tcase_add_test(tests, substituting_a_counter_is_moving_to_another_point);
    tcase_add_test(tests, a_scope_holds_where_its_code_runs_and_without_doubt_only_there);
    tcase_add_test(tests, the_prover_shows_nothing_false);
    tcase_add_test(tests, simplifying_keeps_the_value_within_the_scope);
    tcase_add_test(tests, extremes_bound_every_value_and_are_reached_if_they_say_so);
    tcase_add_test(tests, a_system_loses_no_solution);
    Suite *suite = suite_create("algebra_property");
    suite_add_tcase(suite, tests);
    return suite;
}
