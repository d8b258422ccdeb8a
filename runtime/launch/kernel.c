#include "launch/kernel.h"

#include "base/settings.h"
#include "launch/admission.h"
#include "launch/output.h"
#include "launch/probe.h"
#include "launch/stop.h"
#include "memory/blocks/pool.h"
#include "memory/mapping/launch_state.h"
#include "memory/mapping/loans.h"
#include "profile/profile.h"
#include "shape/arithmetic.h"
#include "shape/tiles.h"
#include "shape/tuning.h"

#include <inttypes.h>
#include <string.h>

/* Device memory for this launch alone. */
typedef struct {
    void *partials, *scratch, *order;
} Temporaries;

static bool needs_mailbox(const gpupp_site *site) {
    return site->partial_bytes || site->result_bytes ||
           (site->traits & (GPUPP_MAY_STOP | GPUPP_PRINTS));
}

/* Whether the kernel's own signal covers all that it leaves in the mailbox. */
static bool signals_results(const KernelRun *run) {
    for (size_t i = 0; i < run->request->result_count; i++)
        if (!run->request->results[i].is_reduction)
            return false;
    return run->request->result_count > 0;
}

static bool must_end(const KernelRun *run, const DataFacts *facts) {
    return run->must_end || facts->must_wait ||
           (run->site->traits & (GPUPP_PRINTS | GPUPP_MAY_STOP)) ||
           (run->mailbox && !signals_results(run));
}

static void *take_order(const KernelRun *run, const Shape *shape) {
    const gpupp_order_size size = run->site->order;
    const uint64_t tiles =
        size.tile ? smaller(parts(run->request->iterations, size.tile), GPUPP_ORDER_RING)
                  : parts(run->request->iterations, shape->threads_per_block);
    const uint64_t bytes = times(GPUPP_ORDER_HEADER_WORDS + tiles * size.words, sizeof(uint64_t));
    void *memory = gpupp_pool_take(run->site->place, "the order of iterations", bytes);
    gpupp_check(gpupp_backend.fill(run->device->stream, memory, 0, bytes), run->site->place,
                "prepare the kernel");
    return memory;
}

/* Enough for any shape, of which the thinned one needs the least. They are taken first, since
 * making room may send resident data back. */
OUT_OF_LINE static Temporaries take_temporaries(const KernelRun *run, const Shapes *shapes,
                                                bool may_tile) {
    const Shape *plain = &shapes->plain;
    const Shape *packed = &shapes->packed;
    const uint64_t team_blocks = smaller(shapes->teams.resident_blocks, GPUPP_MOST_TEAM_BLOCKS);
    uint64_t partial_bytes =
        times(larger(larger(plain->blocks, packed->blocks), team_blocks), run->site->partial_bytes);
    uint64_t threads = larger(times(plain->blocks, plain->threads_per_block),
                              times(packed->blocks, packed->threads_per_block));
    uint64_t scratch_bytes =
        larger(times(threads, run->request->scratch_bytes), may_tile ? run->request->row_bytes : 0);
    const size_t team_bytes = run->request->work->team_bytes;
    if (team_bytes)
        scratch_bytes = larger(scratch_bytes,
                               team_bytes * gpupp_most_teams(&run->device->limits, shapes->teams,
                                                             run->request->iterations, team_bytes));

    Temporaries taken = {0};
    if (partial_bytes > MAILBOX_PARTIAL_BYTES)
        taken.partials = gpupp_pool_take(run->site->place, "reduce()", partial_bytes);
    if (scratch_bytes > 0)
        taken.scratch = gpupp_pool_take(run->site->place, "private()", scratch_bytes);
    if (run->site->order.words)
        taken.order = take_order(run, plain);
    return taken;
}

static bool may_need_temporaries(const KernelRun *run, bool may_tile) {
    return run->site->partial_bytes || run->site->order.words || run->request->scratch_bytes ||
           run->request->work->team_bytes || may_tile;
}

static void give_back(Temporaries temporaries) {
    if (temporaries.partials)
        gpupp_pool_give(temporaries.partials);
    if (temporaries.scratch)
        gpupp_pool_give(temporaries.scratch);
    if (temporaries.order)
        gpupp_pool_give(temporaries.order);
}

