#include "dependence/judge.h"

#include "base/error.h"
#include "base/held.h"
#include "dependence/patterns.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const gpupp_request *request;
    Layout *layout;
    gpupp_pattern *patterns, *end; /* null until they are needed */
    Judgement found;
    gpupp_probe *probe; /* null once a doubt has arisen that no probe can settle */
    int probed_loops;
} Judge;

static void note_doubt(Judge *judge, Need *need, const char *name, const char *other) {
    Judgement *found = &judge->found;
    if (need)
        need->is_suspect = true;
    if (!found->name || (!need && !found->is_dependent)) {
        found->name = name;
        found->other = other;
    }
    found->needs_check = true;
    found->has_overlap |= other != NULL;
    found->is_dependent |= !need;
}

static void suspect(Judge *judge, Need *need, const char *name, const char *other) {
    judge->probe = NULL;
    note_doubt(judge, need, name, other);
}

/* Adds the iterations in which `store` may touch `use`. False if they are too many. */
static bool add_to_probe(Judge *judge, const gpupp_pattern *store, const gpupp_pattern *use) {
    if (store->is_anywhere || use->is_anywhere || store->axis_count < judge->probed_loops)
        return false;
    gpupp_pattern part = *store;
    gpupp_pattern_narrow(&part, use);
    gpupp_box box = {.iterations = 1};
    for (int level = 0; level < judge->probed_loops; level++) {
        box.first[level] = (uint64_t)(part.axes[level].first > 0 ? part.axes[level].first : 0);
        if (part.axes[level].last < (long)box.first[level])
            return true;
        box.trips[level] = (uint64_t)part.axes[level].last - box.first[level] + 1;
        if (__builtin_mul_overflow(box.iterations, box.trips[level], &box.iterations))
            return false;
    }
    gpupp_probe *probe = judge->probe;
    gpupp_box *slot = probe->boxes;
    for (; slot < probe->boxes + GPUPP_MOST_BOXES && slot->iterations; slot++)
        if (memcmp(slot, &box, sizeof box) == 0)
            return true;
    if (slot == probe->boxes + GPUPP_MOST_BOXES ||
        box.iterations > judge->request->iterations / 2 - probe->iterations)
        return false;
    *slot = box;
    probe->iterations += box.iterations;
    return true;
}

static void find_patterns(Judge *judge) {
    const gpupp_request *request = judge->request;
    if (judge->patterns || request->pattern_count == 0)
        return;
    judge->patterns =
        gpupp_need(judge->layout->place, malloc(request->pattern_count * sizeof(gpupp_pattern)));
    judge->end =
        judge->patterns + request->find_patterns(request->pattern_context, judge->patterns);
    for (gpupp_pattern *pattern = judge->patterns; pattern < judge->end; pattern++)
        if (request->arrays[pattern->array].access & GPUPP_MAY_WRAP)
            pattern->is_anywhere = true;
}

/* The user may hold the device's address of a listed section. */
static uintptr_t shift_beside(const Need *need, const Need *other) {
    return need->home == HOME_LISTED && other->home == HOME_DEVICE ? need->block->shift : 0;
}

static bool writes_into(const Need *writer, const Need *other) {
    return ranges_overlap(range_moved(writer->written, shift_beside(writer, other)),
                          range_moved(need_touched(other), shift_beside(other, writer)));
}

static bool have_separate_copies(const Need *a, const Need *b) {
    return a->home != b->home && a->home != HOME_DEVICE && b->home != HOME_DEVICE;
}

static long distance_between(const Need *writer, const Need *other) {
    return (long)(writer->pointer + shift_beside(writer, other) - other->pointer -
                  shift_beside(other, writer));
}

static void compare(Judge *judge, size_t written, size_t used) {
    Need *writer = &judge->layout->needs.items[written], *other = &judge->layout->needs.items[used];
    const long distance = distance_between(writer, other);
    find_patterns(judge);
    for (const gpupp_pattern *a = judge->patterns; a < judge->end; a++)
        for (const gpupp_pattern *b = judge->patterns;
             a->array == written && a->is_write && b < judge->end; b++) {
            const bool may_share =
                a->group >= 0 && a->group == b->group && !have_separate_copies(writer, other);
            if (b->array != used ||
                (may_share && !a->is_atomic_if_needed && !b->is_atomic_if_needed) ||
                !gpupp_patterns_meet(a, b, distance, GPUPP_MARKED))
                continue;
            judge->found.updates_meet |= may_share;
            if (!may_share && writer == other && judge->probe && add_to_probe(judge, a, b))
                note_doubt(judge, writer, writer->name, NULL);
            else if (!may_share)
                suspect(judge, have_separate_copies(writer, other) ? NULL : writer, writer->name,
                        writer == other ? NULL : other->name);
        }
}

static void compare_arrays(Judge *judge) {
    const gpupp_request *request = judge->request;
    const Need *needs = judge->layout->needs.items;
    for (size_t i = 0; i < request->array_count; i++) {
        if (range_is_empty(needs[i].written))
            continue;
        for (size_t k = 0; k < request->array_count; k++)
            if (i == k ? request->arrays[i].access & (GPUPP_MAY_COLLIDE | GPUPP_MAY_WRAP)
                       : writes_into(&needs[i], &needs[k]))
                compare(judge, i, k);
    }
}

static void compare_copied(Judge *judge) {
    const Need *needs = judge->layout->needs.items;
    for (size_t i = 0; i < judge->request->array_count; i++) {
        if (!(judge->request->arrays[i].access & GPUPP_HAS_COPIES))
            continue;
        for (size_t k = 0; k < judge->layout->needs.count; k++)
            if (k != i && ranges_overlap(need_touched(&needs[i]), need_touched(&needs[k])))
                suspect(judge, NULL, needs[i].name, needs[k].name);
    }
}

