/* Seeded random requests: each gets a shape that keeps every promise, or a remedy that works. */
#include "shape_support.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REQUESTS = 10000 };

typedef unsigned __int128 Wide;

typedef struct {
    gpupp_site site;
    ShapeRequest request;
    ShapeLimits limits;
} Problem;

static uint64_t seed;

static uint64_t below(uint64_t bound) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (seed >> 24) % bound;
}

static uint64_t random_extent(int dimensions) {
    switch (below(8)) {
    case 0: return ((uint64_t)1 << (dimensions < 3 ? 31 : 21)) - 2 + below(4);
    case 1: return dimensions == 1 ? UINT64_MAX - below(3) : 65534 + below(4);
    case 2: return 1 + below(1000000);
    case 3: return (uint64_t)1 << below(13);
    default: return 1 + below(300);
    }
}

static Sizes random_sizes(uint64_t most) {
    Sizes sizes = {.count = below(2) ? 1 : 2 + (long)below(2)};
    for (int i = 0; i < sizes.count; i++)
        sizes.size[i] = 1 + (long)below(sizes.count == 1 ? most : 9);
    return sizes;
}

static void randomise_values(ShapeValues *values, uint64_t most_threads) {
    if (below(3) == 0)
        values->block = random_sizes(most_threads);
    if (below(3) == 0)
        values->iters_per_thread = (Sizes){.count = 1, .size = {1 + (long)below(40)}};
    values->schedule = below(2) ? GPUPP_SCHEDULE_UNSET : 1 + (long)below(2);
}

static void randomise(Problem *problem) {
    static const char *const orders[] = {"",   "x",  "y",   "z",   "xy",  "xz",  "yx",  "yz",
                                         "zx", "zy", "xyz", "xzy", "yxz", "yzx", "zxy", "zyx"};
    *problem = (Problem){.site = {.unroll = below(2) ? 1 : 4, .pack = 16},
                         .request = {.site = &problem->site, .may_pack = (long)below(2)},
                         .limits = limits_for_kernel(below(2) ? 1024 : 32 * (4 + (int)below(28)))};
    gpupp_mapping *mapping = &problem->site.mapping;
    snprintf(mapping->axes, sizeof mapping->axes, "%s", orders[below(3) ? below(16) : 0]);
    mapping->dimensions = 1 + (mapping->axes[0] ? (int)below(strlen(mapping->axes)) : 0);
    mapping->level = below(2) ? GPUPP_LEVEL_GLOBAL : (int)below(3);
    mapping->fit = below(2) ? GPUPP_FIT_LOOP : (int)below(3);
    for (int d = 0; d < mapping->dimensions; d++)
        problem->request.extent[d] = random_extent(mapping->dimensions);
    problem->site.partial_bytes = below(4) ? 0 : 8;
    problem->request.section_bytes = below(8) ? 0 : below(300000);
    problem->request.scratch_bytes = below(8) ? 0 : below(100000);
    randomise_values(&problem->request.given, 64);
    randomise_values(&problem->request.defaults, 3000);
    if (mapping->level != GPUPP_LEVEL_THREAD && below(3) == 0)
        problem->request.given.grid = random_sizes(5000);
    /* What is given is within the limits, which other tests break. */
    const long *block = problem->request.given.block.size;
    if (block[0] * block[1] * block[2] > problem->limits.kernel.threads_per_block)
        problem->request.given.block.count = 2;
}

static Wide positions(const gpupp_mapping *mapping, const LaunchShape *shape, int dimension) {
    const char *axes = mapping->axes[0] ? mapping->axes : "xyz";
    int end = dimension == mapping->dimensions - 1 ? (int)strlen(axes) : dimension + 1;
    Wide count = 1;
    for (int i = dimension; i < end; i++)
        count *= (Wide)shape->grid[axes[i] - 'x'] *
                 (mapping->level == GPUPP_LEVEL_BLOCK ? 1 : shape->block[axes[i] - 'x']);
    return count;
}

