#include "launch/site.h"

#include "base/clock.h"
#include "base/quick.h"
#include "base/range.h"
#include "base/settings.h"
#include "launch/values.h"

#include <stdlib.h>
#include <string.h>

void gpupp_site_error(const gpupp_site *site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    gpupp_fail_with(site->place, format, arguments);
}

SiteState *gpupp_site_new_state(gpupp_site *site) {
    if (site->abi_version != GPUPP_ABI_VERSION)
        gpupp_fail(site->place,
                   "this file was translated by a gpupp with interface version %d, but the runtime "
                   "has version %d; rebuild the whole program with one release",
                   site->abi_version, GPUPP_ABI_VERSION);
    SiteState *state = gpupp_need(site->place, calloc(1, sizeof *state));
    pthread_mutex_init(&state->lock, NULL);
    pthread_mutex_init(&state->verdicts.lock, NULL);
    state->loop = gpupp_loop_add(site->place, site->traits & GPUPP_RECURSES, state);
    /* If another thread came first, this record stays on the list, unused. */
    SiteState *first = NULL;
    return __atomic_compare_exchange_n(&site->state, &first, state, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE)
               ? state
               : first;
}

static BackendStatus query_limits(const gpupp_site *site, KernelLimits *tightest, int *team_block) {
    BackendStatus status = gpupp_backend.kernel_limits(&site->kernels[GPUPP_GENERAL], tightest);
    for (int variant = GPUPP_GENERAL + 1; variant < GPUPP_VARIANT_COUNT; variant++) {
        if (status != BACKEND_OK || !site->kernels[variant].entry)
            continue;
        KernelLimits limits = *tightest;
        status = gpupp_backend.kernel_limits(&site->kernels[variant], &limits);
        if (variant >= GPUPP_TEAMED) {
            *team_block = *team_block && *team_block < limits.threads_per_block
                              ? *team_block
                              : limits.threads_per_block;
        } else if (limits.threads_per_block < tightest->threads_per_block) {
            tightest->threads_per_block = limits.threads_per_block;
            tightest->registers_per_thread = limits.registers_per_thread;
        }
        if (limits.local_bytes > tightest->local_bytes)
            tightest->local_bytes = limits.local_bytes;
        if (limits.static_shared_bytes > tightest->static_shared_bytes)
            tightest->static_shared_bytes = limits.static_shared_bytes;
    }
    return status;
}

static void explain_missing_code(const gpupp_site *site) {
    static atomic_bool has_said_why;
    if (gpupp_settings()->offload == OFFLOAD_REQUIRE)
        gpupp_fail(site->place, "GPUPP_OFFLOAD=require, but this GPU cannot run the loop: %s",
                   gpupp_backend.last_error());
    if (!atomic_exchange(&has_said_why, true))
        gpupp_say("%s: loops that this GPU cannot run stay on the host: %s", site->place,
                  gpupp_backend.last_error());
}

static void reserve_resources(const gpupp_site *site) {
    size_t stack_bytes = gpupp_settings()->stack_bytes;
    if (site->traits & GPUPP_RECURSES)
        gpupp_check(gpupp_backend.reserve_stack(stack_bytes), site->place,
                    "give every thread a stack of %zu bytes (lower GPUPP_STACK_SIZE)", stack_bytes);
}

OUT_OF_LINE static bool load(const gpupp_site *site, SiteState *state, unsigned generation) {
    KernelLimits limits = {0};
    int team_block = 0;
    const Doing before = gpupp_clock_switch(DOING_START_UP);
    BackendStatus status = query_limits(site, &limits, &team_block);
    gpupp_clock_switch(before);
    if (status == BACKEND_FAILED) {
        explain_missing_code(site);
        return false;
    }
    gpupp_check(status, site->place, "load the kernel");
    reserve_resources(site);
    for (int variant = 0; variant < GPUPP_VARIANT_COUNT; variant++)
        if (gpupp_backend.shortcut_to && site->kernels[variant].entry)
            state->shortcuts[variant] = gpupp_backend.shortcut_to(&site->kernels[variant]);
    pthread_mutex_lock(&state->lock);
    state->limits = limits;
    state->team_block =
        team_block < limits.threads_per_block ? team_block : limits.threads_per_block;
    state->reserved_shared_bytes = 0;
    state->last_request = (ShapeRequest){0};
    pthread_mutex_unlock(&state->lock);
    atomic_store(&state->loaded_generation, generation);
    return true;
}

