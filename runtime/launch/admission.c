#include "launch/admission.h"

#include "base/held.h"
#include "base/settings.h"
#include "launch/replaced.h"
#include "launch/site.h"
#include "memory/mapping/launch_state.h"
#include "memory/mapping/recall.h"
#include "profile/profile.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

OUT_OF_LINE static bool decline(gpupp_site *site, const char *reason) {
    if (site->traits & (GPUPP_TIME_LOOP | GPUPP_OFFER))
        return false;
    if (gpupp_settings()->offload == OFFLOAD_REQUIRE)
        gpupp_fail(site->place, "GPUPP_OFFLOAD=require, but %s", reason);
    if (!atomic_exchange(&gpupp_site_state(site)->has_declined, true))
        gpupp_say("warning: %s: %s; this loop ran on the host", site->place, reason);
    return false;
}

static bool rounds_to_nearest(void) {
#ifdef __x86_64__
    /* Programs also set this register by itself, and fegetround reads the x87's. */
    enum { MXCSR_ROUNDING_BITS = 0x6000 };
    return !(__builtin_ia32_stmxcsr() & MXCSR_ROUNDING_BITS);
#else
    return fegetround() == FE_TONEAREST;
#endif
}

bool gpupp_admit_setting(gpupp_site *site) {
    if (gpupp_replacement())
        return decline(site, gpupp_replacement());
    return !(site->traits & GPUPP_ROUNDS) || rounds_to_nearest() ||
           decline(site, "a GPU rounds only to nearest, and this thread has set another mode; call "
                         "fesetround(FE_TONEAREST) before the loop");
}

static const char *explain(const gpupp_site *site, const Judgement *found, bool has_answer,
                           char *text) {
    if (!has_answer && site->order.words && !site->checker.kernel.entry)
        snprintf(text, MESSAGE_CAPACITY,
                 "with these sizes and starting values, iterations may meet in '%s'",
                 found->name ? found->name : "memory");
    else if (!has_answer)
        snprintf(text, MESSAGE_CAPACITY,
                 "checking that iterations are independent needs more device memory, or the size "
                 "of each array in it; add 'independent' if they are");
    else if (found->has_cursor_fallen)
        snprintf(text, MESSAGE_CAPACITY,
                 "a running offset falls, so iterations may store in the same elements");
    else if (found->reads_old_scratch)
        snprintf(text, MESSAGE_CAPACITY,
                 "iterations read scratch space that they have not written");
    else if (found->other)
        snprintf(text, MESSAGE_CAPACITY, "'%s' overlaps '%s', so iterations depend on each other",
                 found->name, found->other);
    else if (found->name)
        snprintf(text, MESSAGE_CAPACITY, "iterations depend on each other through '%s'",
                 found->name);
    else
        snprintf(
            text, MESSAGE_CAPACITY,
            "a gpu_loop's iterations depend on each other through one of the launch's own arrays");
    return text;
}

static bool decline_dependent(gpupp_site *site, LaunchData *data, const char *reason) {
    if (site->traits & GPUPP_TRUSTED)
        gpupp_fail(site->place, "GPUPP_VERIFY: %s; remove 'independent'", reason);
    for (size_t i = 0; i < data->layout.needs.count && !(site->traits & GPUPP_OFFER); i++) {
        const Need *need = &data->layout.needs.items[i];
        if (need->home == HOME_DEVICE && !gpupp_device_shares((void *)need->pointer))
            gpupp_fail(site->place,
                       "%s; the loop cannot run on the host, since '%s' is device memory", reason,
                       need->name);
    }
    gpupp_data_cancel(data);
    return decline(site, reason);
}

/* Returns whether there is an answer. The shadow of stores that meet must be made each time. */
static bool check_or_recall(gpupp_site *site, const gpupp_request *request, Key *key,
                            Judgement *found, Admission *admission) {
    Verdicts *verdicts = &gpupp_site_state(site)->verdicts;
    const Layout *layout = &admission->data->layout;
    const bool updates_meet = found->updates_meet;
    gpupp_verdict_add_copies(key, layout, found->has_overlap);
    const bool is_known = gpupp_verdict_recall(verdicts, key, found);
    gpupp_profile_add(gpupp_site_state(site)->loop, LOOP_CHECKS, !is_known);
    const bool has_answer =
        is_known || gpupp_check_iterations(site, request, layout, found, &admission->shadow);
    if (!is_known && has_answer && !admission->shadow.device)
        gpupp_verdict_remember(verdicts, key, layout, *found);
    found->updates_meet |= updates_meet;
    free(key->items);
    return has_answer;
}

