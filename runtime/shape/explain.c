#include "shape/explain.h"

#include "shape/arithmetic.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Returned by value, so that several can be arguments of one message. */
typedef struct {
    char text[320];
} Phrase;

__attribute__((format(printf, 1, 2))) static Phrase phrase(const char *format, ...) {
    Phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

__attribute__((format(printf, 2, 3))) static bool refuse(ShapeMessage *message, const char *format,
                                                         ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text, sizeof message->text, format, arguments);
    va_end(arguments);
    return false;
}

static Phrase written(const char *name, const Sizes *sizes) {
    const long *size = sizes->size;
    const char *origin = sizes->origin ? sizes->origin : "";
    if (sizes->count == 1)
        return phrase("%s=%ld%s", name, size[0], origin);
    if (sizes->count == 2)
        return phrase("%s=(%ld,%ld)%s", name, size[0], size[1], origin);
    return phrase("%s=(%ld,%ld,%ld)%s", name, size[0], size[1], size[2], origin);
}

/* A clause that gives these sizes under any mapping. */
static Phrase clause_for(const Draft *draft, const char *name, const uint64_t size[3]) {
    Sizes sizes = {.count = 1, .size = {(long)size[0], (long)size[1], (long)size[2]}};
    if (size[2] > 1)
        sizes.count = 3;
    else if (size[1] > 1 || (size[0] > 1 && draft->space.lowest_axis != 0))
        sizes.count = 2;
    return written(name, &sizes);
}

/* The sizes as the user wrote them, else as they follow from the overall size or were chosen. */
static Phrase describe(const Draft *draft, const char *name, const Sizes *given,
                       const uint64_t size[3]) {
    if (given->count)
        return written(name, given);
    const char *origin = draft->overall[0] ? " (from the overall size)" : "";
    return phrase("%s%s", clause_for(draft, name, size).text, origin);
}

static Phrase describe_block(const Draft *draft) {
    return describe(draft, "block_size", &draft->request->given.block, draft->block);
}

static Phrase describe_grid(const Draft *draft) {
    return describe(draft, "grid_size", &draft->request->given.grid, draft->grid);
}

static Phrase describe_mapping(const gpupp_mapping *mapping, int fit) {
    static const char *const levels[] = {"global", "block", "thread"};
    static const char *const fits[] = {"loop", "direct", "exact"};
    return phrase("mapping=%s.%s.%s", levels[mapping->level],
                  mapping->axes[0] ? mapping->axes : "x", fits[fit]);
}

static bool check_positive(const char *name, const Sizes *sizes, ShapeMessage *message) {
    for (int i = 0; i < sizes->count; i++)
        if (sizes->size[i] < 1)
            return refuse(message, "%s %s below 1; use 1 or more", written(name, sizes).text,
                          sizes->count == 1 ? "is" : "has a value");
    return true;
}

bool gpupp_shape_check_values(const ShapeValues *values, ShapeMessage *message) {
    if (values->schedule < GPUPP_SCHEDULE_UNSET || values->schedule > GPUPP_SCHEDULE_BLOCKED)
        return refuse(message, "schedule=%ld is not a schedule; use GPUPP_CYCLIC or GPUPP_BLOCKED",
                      values->schedule);
    return check_positive("block_size", &values->block, message) &&
           check_positive("grid_size", &values->grid, message) &&
           check_positive("overall", &values->overall, message) &&
           check_positive("iters_per_thread", &values->iters_per_thread, message);
}

static bool check_axes(const char *asked, const uint64_t size[3], const uint64_t most[3],
                       const char *what, ShapeMessage *message) {
    for (int axis = 0; axis < 3; axis++)
        if (size[axis] > most[axis])
            return refuse(message,
                          "%s exceeds this device's %" PRIu64 " %s along %c; use %" PRIu64
                          " or less on that axis",
                          asked, most[axis], what, "xyz"[axis], most[axis]);
    return true;
}