bool gpupp_site_load(gpupp_site *site, const Device *device) {
    SiteState *state = gpupp_site_state(site);
    return atomic_load(&state->loaded_generation) == device->generation ||
           load(site, state, device->generation);
}

/* One resolution, under the site's lock. The back end's first failure waits until that is released.
 */
typedef struct {
    const gpupp_site *site;
    SiteState *state;
    int variant;
    BackendStatus status;
} Query;

static void reserve_shared(Query *query, size_t bytes) {
    if (bytes <= query->state->reserved_shared_bytes)
        return;
    for (int variant = 0; variant < GPUPP_VARIANT_COUNT; variant++)
        if (query->status == BACKEND_OK && query->site->kernels[variant].entry)
            query->status = gpupp_backend.reserve_shared(&query->site->kernels[variant], bytes);
    if (query->status == BACKEND_OK)
        query->state->reserved_shared_bytes = bytes;
}

static int blocks_per_processor(void *context, int threads, size_t shared_bytes) {
    Query *query = context;
    Occupancy *last = &query->state->last_occupancy[query->variant];
    if (last->threads == threads && last->shared_bytes == shared_bytes)
        return last->blocks;
    reserve_shared(query, shared_bytes);
    int blocks = 1;
    if (query->status == BACKEND_OK)
        query->status = gpupp_backend.blocks_per_processor(&query->site->kernels[query->variant],
                                                           threads, shared_bytes, &blocks);
    if (query->status == BACKEND_OK)
        *last = (Occupancy){.threads = threads, .blocks = blocks, .shared_bytes = shared_bytes};
    return blocks;
}

/* A default that counts a thread's iterations leaves nothing to share. */
static TeamRoom room_for_teams(Query *query, const Device *device, const ShapeRequest *request,
                               const Shape *plain) {
    const bool is_fixed = request->given.block.count || request->defaults.block.count;
    const uint64_t most = query->site->team_traits & (GPUPP_TEAM_KEEPS_ORDER | GPUPP_TEAM_SPLITS)
                              ? lesser(GPUPP_TEAM_BLOCK, (uintptr_t)query->state->team_block)
                              : (uint64_t)query->state->team_block;
    const uint64_t block = is_fixed ? plain->threads_per_block
                           : query->site->traits & GPUPP_SERIAL && most == GPUPP_WIDE_TEAM_BLOCK
                               ? most
                               : GPUPP_TEAM_BLOCK;
    if (request->defaults.iters_per_thread.count || request->defaults.schedule ||
        request->given.block.count > 1 || request->defaults.block.count > 1 ||
        block % (uint64_t)greater(4, (uintptr_t)device->limits.warp_size) != 0 || block > most)
        return (TeamRoom){0};
    query->variant = GPUPP_TEAMED;
    const int resident = blocks_per_processor(query, (int)block, 0);
    return (TeamRoom){resident ? (unsigned)block : 0, is_fixed,
                      (unsigned)(resident * device->limits.processors)};
}

