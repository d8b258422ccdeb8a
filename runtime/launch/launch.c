/* The launch sequence: whether a loop runs on the device, on the host or on both. */
#include "base/clock.h"
#include "base/held.h"
#include "base/settings.h"
#include "launch/admission.h"
#include "launch/kernel.h"
#include "launch/openmp.h"
#include "memory/coherence/listed.h"
#include "memory/host/unseen.h"
#include "memory/host/values.h"
#include "memory/mapping/host_loop.h"
#include "profile/profile.h"
#include "shape/arithmetic.h"
#include "shape/tuning.h"
#include "verify/verify.h"

#include <errno.h>
#include <stdlib.h>

typedef struct gpupp_host_run {
    const char *place;
    Verification *verification; /* or null */
} HostRun;

static void count_host_run(gpupp_site *site) {
    if (gpupp_settings()->profile && !(site->traits & GPUPP_OFFER))
        gpupp_profile_add(gpupp_site_state(site)->loop, LOOP_HOST_RUNS, 1);
}

int gpupp_offloads(gpupp_site *site, gpupp_launch *launch) {
    if (gpupp_is_in_team()) {
        launch->data_may_stay = false; /* past a barrier, others would miss it */
        launch->clauses.stays_on_host |=
            site->traits & GPUPP_SHARED_BY_TEAM && !launch->is_for_team;
    }
    if (site->traits & GPUPP_TIME_LOOP && gpupp_settings()->profile)
        gpupp_profile_add(gpupp_site_state(site)->loop, LOOP_NOT_FUSED, 1);
    if (site->traits & GPUPP_TIME_LOOP &&
        (!gpupp_device_if_started() || launch->clauses.stays_on_host || gpupp_settings()->profile ||
         gpupp_settings()->verify))
        return false;
    gpupp_site_state(site);
    gpupp_listed_settle(EVERYTHING, site->place);
    gpupp_loads_begin();
    gpupp_holding()->values.count = 0;
    gpupp_holding()->loads_name = NULL;
    /* A false if() is no reason to start the device, but data may be there if it has started. */
    if (launch->clauses.stays_on_host ? gpupp_device_if_started() : gpupp_device_start(site->place))
        return true;
    if (gpupp_device_was_forked() && gpupp_has_listed_data())
        gpupp_fail(site->place, "this process was forked while data was listed on the GPU, which "
                                "it cannot reach; fork outside gpu_data");
    count_host_run(site);
    return false;
}

static void results_to_host(const gpupp_site *site, const gpupp_request *request) {
    for (size_t i = 0; i < request->result_count; i++) {
        const gpupp_result *result = &request->results[i];
        void *target = result->target;
        const gpupp_bytes whole = {0, (long)result->size};
        const gpupp_element element = {.size = result->size};
        const gpupp_array variable = {.name = result->name,
                                      .slot = &target,
                                      .element = &element,
                                      .access = GPUPP_READS | GPUPP_WRITES |
                                                (result->before ? GPUPP_MAY_OVERREACH : 0),
                                      .read = whole,
                                      .written = whole};
        gpupp_data_to_host(site->place, &variable, 1);
    }
}

/* Brings up to date all that the user's loop will touch, the variables that it leaves too. */
static void prepare_host_run(const gpupp_site *site, gpupp_launch *launch,
                             const gpupp_request *request) {
    gpupp_data_to_host(site->place, request->arrays, request->array_count);
    results_to_host(site, request);
    launch->host_run = gpupp_need(site->place, malloc(sizeof *launch->host_run));
    *launch->host_run = (HostRun){.place = site->place};
}

void gpupp_host_loop_done(gpupp_launch *launch) {
    if (!launch->host_run)
        return;
    int saved_errno = errno;
    HostRun run = *launch->host_run;
    free(launch->host_run);
    launch->host_run = NULL;
    gpupp_listed_settle(EVERYTHING, run.place);
    if (run.verification)
        gpupp_verify_against_host(run.verification);
    errno = saved_errno;
}

OUT_OF_LINE static void run_on_host(gpupp_site *site, gpupp_launch *launch,
                                    const gpupp_request *request) {
    count_host_run(site);
    if (!(site->traits & GPUPP_OFFER))
        prepare_host_run(site, launch, request);
}

static inline bool run_on_device(KernelRun *run, const Shapes *shapes) {
    if (!gpupp_kernel_start(run, shapes))
        return false;
    gpupp_data_kernel_done(run->data);
    const char *results = gpupp_kernel_results(run);
    for (size_t i = 0; i < run->request->result_count; i++) {
        const gpupp_result *result = &run->request->results[i];
        if (gpupp_result_is_new(result, results))
            gpupp_store(result->target, results + result->offset, result->size);
    }
    return true;
}