/* Whether the iterations need nothing but to be run. */
static bool is_sound(const Admission *admission) {
    return admission->facts.are_disjoint && !admission->updates_meet && !admission->keeps_order &&
           !admission->shadow.device;
}

static int choose_variant(const KernelRun *run, const Shapes *shapes, const Admission *admission) {
    const DataFacts *facts = &admission->facts;
    if (!is_sound(admission) || run->request->needs_general ||
        (run->site->traits & GPUPP_ONE_PASS && !shapes->plain.is_one_pass))
        return GPUPP_GENERAL;
    if (shapes->packed.is_packed && facts->are_aligned)
        return GPUPP_PACKED;
    bool has_sections_in_place = run->request->section_bytes && !shapes->plain.sections_are_shared;
    return run->site->kernels[GPUPP_DISJOINT].entry && !has_sections_in_place ? GPUPP_DISJOINT
                                                                              : GPUPP_GENERAL;
}

static const Shape *choose_shape(const KernelRun *run, const Shapes *shapes, int variant,
                                 const DataFacts *facts) {
    if (variant == GPUPP_PACKED)
        return &shapes->packed;
    bool thins = shapes->thinned.is_thinned &&
                 facts->bytes / run->request->iterations >= TUNED_LONG_ROW_BYTES;
    return thins ? &shapes->thinned : &shapes->plain;
}

static void describe_work(const KernelRun *run, const Shape *shape, Temporaries temporaries,
                          const Admission *admission) {
    gpupp_work *work = run->request->work;
    memcpy(work->per_thread, shape->per_thread, sizeof work->per_thread);
    memcpy(work->schedule, shape->schedule, sizeof work->schedule);
    for (int d = 0; d < 3; d++)
        work->run_length[d] =
            shape->schedule[d] == GPUPP_SCHEDULE_BLOCKED ? larger(shape->per_thread[d], 1) : 1;
    work->scratch = temporaries.scratch;
    work->order = temporaries.order;
    work->shadow = admission->shadow.device;
    work->updates_meet = admission->updates_meet;
    work->keeps_order = admission->keeps_order;
    if (run->request->alarm)
        run->request->alarm->stray = gpupp_device_stray(run->site->place);
    Mailbox *mailbox = run->mailbox;
    if (!mailbox)
        return;
    work->partials = temporaries.partials ? temporaries.partials : mailbox->counters->partials;
    work->ticket = &mailbox->counters->ticket;
    work->results = memset(mailbox->replies->results, 0, run->site->result_bytes);
    work->stop = (gpupp_stop_channel){&mailbox->counters->claimed, &mailbox->replies->report,
                                      &mailbox->counters->printed, mailbox->output};
}

/* Returns the variant to run, and may replace the shape. */
OUT_OF_LINE static int form_teams(const KernelRun *run, const Shapes *shapes,
                                  const Admission *admission, int variant, LaunchShape *shape) {
    const gpupp_request *given = run->request;
    gpupp_teams *teams = &given->work->teams;
    const gpupp_kernel *kernels = run->site->kernels;
    const bool needs_general =
        !admission->facts.are_disjoint || admission->updates_meet || given->needs_general;
    /* With reduced sections, teams have no variant of their own. */
    const bool is_general =
        needs_general || (kernels[GPUPP_DISJOINT].entry &&
                          kernels[GPUPP_TEAMED].entry == kernels[GPUPP_GENERAL].entry);
    const TeamRequest request = {
        &run->device->limits,   run->site,           shapes->teams,
        given->iterations,      given->longest_loop, given->longest_free_loop,
        admission->facts.bytes, is_general,          given->work->team_bytes};
    const bool shares_sections = given->section_bytes > 0 && !needs_general;
    gpupp_teams formed = *teams;
    if (admission->keeps_order || shares_sections || !gpupp_shape_teams(&request, &formed, shape))
        return variant;
    *teams = formed;
    if (shape->runs_together)
        teams->meeting = &gpupp_counters(run->device, run->site->place)->meeting;
    return is_general ? GPUPP_GENERAL : GPUPP_TEAMED;
}