static bool resolve(Query *query, const Device *device, ShapeRequest request, Shapes *shapes,
                    ShapeMessage *message) {
    const ShapeLimits limits = {.device = &device->limits,
                                .kernel = query->state->limits,
                                .blocks_per_processor = blocks_per_processor,
                                .context = query};
    *shapes = (Shapes){0};
    query->variant = GPUPP_PACKED;
    if (request.may_pack && !gpupp_shape_resolve(&request, &limits, &shapes->packed, message))
        return false;

    request.may_pack = false;
    query->variant = query->site->kernels[GPUPP_DISJOINT].entry ? GPUPP_DISJOINT : GPUPP_GENERAL;
    if (!gpupp_shape_resolve(&request, &limits, &shapes->plain, message))
        return false;
    request.may_thin = query->site->traits & GPUPP_WALKS_ROWS;
    if (request.may_thin && !gpupp_shape_resolve(&request, &limits, &shapes->thinned, message))
        return false;
    if (query->site->kernels[GPUPP_TEAMED].entry && request.extent[0] > 0)
        shapes->teams = room_for_teams(query, device, &request, &shapes->plain);
    shapes->may_tile = query->site->kernels[GPUPP_TILED].entry &&
                       query->state->team_block >= GPUPP_TILE_BLOCK && !request.given.block.count &&
                       !request.defaults.block.count && !request.defaults.iters_per_thread.count &&
                       !request.defaults.schedule;
    reserve_shared(query, shapes->plain.launch.shared_bytes);
    reserve_shared(query, shapes->packed.launch.shared_bytes);
    return true;
}

/* All but the values. */
static inline void describe_sizes(const gpupp_site *site, const gpupp_request *request,
                                  ShapeRequest *wanted) {
    static const uint64_t nothing[3];
    wanted->site = site;
    memcpy(wanted->extent, request->iterations > 0 ? request->work->extent : nothing,
           sizeof nothing);
    wanted->shared_bytes = request->shared_bytes;
    wanted->section_bytes = request->section_bytes;
    wanted->scratch_bytes = request->scratch_bytes;
    wanted->may_pack = request->may_pack && site->kernels[GPUPP_PACKED].entry;
    wanted->may_thin = false;
}

OUT_OF_LINE static void find_shapes(gpupp_site *site, const Device *device,
                                    const gpupp_clauses *clauses, const gpupp_request *request,
                                    Shapes *shapes) {
    ShapeRequest wanted = {0};
    describe_sizes(site, request, &wanted);
    const bool has_values = gpupp_has_values(clauses);
    if (has_values) {
        wanted.given = gpupp_given_values(clauses);
        wanted.defaults = gpupp_default_values();
    }

    SiteState *state = gpupp_site_state(site);
    Query query = {.site = site, .state = state};
    ShapeMessage message;
    bool can_be_met = true;
    pthread_mutex_lock(&state->lock);
    if (memcmp(&wanted, &state->last_request, sizeof wanted) == 0) {
        memcpy(shapes, &state->last_shapes, hidden_size(sizeof *shapes));
    } else {
        can_be_met = resolve(&query, device, wanted, shapes, &message);
        if (can_be_met && query.status == BACKEND_OK) {
            state->last_request = wanted;
            state->last_had_values = has_values;
            state->last_shapes = *shapes;
        }
    }
    pthread_mutex_unlock(&state->lock);

    if (!can_be_met)
        gpupp_fail(site->place, "%s", message.text);
    gpupp_check(query.status, site->place, "prepare the kernel");
}

/* Most launches have no values, which are the bulk of a request. */
static bool recall_shapes(gpupp_site *site, const gpupp_request *request, Shapes *shapes) {
    ShapeRequest wanted;
    describe_sizes(site, request, &wanted);
    SiteState *state = gpupp_site_state(site);
    pthread_mutex_lock(&state->lock);
    const bool is_same = !state->last_had_values &&
                         memcmp(&wanted, &state->last_request, offsetof(ShapeRequest, given)) == 0;
    if (is_same)
        memcpy(shapes, &state->last_shapes, hidden_size(sizeof *shapes));
    pthread_mutex_unlock(&state->lock);
    return is_same;
}

void gpupp_site_shapes(gpupp_site *site, const Device *device, const gpupp_clauses *clauses,
                       const gpupp_request *request, Shapes *shapes) {
    if (gpupp_has_values(clauses) || !recall_shapes(site, request, shapes))
        find_shapes(site, device, clauses, request, shapes);
}