OUT_OF_LINE static bool can_verify(gpupp_site *site, const gpupp_request *request) {
    const char *why = gpupp_verify_obstacle(site, request);
    if (why && !atomic_exchange(&gpupp_site_state(site)->has_said_unverified, true))
        gpupp_say("GPUPP_VERIFY skips the loop at %s, since %s", site->place, why);
    return !why;
}

/* The host's copy is refreshed first, since the kernel may overwrite the only other one. */
OUT_OF_LINE static void run_on_both(KernelRun *run, const Shapes *shapes, gpupp_launch *launch) {
    prepare_host_run(run->site, launch, run->request);
    run->must_end = true;
    if (!gpupp_kernel_start(run, shapes)) {
        if (run->site->traits & GPUPP_OFFER)
            gpupp_host_loop_done(launch);
        count_host_run(run->site);
        gpupp_data_to_host(run->site->place, run->request->arrays, run->request->array_count);
    } else {
        launch->host_run->verification = gpupp_verify_keep_outcome(
            run->site->place, run->request, run->data, gpupp_kernel_results(run));
    }

    results_to_host(run->site, run->request); /* they may have gone up with their neighbours */
}

static bool has_too_few(const gpupp_site *site, const gpupp_request *request) {
    return site->traits & GPUPP_NEEDS_MANY && !request->work->team_bytes &&
           request->iterations <
               (request->part_count ? TUNED_FEWEST_TILED_ITERATIONS : TUNED_FEWEST_LONE_ITERATIONS);
}

static bool is_quicker_on_host(const gpupp_site *site, const gpupp_request *request) {
    if (!(site->traits & GPUPP_MAY_BE_SHORT) || gpupp_settings()->offload != OFFLOAD_AUTO)
        return false;
    const bool has_teams = site->kernels[GPUPP_TEAMED].entry;
    const uint64_t work = times(request->iterations, has_teams ? request->longest_loop : 1);
    return work > 0 && work < TUNED_SHORT_LOOP_ITERATIONS &&
           gpupp_data_is_on_host(request->arrays, request->array_count);
}

/* Returns whether the device has run it, or there was nothing to run. */
static bool run_loop(gpupp_site *site, gpupp_launch *launch, const gpupp_request *request) {
    const Device *device = gpupp_device_if_started();
    if (launch->clauses.stays_on_host || has_too_few(site, request) ||
        is_quicker_on_host(site, request) || !gpupp_admit_setting(site) ||
        !gpupp_site_load(site, device)) {
        run_on_host(site, launch, request);
        return false;
    }
    Shapes shapes;
    gpupp_site_shapes(site, device, &launch->clauses, request, &shapes);
    if (request->iterations == 0)
        return true;

    KernelRun run = {
        .device = device, .site = site, .request = request, .data_may_stay = launch->data_may_stay};
    if (gpupp_backend.range_push)
        gpupp_backend.range_push(site->name);
    const bool verifies = gpupp_settings()->verify && can_verify(site, request);
    const bool has_run = !verifies && run_on_device(&run, &shapes);
    if (verifies)
        run_on_both(&run, &shapes, launch);
    else if (!has_run)
        run_on_host(site, launch, request);
    if (gpupp_backend.range_pop)
        gpupp_backend.range_pop();
    return has_run;
}

OUT_OF_LINE static bool takes_over(gpupp_site *site, gpupp_launch *launch,
                                   const gpupp_request *request) {
    const Device *device = gpupp_device_if_started();
    if (!gpupp_is_worth_one_kernel(&device->limits, request->longest_loop) ||
        !gpupp_admit_setting(site) || !gpupp_site_load(site, device))
        return false;
    Shapes shapes;
    gpupp_site_shapes(site, device, &launch->clauses, request, &shapes);
    KernelRun run = {device, site, request, .data_may_stay = launch->data_may_stay};
    return shapes.teams.block && !shapes.teams.is_block_fixed && run_on_device(&run, &shapes);
}

int gpupp_run(gpupp_site *site, gpupp_launch *launch, const gpupp_request *request) {
    int saved_errno = errno;
    launch->host_run = NULL;
    const bool is_timed = gpupp_settings()->profile;
    const Doing before = is_timed ? gpupp_clock_switch(DOING_LAUNCHES) : DOING_HOST_CODE;
    const uint64_t began = is_timed ? gpupp_clock_own(DOING_LAUNCHES) : 0;
    const bool has_run = site->traits & GPUPP_TIME_LOOP ? takes_over(site, launch, request)
                                                        : run_loop(site, launch, request);
    if (!launch->data_may_stay)
        gpupp_hand_back(site->place);
    gpupp_device_settle(site->place);
    if (is_timed) {
        gpupp_clock_switch(before);
        gpupp_profile_add(gpupp_site_state(site)->loop, LOOP_LAUNCH_TIME,
                          gpupp_clock_own(DOING_LAUNCHES) - began);
    }
    errno = saved_errno;
    return !has_run;
}