static void compare_held(Judge *judge, const Held *held, size_t index) {
    Need *need = &judge->layout->needs.items[index];
    bool is_touched = need->is_linked;
    find_patterns(judge);
    for (const gpupp_pattern *pattern = judge->patterns; pattern < judge->end; pattern++)
        is_touched =
            is_touched || (pattern->array == index && (pattern->is_write || held->is_changed) &&
                           gpupp_pattern_touches(pattern, need->pointer, held->range));
    if (is_touched)
        suspect(judge, need, need->name, held->name);
}

static void compare_all_held(Judge *judge) {
    const gpupp_request *request = judge->request;
    const Layout *layout = judge->layout;
    for (const gpupp_result *result = request->results;
         result < request->results + request->result_count; result++)
        gpupp_hold(result->name, result->target, result->size, true);
    for (size_t i = 0; i < request->array_count; i++) {
        const Need *need = &layout->needs.items[i];
        if (request->arrays[i].access & GPUPP_IS_SECTION)
            gpupp_hold(need->name, (void *)need->read.begin, range_size(need->read), true);
    }
    const Holding *holding = gpupp_holding();
    for (size_t k = 0; k < holding->values.count; k++) {
        const Held *held = &holding->values.items[k];
        for (const Held *earlier = holding->values.items; earlier < held; earlier++)
            if ((held->is_changed || earlier->is_changed) &&
                ranges_overlap(held->range, earlier->range))
                suspect(judge, NULL, held->name, earlier->name);
        for (size_t i = 0; i < layout->needs.count; i++) {
            const Need *need = &layout->needs.items[i];
            const bool is_section =
                i < request->array_count && request->arrays[i].access & GPUPP_IS_SECTION;
            if (!is_section &&
                ranges_overlap(held->range, held->is_changed ? need_touched(need) : need->written))
                compare_held(judge, held, i);
        }
    }
}

/* What stored pointers lead to has no patterns. */
static void suspect_rows(Judge *judge, const gpupp_site *site) {
    const Layout *layout = judge->layout;
    const size_t first_row = judge->request->array_count;
    const bool may_overlap = !layout->are_disjoint && layout->needs.count > first_row;
    if (!may_overlap && !judge->request->needs_check &&
        !(site->traits & GPUPP_NEEDS_ROWS_APART &&
          gpupp_rows_repeat(layout, judge->request->arrays)))
        return;
    judge->found.needs_check = true;
    judge->found.has_overlap |= may_overlap;
    for (size_t i = may_overlap ? 0 : first_row; i < layout->needs.count; i++) {
        Need *need = &layout->needs.items[i];
        if (!range_is_empty(need->written) &&
            (i >= first_row || !(judge->request->arrays[i].access & GPUPP_IS_SECTION)))
            suspect(judge, need, need->name, NULL);
    }
}

/* The check leaves out the stores to what does not steer it. If they reach what does by another
 * name, even within one iteration, it must watch them so as not to follow an old value. */
static void suspect_left_out(Judge *judge, unsigned steers) {
    Need *needs = judge->layout->needs.items;
    const gpupp_request *request = judge->request;
    for (size_t i = 0; i < request->array_count; i++) {
        if (needs[i].steering || range_is_empty(needs[i].written) ||
            request->arrays[i].access & GPUPP_IS_SECTION)
            continue;
        for (size_t k = 0; k < request->array_count; k++)
            if (needs[k].steering & steers && writes_into(&needs[i], &needs[k]))
                suspect(judge, &needs[i], needs[i].name, needs[k].name);
    }
}

Judgement gpupp_judge(const gpupp_site *site, const gpupp_request *request, Layout *layout,
                      gpupp_probe *probe) {
    Judge judge = {request, layout, .probed_loops = site->checker.probed_loops};
    if (probe && judge.probed_loops && layout->are_disjoint && !request->needs_check &&
        !request->check_scratch_bytes && layout->needs.count == request->array_count)
        judge.probe = memset(probe, 0, sizeof *probe);
    compare_arrays(&judge);
    compare_copied(&judge);
    compare_all_held(&judge);
    suspect_rows(&judge, site);
    if (judge.found.needs_check)
        suspect_left_out(&judge, GPUPP_STEERS_ALONE);
    if (judge.found.has_overlap)
        suspect_left_out(&judge, GPUPP_STEERS);
    judge.found.is_dependent |= judge.found.needs_check && !site->checker.kernel.entry;
    judge.found.may_probe = judge.probe && judge.probe->iterations > 0;
    free(judge.patterns);
    return judge.found;
}

static bool chosen_loops_meet(Judge *judge) {
    const Need *needs = judge->layout->needs.items;
    find_patterns(judge);
    for (const gpupp_pattern *a = judge->patterns; a < judge->end; a++)
        for (const gpupp_pattern *b = judge->patterns; a->is_write && b < judge->end; b++) {
            const Need *writer = &needs[a->array], *other = &needs[b->array];
            if (writer != other && writes_into(writer, other) &&
                gpupp_patterns_meet(a, b, distance_between(writer, other), GPUPP_CHOSEN))
                return true;
        }
    return false;
}

bool gpupp_must_keep_order(const gpupp_request *request, Layout *layout) {
    bool must = request->keeps_order ||
                (request->needs_rows_apart && gpupp_rows_repeat(layout, request->arrays));
    if (must || layout->are_disjoint)
        return must;
    Judge judge = {request, .layout = layout};
    must = layout->needs.count > request->array_count || chosen_loops_meet(&judge);
    free(judge.patterns);
    return must;
}