static bool check_block(const Draft *draft, ShapeMessage *message) {
    if (gpupp_draft_allows_block(draft, draft->block))
        return true;
    const DeviceLimits *device = draft->limits->device;
    const KernelLimits *kernel = &draft->limits->kernel;
    uint64_t threads = volume(draft->block);
    const char *in_all = draft->request->given.block.count > 1 ? " in all" : "";
    if (threads > (uint64_t)device->threads_per_block)
        return refuse(
            message, "%s exceeds this device's %d threads per block; use %" PRIu64 " or less%s",
            describe_block(draft).text, device->threads_per_block, draft->most_threads, in_all);
    if (threads <= draft->most_threads)
        return check_axes(describe_block(draft).text, draft->block, draft->most_block,
                          "threads per block", message);

    /* Registers are handed out in groups, so they run short a little before the product says. */
    bool lacks_registers = 2 * threads * (uint64_t)kernel->registers_per_thread >
                           (uint64_t)device->registers_per_block;
    Phrase cause = lacks_registers
                       ? phrase("each uses %d of a block's %d registers",
                                kernel->registers_per_thread, device->registers_per_block)
                       : phrase("it was compiled for no more");
    return refuse(message,
                  "%s exceeds this kernel's %d threads per block, since %s; use %d or less%s",
                  describe_block(draft).text, kernel->threads_per_block, cause.text,
                  kernel->threads_per_block, in_all);
}

static bool check_grid(const Draft *draft, ShapeMessage *message) {
    uint64_t blocks = volume(draft->grid);
    if (draft->space.level == GPUPP_LEVEL_THREAD && blocks > 1)
        return refuse(
            message, "%s exceeds the 1 block that %s runs on; use grid_size=1, or the global level",
            describe_grid(draft).text,
            describe_mapping(&draft->site->mapping, draft->space.fit).text);
    for (int axis = 0; axis < 3; axis++)
        if (draft->grid[axis] > draft->most_grid[axis])
            return check_axes(describe_grid(draft).text, draft->grid, draft->most_grid, "blocks",
                              message);
    if (draft->site->partial_bytes && blocks > MOST_REDUCING_BLOCKS)
        return refuse(message,
                      "%s exceeds the %d blocks that a reduction can have; use that many or fewer",
                      describe_grid(draft).text, MOST_REDUCING_BLOCKS);
    return true;
}

static bool check_memory(const Draft *draft, ShapeMessage *message) {
    const DeviceLimits *device = draft->limits->device;
    uint64_t fixed = gpupp_draft_static_shared_bytes(draft);
    if (fixed > device->static_shared_per_block)
        return refuse(message,
                      "%" PRIu64 " bytes of shared memory of a fixed size exceed this device's %zu "
                      "per block; use that much or less, or variable-length arrays, for up to %zu",
                      fixed, device->static_shared_per_block, device->shared_per_block);
    size_t dynamic = draft->request->shared_bytes;
    if (plus(fixed, dynamic) > device->shared_per_block) {
        Phrase rest = phrase(", of which %" PRIu64 " are taken by data of a fixed size", fixed);
        return refuse(
            message,
            "%zu bytes of shared memory exceed this device's %zu per block%s; use %" PRIu64
            " bytes or less for what a block's threads share",
            dynamic, device->shared_per_block, fixed ? rest.text : "",
            device->shared_per_block - fixed);
    }
    if (draft->site->parameter_bytes > device->parameter_bytes)
        return refuse(
            message,
            "the variables that the loop takes by value fill %zu bytes, which exceeds this "
            "device's %zu bytes of kernel parameters; reach large structs through a pointer",
            draft->site->parameter_bytes, device->parameter_bytes);
    return true;
}

bool gpupp_check_limits(const Draft *draft, ShapeMessage *message) {
    return check_grid(draft, message) && check_block(draft, message) &&
           check_memory(draft, message);
}