static void trace_teams(const KernelRun *run, const gpupp_teams *teams, unsigned block) {
    static const char *const kinds[] = {[GPUPP_IN_WARP] = "in a warp",
                                        [GPUPP_INTERLEAVED] = "interleaved",
                                        [GPUPP_IN_BLOCK] = "of a block",
                                        [GPUPP_IN_GRID] = "of several blocks"};
    gpupp_say("teams %s threads=%u %s", run->site->place,
              teams->kind == GPUPP_IN_WARP ? 1U << teams->lane_bits
                                           : (block >> teams->lane_bits) * teams->blocks,
              kinds[teams->kind]);
}

/* The kernel that stands for them all in a trace or a profile: the first product, if there is one.
 */
static size_t chief_of(const KernelRun *run, const Sequence *kernels) {
    size_t chief = 0;
    while (chief + 1 < kernels->count && run->request->parts[chief].kind == GPUPP_ONLY_ROWS)
        chief++;
    return chief;
}

OUT_OF_LINE static void trace(const KernelRun *run, const Sequence *kernels) {
    const int variant = kernels->variants[chief_of(run, kernels)];
    const LaunchShape *shape = &kernels->shapes[chief_of(run, kernels)];
    if (variant >= GPUPP_TILED)
        gpupp_say("tiles %s rows=%u parts=%zu", run->site->place,
                  run->site->tiles[variant - GPUPP_TILED].rows, kernels->count);
    if (run->request->work->teams.kind != GPUPP_ALONE)
        trace_teams(run, &run->request->work->teams, shape->block[0]);
    gpupp_say("launch %s iterations=%" PRIu64 " grid=%u,%u,%u block=%u,%u,%u shared=%zu%s%s",
              run->site->place, run->request->iterations, shape->grid[0], shape->grid[1],
              shape->grid[2], shape->block[0], shape->block[1], shape->block[2],
              run->site->static_shared_bytes + run->request->shared_bytes,
              run->request->work->updates_meet ? " (updates meet)" : "",
              variant == GPUPP_GENERAL && run->site->kernels[GPUPP_DISJOINT].entry &&
                      run->site->kernels[GPUPP_DISJOINT].entry !=
                          run->site->kernels[GPUPP_GENERAL].entry
                  ? " variant=general"
                  : "");
}

static BackendStatus queue_one(KernelRun *run, int variant, const LaunchShape *shape) {
    SiteState *state = gpupp_site_state(run->site);
    BackendStream *stream = run->device->stream;
    BackendShortcut *shortcut = state->shortcuts[variant];
    void **arguments = run->request->arguments;
    run->number = gpupp_loop_queued(state->loop);
    if (shortcut && gpupp_backend.launch_by_shortcut(stream, shortcut, shape, arguments))
        return BACKEND_OK;
    LaunchShape apart = *shape;
    if (shape->runs_together) { /* the device has refused, so each team gets just one block */
        gpupp_teams *teams = &run->request->work->teams;
        apart.grid[0] /= teams->blocks;
        *teams = (gpupp_teams){GPUPP_IN_BLOCK, .blocks = 1};
    }
    return gpupp_backend.launch(stream, &run->site->kernels[variant], &apart, arguments);
}

static BackendStatus queue(KernelRun *run, const Sequence *kernels) {
    BackendStatus status = BACKEND_OK;
    for (size_t i = 0; i < kernels->count && status == BACKEND_OK; i++)
        status = queue_one(run, kernels->variants[i], &kernels->shapes[i]);
    return status;
}

OUT_OF_LINE static BackendStatus queue_and_time(KernelRun *run, const Sequence *kernels,
                                                const Admission *admission) {
    const LaunchShape *shape = &kernels->shapes[chief_of(run, kernels)];
    BackendEvent *start = NULL;
    BackendEvent *end = NULL;
    double seconds = 0;
    BackendStatus status = gpupp_backend.event_record(run->device->stream, &start);
    if (status == BACKEND_OK)
        status = queue(run, kernels);
    if (status == BACKEND_OK)
        status = gpupp_backend.event_record(run->device->stream, &end);
    if (status == BACKEND_OK)
        status = gpupp_backend.event_seconds(start, end, &seconds);
    LoopRecord *loop = gpupp_site_state(run->site)->loop;
    uint64_t threads = 1;
    for (int axis = 0; axis < 3; axis++)
        threads *= (uint64_t)shape->grid[axis] * shape->block[axis];
    gpupp_profile_add(loop, LOOP_LAUNCHES, 1);
    gpupp_profile_add(loop, LOOP_KERNEL_TIME, (uint64_t)(seconds * 1e9));
    gpupp_profile_add(loop, LOOP_THREADS, threads);
    gpupp_profile_add(loop, LOOP_TRAFFIC, admission->facts.traffic);
    gpupp_profile_add(loop, LOOP_TILED, kernels->variants[0] >= GPUPP_TILED);
    gpupp_profile_add(loop, LOOP_CAUTIOUS, !is_sound(admission));
    gpupp_profile_add(loop, LOOP_WALKS, admission->facts.has_walked);
    return status;
}