/* Any doubt is for its own launches to settle. */
OUT_OF_LINE static bool admit_time_loop(gpupp_site *site, const gpupp_request *request,
                                        bool data_may_stay, Admission *admission) {
    LaunchData *data =
        gpupp_data_find_on_device(site->place, request->arrays, request->array_count);
    *admission = (Admission){.data = data};
    if (!data)
        return false;
    const Judgement found = gpupp_judge(site, request, &data->layout, NULL);
    if (!data->layout.are_disjoint || found.is_dependent || found.needs_check ||
        found.updates_meet || gpupp_must_keep_order(request, &data->layout)) {
        gpupp_data_cancel(data);
        return false;
    }
    gpupp_data_to_device(data, request->arrays, request->array_count, data_may_stay,
                         &admission->facts);
    return true;
}

/* What a loop that gpupp has rewritten takes for granted. */
static const char *obstacle_to_rewrite(const gpupp_site *site, const gpupp_request *request,
                                       const Layout *layout) {
    if (site->traits & GPUPP_NEEDS_ARRAYS_APART && !layout->are_disjoint)
        return "iterations depend on each other, and two of the loop's arrays overlap";
    if (site->traits & GPUPP_NEEDS_LIVE_POINTERS && layout->has_dead_links)
        return "iterations after the one that leaves the loop might follow a null or dangling "
               "pointer";
    return request->is_hazardous
               ? "with these sizes, iterations read scratch space that earlier ones have written"
               : NULL;
}

/* Such an offer may stand for other loops, and only as long as its iterations are apart. */
static bool is_fragile(const gpupp_site *site) {
    return site->traits & GPUPP_OFFER && site->traits & GPUPP_NEEDS_ARRAYS_APART;
}

static bool admit_updates(gpupp_site *site, Admission *admission) {
    admission->updates_meet =
        admission->found.updates_meet && site->traits & GPUPP_ATOMIC_IF_NEEDED;
    return !admission->updates_meet ||
           !(is_fragile(site) || site->traits & GPUPP_NEEDS_UPDATES_APART) ||
           decline_dependent(site, admission->data, "iterations update the same elements");
}

static bool admit_checked(gpupp_site *site, bool has_answer, Admission *admission) {
    char reason[MESSAGE_CAPACITY];
    if (has_answer ? admission->found.is_dependent : !(site->traits & GPUPP_TRUSTED))
        return decline_dependent(site, admission->data,
                                 explain(site, &admission->found, has_answer, reason));
    return admit_updates(site, admission);
}

bool gpupp_admit_by_check(gpupp_site *site, const gpupp_request *request, Admission *admission) {
    gpupp_profile_add(gpupp_site_state(site)->loop, LOOP_CHECKS, 1);
    admission->probe = NULL;
    const bool has_answer = gpupp_check_iterations(site, request, &admission->data->layout,
                                                   &admission->found, &admission->shadow);
    return admit_checked(site, has_answer, admission);
}