/* What sets the number of positions at a level, as the subject of "gives". */
static Phrase describe_shape(const Draft *draft, int level) {
    const char *block_limit = draft->has_block ? "" : "the nearest block that is possible, ";
    const char *grid_limit =
        draft->has_grid || draft->overall[0] ? "" : "the nearest grid that is possible, ";
    Phrase block =
        phrase("%s%s%s", block_limit, describe_block(draft).text, *block_limit ? "," : "");
    Phrase grid = phrase("%s%s%s", grid_limit, describe_grid(draft).text, *grid_limit ? "," : "");
    if (level == GPUPP_LEVEL_GLOBAL)
        return phrase("%s with %s", grid.text, block.text);
    return level == GPUPP_LEVEL_BLOCK ? grid : block;
}

/* The clauses to change, followed by ", or ". */
static Phrase describe_remedy(const Draft *draft, const Draft *remedy) {
    if (!remedy)
        return (Phrase){""};
    Phrase block = clause_for(draft, "block_size", remedy->block);
    Phrase grid = clause_for(draft, "grid_size", remedy->grid);
    bool changes_block = memcmp(draft->block, remedy->block, sizeof draft->block) != 0;
    bool changes_grid = (draft->has_grid || draft->overall[0]) &&
                        memcmp(draft->grid, remedy->grid, sizeof draft->grid) != 0;
    if (changes_block && changes_grid)
        return phrase("%s with %s, or ", grid.text, block.text);
    return phrase("%s, or ", changes_grid ? grid.text : block.text);
}

static void explain_fit(const Draft *draft, Misfit misfit, const Draft *remedy,
                        ShapeMessage *message) {
    const gpupp_inner_loop *inner = misfit.inner;
    const gpupp_mapping *mapping = inner ? &inner->mapping : &draft->site->mapping;
    Space space = inner ? gpupp_space(mapping, inner->extent) : draft->space;
    const Dimension *dimension = &space.dimensions[misfit.dimension];
    uint64_t positions = inner
                             ? gpupp_span(dimension, draft->block)
                             : gpupp_positions(&space, misfit.dimension, draft->block, draft->grid);
    Phrase along = phrase(" along %.*s", dimension->axis_count, &mapping->axes[misfit.dimension]);
    refuse(message,
           "%s%s%s needs %s %" PRIu64 " %s%s, one for each iteration, but %s gives %" PRIu64
           "; use %s%s",
           describe_mapping(mapping, space.fit).text, inner ? " on the gpu_loop at " : "",
           inner ? inner->place : "", space.fit == GPUPP_FIT_EXACT ? "exactly" : "at least",
           dimension->extent, space.level == GPUPP_LEVEL_BLOCK ? "blocks" : "threads",
           mapping->axes[0] ? along.text : "", describe_shape(draft, space.level).text, positions,
           describe_remedy(draft, remedy).text, describe_mapping(mapping, GPUPP_FIT_LOOP).text);
}

static void explain_load(const Draft *draft, const Draft *remedy, ShapeMessage *message) {
    uint64_t load = gpupp_draft_load(draft);
    refuse(message,
           "%s is too few for %" PRIu64 " iterations: %s gives a %s up to %" PRIu64
           " of them; use %siters_per_thread=%" PRIu64 " or more",
           written("iters_per_thread", &draft->request->given.iters_per_thread).text,
           draft->iterations, describe_shape(draft, draft->space.level).text,
           draft->space.level == GPUPP_LEVEL_BLOCK ? "block" : "thread", load,
           describe_remedy(draft, remedy).text, load);
}

void gpupp_explain_misfit(const Draft *draft, Misfit misfit, const Draft *remedy,
                          ShapeMessage *message) {
    switch (misfit.kind) {
    case MISFIT_NONE: break;
    case MISFIT_GRID: check_grid(draft, message); break;
    case MISFIT_FIT:
    case MISFIT_INNER: explain_fit(draft, misfit, remedy, message); break;
    case MISFIT_LOAD: explain_load(draft, remedy, message); break;
    }
}
