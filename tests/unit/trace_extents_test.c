/* Each loop is both traced and run, for all small n and m. The extents must cover the bytes that it
 * stores, and be as sure of them as they say. */
#include "algebra_support.h"
#include "trace_support.h"

#include <check.h>
#include <string.h>

/* Each has the strongest reach that it must get. */
// clang-format off
#define LOOPS(X)                                                                                   \
    X(plain, REACH_FILLED, for (int i = m; i < n; i++) a[i] = 1;)                                  \
    X(downwards, REACH_FILLED, for (int i = n; i >= m; i--) a[n - i] = 1;)                         \
    X(by_pointer, REACH_FILLED, for (char *p = a + m; p < a + n; p++) *p = 1;)                     \
    X(in_pairs, REACH_FILLED, for (int i = 0; i < n; i += 2) a[i] = a[i + 1] = 1;)                 \
    X(any_stride, REACH_FILLED, for (int i = 0; i < n; i++) a[i * m] = 1;)                         \
    X(rows, REACH_FILLED,                                                                          \
      for (int i = 0; i < n; i++) for (int j = 0; j < 4; j++) a[i * m + j] = 1;)                   \
    X(tiles, REACH_CERTAIN,                                                                        \
      for (int t = 0; t < n; t += 4) for (int i = t; i < t + 4 && i < n; i++) a[i] = 1;)           \
    X(guarded, REACH_FILLED, for (int i = 0; i < n; i++) if (i > m && i < 5) a[i] = 1;)            \
    X(once, REACH_ANYWHERE, int i = m; do a[i] = 1; while (++i < n);)                              \
    X(afterwards, REACH_FILLED, int i = 0; while (i < n) i += 3; a[i] = 1;)                        \
    X(stepped, REACH_CERTAIN, for (int i = m; i <= n; i += 3) a[i] = 1;)                           \
    X(triangle, REACH_CERTAIN,                                                                     \
      for (int i = 0; i < n; i++) for (int j = m; j < i; j++) a[i * n + j] = 1;)                   \
    X(halved, REACH_CERTAIN, for (int i = m; i < n; i++) a[i / 2] = 1;)                            \
    X(clamped, REACH_CERTAIN, for (int i = 0; i < n; i++) a[i < m ? i : m] = 1;)                   \
    X(cyclic, REACH_POSSIBLE, for (int i = m; i < n; i++) a[i % 3] = 1;)                           \
    X(sieved, REACH_POSSIBLE, for (int i = 0; i < n; i++) if (i % 3 == 1) a[i] = 1;)               \
    X(cut_short, REACH_POSSIBLE, for (int i = 0; i < n; i++) { if (i == m) break; a[i] = 1; })     \
    X(narrowed, REACH_POSSIBLE, for (int i = m; i < n; i++) a[(unsigned char)i] = 1;)              \
    X(wrapping, REACH_FILLED,                                                                      \
      for (unsigned i = (unsigned)m; i != (unsigned)n + 9; i++) a[(int)i] = 1;)                    \
    X(wide, REACH_ANYWHERE,                                                                        \
      for (int i = m; i < n; i++) a[__extension__(long)(unsigned __int128)i] = 1;)
// clang-format on

#define AS_FUNCTION(name, reach, ...)                                                              \
    static void name(char *a, int n, int m) {                                                      \
        (void)m;                                                                                   \
        __VA_ARGS__                                                                                \
    }
#define AS_ROW(name, reach, ...) {name, reach, #__VA_ARGS__},

LOOPS(AS_FUNCTION)

static const struct {
    void (*run)(char *a, int n, int m);
    Reach reach;
    const char *text;
} loops[] = {LOOPS(AS_ROW)};

enum { LOWEST = -3, HIGHEST_N = 9, HIGHEST_M = 6, MARGIN = 300 };

static struct {
    int n, m;
} given;

static Wide input_value(const Atom *atom) {
    return strcmp(atom->expr->symbol->name, "n") == 0 ? given.n : given.m;
}

static bool applies(const Extent *extent) {
    VEC_EACH (condition, extent->conditions)
        if (poly_value(*condition, input_value) < 0)
            return false;
    return true;
}

/* What is wrong with the extents, or NULL. */
static const char *find_fault(const Extents *extents, const char *stored) {
    bool is_covered[2 * MARGIN] = {false};
    VEC_EACH (extent, *extents) {
        if (!applies(extent))
            continue;
        if (extent->reach == REACH_ANYWHERE)
            return NULL;
        const Wide begin = poly_value(extent->begin, input_value) + MARGIN;
        const Wide end = poly_value(extent->end, input_value) + MARGIN;
        for (int at = 0; at < 2 * MARGIN; at++) {
            const bool is_inside = begin <= at && at < end, is_end = at == begin || at == end - 1;
            is_covered[at] |= is_inside;
            if (extent->reach == REACH_FILLED && is_inside && !stored[at])
                return "a filled extent has a gap";
            if (extent->reach == REACH_CERTAIN && is_end && !stored[at])
                return "the end of a certain extent is not reached";
        }
    }
    for (int at = 0; at < 2 * MARGIN; at++)
        if (stored[at] && !is_covered[at])
            return "a store is not covered";
    return NULL;
}

START_TEST(extents_agree_with_the_stores_that_are_made) {
    const char *text = loops[_i].text;
    Arena *arena = arena_new();
    const Trace *trace =
        trace_source(arena, arena_printf(arena, "void f(char *a, int n, int m) { %s }", text));
    AccessVec accesses = {0};
    VEC_EACH (access, trace->accesses)
        VEC_PUSH(arena, accesses, *access);
    const Extents extents = extents_of(trace, &accesses, false);

    Reach strongest = REACH_ANYWHERE;
    VEC_EACH (extent, extents)
        strongest = extent->reach < strongest ? extent->reach : strongest;
    ck_assert_msg(strongest <= loops[_i].reach, "%s: its reach is only %d", text, (int)strongest);

    for (given.n = LOWEST; given.n <= HIGHEST_N; given.n++)
        for (given.m = LOWEST; given.m <= HIGHEST_M; given.m++) {
            char stored[2 * MARGIN] = {0};
            loops[_i].run(stored + MARGIN, given.n, given.m);
            const char *fault = find_fault(&extents, stored);
            ck_assert_msg(!fault, "%s: at n = %d, m = %d, %s", text, given.n, given.m, fault);
        }
    arena_free(arena);
}

Suite *test_suite(void) {
    TCase *tests = tcase_create("trace_extents");
    tcase_add_loop_test(tests, extents_agree_with_the_stores_that_are_made, 0,
                        (int)COUNT_OF(loops));
    Suite *suite = suite_create("trace_extents");
    suite_add_tcase(suite, tests);
    return suite;
}