/* A GPU sets a thread's arrays aside for every thread that it can hold, and up to 512 KiB each. */
OUT_OF_LINE static void explain_refusal(gpupp_site *site, BackendStatus status) {
    enum { SUSPECT_LOCAL_BYTES = 16 << 10 };
    size_t local_bytes = gpupp_site_state(site)->limits.local_bytes;
    if (status != BACKEND_LOST && local_bytes >= SUSPECT_LOCAL_BYTES)
        gpupp_fail(site->place,
                   "this GPU cannot give each thread the %zu bytes of variables that the loop and "
                   "its callees have (%s); declare large arrays in the loop's body, and pass them "
                   "to the callees",
                   local_bytes, gpupp_backend.last_error());
    gpupp_check(status, site->place, "run the kernel");
}

/* Along x alone, threads keep their numbers; and such a kernel loops, so a shorter grid will do. */
OUT_OF_LINE static void drop_other_axes(LaunchShape *shape, const char *axes,
                                        const DeviceLimits *limits) {
    if (!axes[0]) {
        const uint64_t blocks = times((uint64_t)shape->grid[0] * shape->grid[1], shape->grid[2]);
        shape->grid[0] = (unsigned)smaller(blocks, (uint64_t)limits->grid[0]);
        shape->block[0] *= shape->block[1] * shape->block[2];
    }
    for (int axis = 0; axis < 3; axis++)
        if (!strchr(axes[0] ? axes : "x", 'x' + axis))
            shape->grid[axis] = shape->block[axis] = 1;
}

/* `kernels` holds the tiled ones, or has a count of 0. */
static BackendStatus queue_admitted(KernelRun *run, const Shapes *shapes, Temporaries temporaries,
                                    const Admission *admission, Sequence *kernels) {
    const gpupp_site *site = run->site;
    const Settings *settings = gpupp_settings();
    const int variant = choose_variant(run, shapes, admission);
    const Shape *shape = choose_shape(run, shapes, variant, &admission->facts);
    describe_work(run, shape, temporaries, admission);
    if (kernels->count == 0 || !is_sound(admission)) {
        kernels->count = 1;
        kernels->shapes[0] = shape->launch;
        kernels->variants[0] = shapes->teams.block
                                   ? form_teams(run, shapes, admission, variant, kernels->shapes)
                                   : variant;
    }
    if (settings->trace && admission->facts.has_walked)
        gpupp_say("walk %s", site->place);
    if (settings->trace)
        trace(run, kernels);
    if (site->traits & GPUPP_IGNORES_OTHER_AXES && kernels->variants[0] < GPUPP_TILED)
        drop_other_axes(kernels->shapes, site->mapping.axes, &run->device->limits);
    return settings->profile ? queue_and_time(run, kernels, admission) : queue(run, kernels);
}

/* Returns whether the kernel is running. If not, it has done nothing. */
OUT_OF_LINE static bool runs_behind_probe(KernelRun *run, const Shapes *shapes,
                                          Temporaries temporaries, const Admission *admission) {
    Mailbox *mailbox = gpupp_mailbox(run->device, run->site->place, run->site->result_bytes);
    gpupp_work *work = run->request->work;
    work->probed = gpupp_probe_start(run->site, run->request, &admission->data->layout,
                                     admission->probe, mailbox);
    if (!work->probed)
        return false;
    Sequence kernels;
    kernels.count = 0;
    const BackendStatus status = queue_admitted(run, shapes, temporaries, admission, &kernels);
    if (status != BACKEND_OK)
        explain_refusal(run->site, status);
    work->probed = NULL;
    return gpupp_probe_passes(run->site->place, mailbox);
}