/* It sets `*must_walk` in place of an answer, if that needs the rows of a kept table. */
static bool admit_loop(gpupp_site *site, const gpupp_request *request, bool data_may_stay,
                       gpupp_probe *room, bool *must_walk, Admission *admission) {
    const bool keeps_tables = data_may_stay && !gpupp_settings()->verify;
    char reason[MESSAGE_CAPACITY];
    LaunchData *data = gpupp_data_find(site->place, request->arrays, request->array_count,
                                       keeps_tables && !*must_walk, reason);
    *admission = (Admission){.data = data};
    if (!data)
        return decline(site, reason);

    data->layout.may_stray = site->order.words > 0;
    const char *obstacle = obstacle_to_rewrite(site, request, &data->layout);
    if (obstacle)
        return decline_dependent(site, data, obstacle);
    admission->keeps_order =
        site->traits & GPUPP_ARRANGED && gpupp_must_keep_order(request, &data->layout);
    if (admission->keeps_order && (site->traits & GPUPP_SERIAL || is_fragile(site)))
        return decline_dependent(
            site, data,
            "iterations depend on each other, and in this call those of its inner loops may too");

    /* GPUPP_VERIFY doubts `independent`, but only a checker or the comparison can refute it. */
    const bool is_trusted = site->traits & GPUPP_TRUSTED;
    Judgement *found = &admission->found;
    if (!is_trusted || gpupp_settings()->verify)
        *found = gpupp_judge(site, request, &data->layout, room);
    if (found->is_dependent && !is_trusted)
        return decline_dependent(site, data, explain(site, found, true, reason));
    const bool doubts = found->needs_check && !found->is_dependent;
    const bool checks = doubts && !found->may_probe;
    *must_walk = doubts && gpupp_has_recalled(&data->layout);
    if (*must_walk)
        return false;
    data->keeps_tables = keeps_tables && !doubts;
    Key key =
        checks ? gpupp_verdict_key(site, request, &data->layout, found->has_overlap) : (Key){0};
    gpupp_data_to_device(data, request->arrays, request->array_count, data_may_stay,
                         &admission->facts);
    *must_walk = !gpupp_recalled_are_intact(&data->layout);
    if (*must_walk) {
        free(key.items);
        return false;
    }
    if (checks)
        return admit_checked(site, check_or_recall(site, request, &key, found, admission),
                             admission);
    admission->probe = doubts ? room : NULL;
    return admit_updates(site, admission);
}

/* Only a walk shows whether a row holds one of the values that the launch holds. */
OUT_OF_LINE static void spoil_tables_under_values(const gpupp_request *request) {
    const Holding *holding = gpupp_holding();
    for (size_t i = 0; i < holding->values.count; i++)
        gpupp_kept_spoil(holding->values.items[i].range, holding->values.items[i].is_changed);
    for (size_t i = 0; i < request->result_count; i++)
        gpupp_kept_spoil(range_at(request->results[i].target, request->results[i].size), true);
}

static bool meets_array(const gpupp_request *request, Range range) {
    for (size_t i = 0; i < request->array_count; i++) {
        const gpupp_array *array = &request->arrays[i];
        if (ranges_overlap(range, range_hull(range_from(array_pointer(array), array->read),
                                             range_from(array_pointer(array), array->written))))
            return true;
    }
    return false;
}

static bool meets_result(const gpupp_result *results, size_t count, Range range) {
    for (size_t i = 0; i < count; i++)
        if (ranges_overlap(range, range_at(results[i].target, results[i].size)))
            return true;
    return false;
}

/* Whether there is nothing to judge, provided that the arrays are plain and apart. */
static bool is_beyond_doubt(const gpupp_request *request) {
    const Holding *holding = gpupp_holding();
    for (size_t i = 0; i < holding->values.count; i++) {
        const Held *held = &holding->values.items[i];
        if (held->is_changed || meets_array(request, held->range) ||
            meets_result(request->results, request->result_count, held->range))
            return false;
    }
    for (size_t i = 0; i < request->result_count; i++) {
        const Range result = range_at(request->results[i].target, request->results[i].size);
        if (meets_array(request, result) || meets_result(request->results, i, result))
            return false;
    }
    return !request->is_hazardous && !request->needs_check && !request->keeps_order;
}

bool gpupp_admit(gpupp_site *site, const gpupp_request *request, bool data_may_stay,
                 gpupp_probe *room, Admission *admission) {
    if (site->traits & GPUPP_TIME_LOOP)
        return admit_time_loop(site, request, data_may_stay, admission);
    if (gpupp_kept_any())
        spoil_tables_under_values(request);
    *admission = (Admission){0};
    if (is_beyond_doubt(request) &&
        (admission->data = gpupp_data_use_in_place(
             site->place, request->arrays, request->array_count, data_may_stay, &admission->facts)))
        return true;
    const size_t held = gpupp_holding()->values.count;
    bool must_walk = false;
    if (admit_loop(site, request, data_may_stay, room, &must_walk, admission))
        return true;
    if (!must_walk)
        return false;
    gpupp_data_cancel(admission->data);
    gpupp_holding()->values.count = held;
    return admit_loop(site, request, data_may_stay, room, &must_walk, admission);
}