/* How many items position 0 runs, which no other exceeds, by the rules of gpupp_work. */
static Wide items_of_first(const Problem *problem, const Shape *shape, int d) {
    const gpupp_mapping *mapping = &problem->site.mapping;
    Wide total = positions(mapping, &shape->launch, d);
    Wide run = shape->per_thread[d];
    Wide spacing = shape->schedule[d] == GPUPP_SCHEDULE_BLOCKED ? 1 : total;
    if (shape->schedule[d] == GPUPP_SCHEDULE_TILED)
        spacing = mapping->axes[0] ? shape->launch.block[mapping->axes[0] - 'x']
                                   : shape->threads_per_block;
    Wide extent = problem->request.extent[d];
    Wide last_run = (extent % (total * run) + spacing - 1) / spacing;
    return extent / (total * run) * run + (last_run < run ? last_run : run);
}

static bool is_within_limits(const Problem *problem, const Shape *shape) {
    for (int axis = 0; axis < 3; axis++)
        if (shape->launch.block[axis] < 1 || shape->launch.block[axis] > h100.block[axis] ||
            shape->launch.grid[axis] < 1 || shape->launch.grid[axis] > h100.grid[axis])
            return false;
    return shape->threads_per_block <= (uint64_t)problem->limits.kernel.threads_per_block &&
           shape->launch.shared_bytes <= h100.shared_per_block &&
           (problem->site.mapping.level != GPUPP_LEVEL_THREAD || shape->blocks == 1);
}

static bool is_as_given(const Sizes *given, const unsigned size[3]) {
    if (given->count == 1)
        return (long)size[0] * size[1] * size[2] == given->size[0];
    for (int axis = 0; axis < 3 && given->count; axis++)
        if (size[axis] != (axis < given->count ? given->size[axis] : 1))
            return false;
    return true;
}

static const char *broken_along(const Problem *problem, const Shape *shape, int d) {
    const gpupp_mapping *mapping = &problem->site.mapping;
    const ShapeRequest *request = &problem->request;
    Wide total = positions(mapping, &shape->launch, d);
    uint64_t run = shape->per_thread[d];
    if (run < 1 || run > request->extent[d])
        return "a run is empty, or longer than the loop";
    if (mapping->fit != GPUPP_FIT_LOOP && (total < request->extent[d] || run != 1))
        return "a direct fit misses iterations";
    if (mapping->fit == GPUPP_FIT_EXACT && total != request->extent[d])
        return "an exact fit has threads to spare";
    if (request->given.schedule && run > 1 && shape->schedule[d] != request->given.schedule)
        return "the schedule was changed";
    if (request->given.schedule == GPUPP_SCHEDULE_BLOCKED && total * run < request->extent[d])
        return "a blocked thread has two runs";
    if (shape->schedule[d] == GPUPP_SCHEDULE_TILED &&
        (mapping->level != GPUPP_LEVEL_GLOBAL || strlen(mapping->axes) > 1))
        return "tiles where there can be none";
    return NULL;
}

static const char *broken_promise(const Problem *problem, const Shape *shape) {
    const ShapeValues *given = &problem->request.given;
    if (!is_within_limits(problem, shape))
        return "a limit is exceeded";
    if (!is_as_given(&given->block, shape->launch.block) ||
        !is_as_given(&given->grid, shape->launch.grid))
        return "a clause was changed";
    if (shape->is_packed && (given->schedule || given->iters_per_thread.count))
        return "packed against a clause";
    Wide items = 1;
    for (int d = 0; d < problem->site.mapping.dimensions; d++) {
        if (broken_along(problem, shape, d))
            return broken_along(problem, shape, d);
        items *= items_of_first(problem, shape, d);
    }
    if (given->iters_per_thread.count && items > (Wide)given->iters_per_thread.size[0])
        return "a thread runs more than iters_per_thread";
    return NULL;
}

static bool resolve(const Problem *problem, Shape *shape, ShapeMessage *message) {
    return gpupp_shape_resolve(&problem->request, &problem->limits, shape, message);
}

