#include "memory/coherence/walks.h"

#include "memory/coherence/listed.h"
#include "track/address_space.h"
#include "track/allocations.h"

enum {
    STEPS_TO_BE_SURE = 8,
    /* A longer step is worth a copy of its own. */
    SHORT_STEP_BYTES = 256 << 10,
    LEAST_REACH_BYTES = 32 << 10,
};

/* Of the blocks in the allocation that the range meets or is near, the one that has come furthest.
 */
static const Block *block_behind(const Table *table, Range range, Range allocation) {
    Range near = range_common(range_widened(range, SHORT_STEP_BYTES), allocation);
    const Block *behind = NULL;
    for (const Block *block; (block = gpupp_table_next(table, &near));)
        if (!behind || block->walk.steps >= behind->walk.steps)
            behind = block;
    return behind;
}

static bool may_be_kept(Range range, const HostAllocation *allocation) {
    return !table_first(gpupp_listed(), range) && !allocation->may_have_holes &&
           (allocation->is_heap || gpupp_is_lasting_and_private(range));
}

Step gpupp_walk_to(const Table *table, Range range) {
    Step step = {.reach = range};
    HostAllocation allocation;
    if (!gpupp_allocation_holding(range.begin, &allocation) ||
        !range_contains(allocation.range, range))
        return step;
    const Block *behind = block_behind(table, range, allocation.range);
    if (!behind)
        return step;
    const Range walked = range_hull(behind->host, range);
    const bool is_short = range_size(walked) - range_size(behind->host) <= SHORT_STEP_BYTES;
    if (!is_short && !ranges_overlap(behind->host, range))
        return step;
    step.walk = (Progress){.steps = (uint8_t)lesser(behind->walk.steps + 1U, STEPS_TO_BE_SURE),
                           .host_writes = behind->walk.host_writes};
    if (step.walk.steps < STEPS_TO_BE_SURE)
        return step;

    /* Twice as far each time, so that it never holds much more than the launches have passed. */
    const Range wider = range_common(
        range_widened(range, greater(2 * range_size(walked), LEAST_REACH_BYTES)), allocation.range);
    const Range reach = {range.begin < behind->host.begin ? wider.begin : range.begin,
                         range.end > behind->host.end ? wider.end : range.end};
    if (!may_be_kept(reach, &allocation))
        return step;
    step.reach = reach;
    if (is_short && !step.walk.host_writes)
        step.walk.to_send = reach;
    return step;
}