bool gpupp_kernel_start(KernelRun *run, const Shapes *shapes) {
    const gpupp_site *site = run->site;
    /* Making these may need room, so they come before the data. */
    if (needs_mailbox(site))
        run->mailbox = gpupp_mailbox(run->device, site->place, site->result_bytes);
    else if (site->checker.probed_loops)
        gpupp_mailbox(run->device, site->place, 0);
    else if (shapes->teams.block && run->device->limits.runs_blocks_together &&
             site->team_traits & GPUPP_TEAM_WAITS)
        gpupp_counters(run->device, site->place);
    gpupp_output *ring =
        site->traits & GPUPP_PRINTS ? gpupp_mailbox_output(run->mailbox, site->place) : NULL;
    Sequence kernels;
    if (!shapes->may_tile || !gpupp_shape_tiles(&run->device->limits, site, run->request, &kernels))
        kernels.count = 0;
    Temporaries temporaries = may_need_temporaries(run, kernels.count > 0)
                                  ? take_temporaries(run, shapes, kernels.count > 0)
                                  : (Temporaries){0};
    Admission admission;
    gpupp_probe probe;
    bool is_admitted = gpupp_admit(run->site, run->request, run->data_may_stay, &probe, &admission);
    bool is_queued = false;
    if (is_admitted && admission.probe) {
        is_queued = runs_behind_probe(run, shapes, temporaries, &admission);
        is_admitted = is_queued || gpupp_admit_by_check(run->site, run->request, &admission);
    }
    if (!is_admitted) {
        give_back(temporaries);
        return false;
    }
    run->data = admission.data;

    OutputCollector collector;
    if (ring)
        gpupp_output_begin(&collector, ring, site->place);
    BackendStatus status =
        is_queued ? BACKEND_OK : queue_admitted(run, shapes, temporaries, &admission, &kernels);
    run->has_ended = gpupp_settings()->profile || must_end(run, &admission.facts);
    if (status == BACKEND_OK && run->has_ended)
        status = gpupp_device_try_wait();
    give_back(temporaries);
    if (admission.shadow.device)
        gpupp_pool_keep(admission.shadow.device, admission.shadow.bytes);
    bool has_printed_all = !ring || gpupp_output_print(&collector);

    /* A thread that has stopped may well make others fault, so its report comes first. */
    if ((site->traits & GPUPP_MAY_STOP) && run->mailbox->replies->report.kind != GPUPP_RUNNING &&
        gpupp_device_stray_status() == BACKEND_OK)
        gpupp_obey_stop(run, status);
    if (status != BACKEND_OK)
        explain_refusal(run->site, status);
    if (ring)
        gpupp_mailbox_reset(run->mailbox, run->device, site->place);
    if (!has_printed_all)
        gpupp_fail(site->place,
                   "one call of printf has more than %zu MiB of text; print that in parts",
                   sizeof ring->words >> 20);
    return true;
}

static uint64_t *words_of(const KernelRun *run, const gpupp_result *result) {
    return (uint64_t *)(run->mailbox->replies->results + result->offset);
}

static bool has_answered(const void *context) {
    const KernelRun *run = context;
    for (size_t i = 0; i < run->request->result_count; i++) {
        const gpupp_result *result = &run->request->results[i];
        for (size_t word = 0; word * sizeof(uint32_t) < result->size; word++)
            if (!(__atomic_load_n(&words_of(run, result)[word], __ATOMIC_ACQUIRE) & GPUPP_ARRIVED))
                return false;
    }
    return true;
}

/* Leaves the value's own bytes at its offset. */
static void close_up(const KernelRun *run, const gpupp_result *result) {
    uint64_t *words = words_of(run, result);
    for (size_t word = 0; word * sizeof(uint32_t) < result->size; word++) {
        uint32_t bits = (uint32_t)words[word];
        memcpy((char *)words + word * sizeof bits, &bits, sizeof bits);
    }
}

const char *gpupp_kernel_results(const KernelRun *run) {
    if (!run->mailbox)
        return NULL;
    if (!run->has_ended && gpupp_await(run->site->place, has_answered, run)) {
        gpupp_check(gpupp_device_stray_status(), run->site->place, "run the kernel");
        gpupp_launches_ended(run->number);
    }
    for (size_t i = 0; i < run->request->result_count; i++)
        if (run->request->results[i].is_reduction)
            close_up(run, &run->request->results[i]);
    return run->mailbox->replies->results;
}
