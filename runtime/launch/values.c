#include "launch/values.h"

#include "base/settings.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

_Static_assert((long)GPUPP_CYCLIC == GPUPP_SCHEDULE_CYCLIC &&
                   (long)GPUPP_BLOCKED == GPUPP_SCHEDULE_BLOCKED,
               "a config's schedule is passed on as it is");

/* What the running gpu_defaults statements say together. */
static _Thread_local gpupp_clauses scoped_defaults;

static pthread_mutex_t process_defaults_lock = PTHREAD_MUTEX_INITIALIZER;
static ShapeValues process_defaults;
static atomic_bool has_process_defaults;

static Sizes sizes_of_clause(int count, const long *size) {
    Sizes sizes = {.count = count};
    for (int i = 0; i < count; i++)
        sizes.size[i] = size[i];
    return sizes;
}

/* Sizes in which zero means unset. */
static Sizes sizes_of(long x, long y, long z, const char *origin) {
    if (!x && !y && !z)
        return (Sizes){0};
    return (Sizes){.count = z   ? 3
                            : y ? 2
                                : 1,
                   .size = {x ? x : 1, y ? y : 1, z ? z : 1},
                   .origin = origin};
}

static bool says_nothing(const gpupp_clauses *clauses) {
    return !clauses->block_axes && !clauses->grid_axes && !clauses->has_iters_per_thread &&
           !clauses->schedule && !clauses->config;
}

bool gpupp_has_values(const gpupp_clauses *clauses) {
    const Settings *settings = gpupp_settings();
    return !says_nothing(clauses) || !says_nothing(&scoped_defaults) ||
           atomic_load(&has_process_defaults) || settings->block_size || settings->iters_per_thread;
}

static ShapeValues values_of_clauses(const gpupp_clauses *clauses) {
    return (ShapeValues){.block = sizes_of_clause(clauses->block_axes, clauses->block_size),
                         .grid = sizes_of_clause(clauses->grid_axes, clauses->grid_size),
                         .iters_per_thread = sizes_of_clause(clauses->has_iters_per_thread != 0,
                                                             &clauses->iters_per_thread),
                         .schedule = clauses->schedule};
}

ShapeValues gpupp_values_of_config(const gpupp_config *config, const char *origin) {
    return (ShapeValues){
        .block = sizes_of(config->block.x, config->block.y, config->block.z, origin),
        .grid = sizes_of(config->grid.x, config->grid.y, config->grid.z, origin),
        .overall = sizes_of(config->overall.x, config->overall.y, config->overall.z, origin),
        .iters_per_thread = sizes_of(config->iters_per_thread, 0, 0, origin),
        .schedule = config->schedule};
}

static void fill_gaps(ShapeValues *values, const ShapeValues *from) {
    if (!values->block.count)
        values->block = from->block;
    if (!values->grid.count)
        values->grid = from->grid;
    if (!values->overall.count)
        values->overall = from->overall;
    if (!values->iters_per_thread.count)
        values->iters_per_thread = from->iters_per_thread;
    if (!values->schedule)
        values->schedule = from->schedule;
}

ShapeValues gpupp_given_values(const gpupp_clauses *clauses) {
    ShapeValues values = values_of_clauses(clauses);
    if (clauses->config) {
        ShapeValues configured = gpupp_values_of_config(clauses->config, " (from config=)");
        fill_gaps(&values, &configured);
    }
    return values;
}

ShapeValues gpupp_default_values(void) {
    ShapeValues values = values_of_clauses(&scoped_defaults);
    if (atomic_load(&has_process_defaults)) {
        pthread_mutex_lock(&process_defaults_lock);
        fill_gaps(&values, &process_defaults);
        pthread_mutex_unlock(&process_defaults_lock);
    }
    const Settings *settings = gpupp_settings();
    if (!values.block.count)
        values.block = sizes_of(settings->block_size, 0, 0, NULL);
    if (!values.iters_per_thread.count)
        values.iters_per_thread = sizes_of(settings->iters_per_thread, 0, 0, NULL);
    return values;
}

static void check(const char *place, const ShapeValues *values) {
    ShapeMessage message;
    if (!gpupp_shape_check_values(values, &message))
        gpupp_fail(place, "%s", message.text);
}

void gpupp_set_defaults(const gpupp_config *defaults) {
    ShapeValues values = defaults ? gpupp_values_of_config(defaults, NULL) : (ShapeValues){0};
    check(__func__, &values);
    if (values.grid.count || values.overall.count)
        gpupp_fail(__func__, "a grid or an overall size cannot be a default, since it depends on "
                             "the loop; give it with config=");
    pthread_mutex_lock(&process_defaults_lock);
    process_defaults = values;
    atomic_store(&has_process_defaults, defaults != NULL);
    pthread_mutex_unlock(&process_defaults_lock);
}

void gpupp_defaults_enter(gpupp_defaults_scope *scope, const char *place) {
    const gpupp_clauses inner = scope->clauses;
    ShapeValues values = values_of_clauses(&inner);
    check(place, &values);

    scope->clauses = scoped_defaults;
    if (inner.block_axes) {
        scoped_defaults.block_axes = inner.block_axes;
        memcpy(scoped_defaults.block_size, inner.block_size, sizeof inner.block_size);
    }
    if (inner.has_iters_per_thread) {
        scoped_defaults.has_iters_per_thread = true;
        scoped_defaults.iters_per_thread = inner.iters_per_thread;
    }
    if (inner.schedule)
        scoped_defaults.schedule = inner.schedule;
}

void gpupp_defaults_leave(gpupp_defaults_scope *scope) { scoped_defaults = scope->clauses; }