START_TEST(shapes_keep_every_promise) {
    seed = 1;
    int resolved = 0;
    for (int i = 0; i < REQUESTS; i++) {
        Problem problem;
        Shape shape;
        ShapeMessage message;
        randomise(&problem);
        if (!resolve(&problem, &shape, &message))
            continue;
        resolved++;
        if (broken_promise(&problem, &shape))
            ck_abort_msg("request %d: %s", i, broken_promise(&problem, &shape));
    }
    ck_assert_int_gt(resolved, REQUESTS / 2);
}
END_TEST

START_TEST(defaults_never_cause_an_error) {
    seed = 2;
    for (int i = 0; i < REQUESTS; i++) {
        Problem problem;
        Shape shape;
        ShapeMessage message;
        randomise(&problem);
        if (resolve(&problem, &shape, &message))
            continue;
        problem.request.defaults = (ShapeValues){0};
        if (resolve(&problem, &shape, &message))
            ck_abort_msg("request %d fails only with its defaults", i);
    }
}
END_TEST

START_TEST(threads_loop_to_cover_any_trip_count) {
    seed = 3;
    for (int i = 0; i < REQUESTS; i++) {
        Problem problem;
        Shape shape;
        ShapeMessage message;
        randomise(&problem);
        problem.site.mapping.fit = GPUPP_FIT_LOOP;
        problem.request.given.iters_per_thread = (Sizes){0};
        if (!resolve(&problem, &shape, &message))
            ck_abort_msg("request %d: %s", i, message.text);
    }
}
END_TEST

static void take_clause(const char *advice, const char *name, Sizes *sizes) {
    const char *text = strstr(advice, name);
    if (!text)
        return;
    char *end = (char *)text + strlen(name);
    bool is_list = *end == '(';
    *sizes = (Sizes){0};
    do
        sizes->size[sizes->count++] = strtol(end + is_list, &end, 10);
    while (is_list && *end == ',');
}

/* Applies the first of the alternatives after "; use". */
static void follow_advice(Problem *problem, ShapeMessage message) {
    char *advice = strstr(message.text, "; use ");
    ck_assert_msg(advice != NULL, "no advice in: %s", message.text);
    char *alternative = strstr(advice, ", or ");
    if (alternative)
        *alternative = '\0';
    take_clause(advice, "block_size=", &problem->request.given.block);
    take_clause(advice, "grid_size=", &problem->request.given.grid);
    take_clause(advice, "iters_per_thread=", &problem->request.given.iters_per_thread);
    if (strstr(advice, ".loop"))
        problem->site.mapping.fit = GPUPP_FIT_LOOP;
}

START_TEST(the_value_that_a_message_offers_works) {
    seed = 4;
    int followed = 0;
    for (int i = 0; i < REQUESTS / 3; i++) {
        Problem problem;
        Shape shape;
        ShapeMessage message;
        ShapeMessage second;
        randomise(&problem);
        /* One fault at a time, and no count that a clause cannot hold. */
        problem.site.partial_bytes = 0;
        if (problem.site.mapping.fit != GPUPP_FIT_LOOP)
            problem.request.given.iters_per_thread = (Sizes){0};
        if (problem.request.extent[0] > INT64_MAX || resolve(&problem, &shape, &message))
            continue;
        follow_advice(&problem, message);
        if (!resolve(&problem, &shape, &second))
            ck_abort_msg("request %d: %s\nthen: %s", i, message.text, second.text);
        followed++;
    }
    ck_assert_int_gt(followed, REQUESTS / 30);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("shape properties");
    TCase *properties = tcase_create("properties");
    tcase_set_timeout(properties, 120);
    tcase_add_test(properties, shapes_keep_every_promise);
    tcase_add_test(properties, defaults_never_cause_an_error);
    tcase_add_test(properties, threads_loop_to_cover_any_trip_count);
    tcase_add_test(properties, the_value_that_a_message_offers_works);
    suite_add_tcase(suite, properties);
    return suite;
}
