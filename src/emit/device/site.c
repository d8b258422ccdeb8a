#include "emit/device/site.h"
#include "emit/device/order.h"
#include "emit/device/plain_indices.h"
#include "emit/device/plain_tiles.h"
#include "emit/device/teams.h"
#include "emit/device/tiles.h"

#include <gpupp/abi/launch.h>

static const char *mapping_value(Arena *arena, const Spread *spread) {
    static const char *const levels[] = {"GLOBAL", "BLOCK", "THREAD"};
    static const char *const fits[] = {"LOOP", "DIRECT", "EXACT"};
    return arena_printf(arena, "{GPUPP_LEVEL_%s, GPUPP_FIT_%s, %d, \"%s\"}", levels[spread->level],
                        fits[spread->fit], spread->dimensions, spread->axes);
}

static void emit_inner_loops(Arena *arena, Text *out, const LaunchPlan *launch, const char *name) {
    text_open(out, "static const gpupp_inner_loop %s[] =", name);
    VEC_EACH (inner, launch->inner)
        text_line(out, "{%s, %s, {%llu, %llu, %llu}},",
                  place_literal(arena, inner->nest->directive->place),
                  mapping_value(arena, &inner->spread),
                  (unsigned long long)inner->spread.constant_extent[0],
                  (unsigned long long)inner->spread.constant_extent[1],
                  (unsigned long long)inner->spread.constant_extent[2]);
    text_close(out, ";");
}

static void emit_flags(Text *out, const char *field, const StringVec *flags) {
    if (flags->count)
        text_line(out, ".%s = %s,", field, string_join(out->arena, flags, " | "));
}

static void emit_traits(Arena *arena, Text *out, const LaunchPlan *launch) {
    const Effects *effects = &launch->outer.nest->effects;
    StringVec traits = {0};
    if (effects->prints)
        VEC_PUSH(arena, traits, "GPUPP_PRINTS");
    if (launch->may_stop)
        VEC_PUSH(arena, traits, "GPUPP_MAY_STOP");
    if (effects->recurses)
        VEC_PUSH(arena, traits, "GPUPP_RECURSES");
    if (launch->order_shows)
        VEC_PUSH(arena, traits, "GPUPP_ORDER_SHOWS");
    if (launch->is_one_pass)
        VEC_PUSH(arena, traits, "GPUPP_ONE_PASS");
    if (launch->walks_rows)
        VEC_PUSH(arena, traits, "GPUPP_WALKS_ROWS");
    if (effects->rounds)
        VEC_PUSH(arena, traits, "GPUPP_ROUNDS");
    if (launch->outer.nest->directive->independent)
        VEC_PUSH(arena, traits, "GPUPP_TRUSTED");
    if (launch->dependence->needs_rows_apart)
        VEC_PUSH(arena, traits, "GPUPP_NEEDS_ROWS_APART");
    if (launch->dependence->has_repairs && effects->uses_watch)
        VEC_PUSH(arena, traits, "GPUPP_ATOMIC_IF_NEEDED");
    if (launch->outer.nest->arrangement)
        VEC_PUSH(arena, traits, "GPUPP_ARRANGED");
    if (launch->outer.nest->is_serial)
        VEC_PUSH(arena, traits, "GPUPP_SERIAL");
    if (launch->outer.nest->host_loop)
        VEC_PUSH(arena, traits, "GPUPP_TIME_LOOP");
    if (launch->strides->transposes)
        VEC_PUSH(arena, traits, "GPUPP_TRANSPOSES");
    if (launch->offer)
        VEC_PUSH(arena, traits, "GPUPP_OFFER");
    if (launch->offer == OFFER_IF_LONG)
        VEC_PUSH(arena, traits, "GPUPP_NEEDS_MANY");
    const Idioms *idioms = launch->outer.nest->idioms;
    if (idioms && idioms->needs_arrays_apart)
        VEC_PUSH(arena, traits, "GPUPP_NEEDS_ARRAYS_APART");
    if (idioms && idioms->guesses_through_pointers)
        VEC_PUSH(arena, traits, "GPUPP_NEEDS_LIVE_POINTERS");
    if (launch->needs_updates_apart)
        VEC_PUSH(arena, traits, "GPUPP_NEEDS_UPDATES_APART");
    if (launch->is_in_team)
        VEC_PUSH(arena, traits, "GPUPP_SHARED_BY_TEAM");
    if (launch->may_be_short)
        VEC_PUSH(arena, traits, "GPUPP_MAY_BE_SHORT");
    if (ignores_other_axes(launch))
        VEC_PUSH(arena, traits, "GPUPP_IGNORES_OTHER_AXES");
    emit_flags(out, "traits", &traits);
}

static void emit_size(Text *out, const char *field, size_t size) {
    if (size)
        text_line(out, ".%s = %zu,", field, size);
}

static size_t parameter_bytes(const LaunchPlan *launch) {
    enum { WORD = 8 };
    size_t bytes = sizeof(gpupp_work);
    VEC_EACH (argument, launch->arguments) {
        bool is_value = argument->kind == ARGUMENT_VALUE || argument->kind == ARGUMENT_START_VALUE;
        bool is_pair = argument->kind == ARGUMENT_SECTION_BYTES ||
                       argument->kind == ARGUMENT_SECTION_SLOT ||
                       argument->kind == ARGUMENT_SCRATCH_SLOT;
        if (argument->kind == ARGUMENT_WINDOWS)
            bytes += launch->footprint->window_count * sizeof(gpupp_window) + sizeof(gpupp_alarm);
        else if (is_value && argument->symbol->type->kind != TYPE_ARRAY)
            bytes += ((size_t)argument->symbol->type->size + WORD - 1) / WORD * WORD;
        else
            bytes += is_pair ? 2 * WORD : WORD;
    }
    return bytes;
}

static const char *disjoint_variant(Arena *arena, const LaunchPlan *launch) {
    const int64_t *block = launch->constant_block;
    if (launch->is_one_pass)
        return arena_printf(arena, "one_pass<%u>", launch->unroll);
    if (launch_has_long_runs(launch))
        return arena_printf(arena, "long_runs<%u>", launch->unroll);
    if (!block[0] && launch->walks_rows && launch->team_block)
        return "walking";
    if (!block[0])
        return arena_printf(arena, "disjoint<%u>", launch->unroll);
    return arena_printf(arena, "disjoint<%u, %lld>", launch->unroll,
                        (long long)block[0] * block[1] * block[2]);
}

static const char *teamed_variant(Arena *arena, const LaunchPlan *launch) {
    if (!launch->team_block)
        return "general";
    return arena_printf(arena, "teamed<%u, %u%s>", launch->team_block, launch->resident_team_blocks,
                        launch->partial_bytes || launch_has_team_arrays(launch)
                            ? ", gpupp::in_several_passes"
                            : "");
}

static const char *tiled_instance(Generator *generator, size_t part, TilePlan tile) {
    const Contraction *contraction = launch_tiling(generator->launch)->parts.items[part];
    const char *name = part_kernel_name(generator, part);
    if (!tile.resident_blocks)
        return NULL;
    if (!has_plain_tiles(generator, contraction))
        return arena_printf(generator->arena, "%s<gpupp::tiled<%u, %u, %u>>", name, tile.size.rows,
                            tile.size.columns, tile.resident_blocks);
    return contraction->step ? arena_printf(generator->arena, "%s<%u, %u>", name, tile.size.rows,
                                            tile.size.columns)
                             : name;
}

static void emit_tiles(Arena *arena, Text *out, const LaunchPlan *launch) {
    StringVec sizes = {0};
    for (size_t i = 0; i < 2 * launch_tiling(launch)->parts.count; i++) {
        const gpupp_tile size = launch->tiles[i / 2][i % 2].size;
        VEC_PUSH(arena, sizes,
                 size.rows ? arena_printf(arena, "{%u, %u}", size.rows, size.columns) : "{}");
    }
    text_list(out, ".tiles = {", &sizes, "},");
}

static const char *instance_of(Generator *generator, size_t variant, const char *type) {
    const LaunchPlan *launch = generator->launch;
    if (launch->is_spelt_out)
        return kernel_name(generator, variant == GPUPP_GENERAL && launch->has_disjoint_variant &&
                                              launch->needs_general_variant
                                          ? "_general"
                                          : "");
    return arena_printf(generator->arena, "%s<gpupp::%s>", kernel_name(generator, ""), type);
}

static void emit_kernels(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const LaunchPlan *launch = generator->launch;
    const char *disjoint = disjoint_variant(arena, launch);
    const char *teamed = launch_has_teams(launch) ? teamed_variant(arena, launch) : NULL;
    const char *variants[GPUPP_VARIANT_COUNT] = {
        [GPUPP_GENERAL] = launch->needs_general_variant  ? "general"
                          : launch->has_disjoint_variant ? disjoint
                                                         : teamed,
        [GPUPP_DISJOINT] = launch->has_disjoint_variant ? disjoint : NULL,
        [GPUPP_PACKED] = launch->pack ? arena_printf(arena, "packed<%u>", launch->pack) : NULL,
        [GPUPP_TEAMED] = teamed,
    };
    for (size_t variant = 0; variant < GPUPP_TILED; variant++)
        variants[variant] =
            variants[variant] ? instance_of(generator, variant, variants[variant]) : NULL;
    for (size_t i = 0; launch_tiling(launch) && i < 2 * launch_tiling(launch)->parts.count; i++)
        variants[GPUPP_TILED + i] = tiled_instance(generator, i / 2, launch->tiles[i / 2][i % 2]);
    StringVec handles = {0};
    size_t count = COUNT_OF(variants);
    while (!variants[count - 1])
        count--;
    for (size_t variant = 0; variant < count; variant++)
        VEC_PUSH(arena, handles,
                 variants[variant]
                     ? arena_printf(arena, "gpupp::kernel_handle<%s>()", variants[variant])
                     : "{}");
    text_list(out, ".kernels = {", &handles, "},");
}

const char *emit_site(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const LaunchPlan *launch = generator->launch;
    const char *name = kernel_name(generator, "_site");
    if (launch->inner.count)
        emit_inner_loops(arena, out, launch, kernel_name(generator, "_inner_loops"));
    text_open(out, "static gpupp_site %s =", name);
    text_line(out, ".abi_version = %d,", GPUPP_ABI_VERSION);
    text_line(out, ".place = %s,", place_literal(arena, launch->outer.nest->directive->place));
    text_line(out, ".name = \"%s\",", launch->name);
    text_line(out, ".mapping = %s,", mapping_value(arena, &launch->outer.spread));
    emit_traits(arena, out, launch);
    emit_size(out, "unroll", launch->unroll);
    emit_size(out, "pack", launch->pack);
    emit_size(out, "partial_bytes", launch->partial_bytes);
    emit_size(out, "result_bytes", launch->result_bytes);
    emit_size(out, "parameter_bytes", parameter_bytes(launch));
    emit_size(out, "static_shared_bytes", launch->static_shared_bytes);
    if (launch->inner.count)
        text_line(out, ".inner_loops = %s,", kernel_name(generator, "_inner_loops"));
    emit_size(out, "inner_loop_count", launch->inner.count);
    emit_kernels(generator, out);
    if (launch_has_teams(launch) && launch->outer.nest->arrangement->team_traits)
        text_line(out, ".team_traits = %s,",
                  team_traits_text(arena, launch->outer.nest->arrangement->team_traits));
    if (launch_tiling(launch))
        emit_tiles(arena, out, launch);
    if (launch_order(launch)) {
        const gpupp_order_size size = order_size(launch_order(launch));
        text_line(out, ".order = {%u, %u},", size.tile, size.words);
    }
    if (launch->check)
        text_line(out, ".checker = {gpupp::kernel_handle<%s>(), %d, %s, %s, %zu, %zu},",
                  kernel_name(generator, "_check"), (int)launch->checker->grain,
                  launch->checker->has_inner_loops ? "true" : "false",
                  launch->checker->marks_own ? "true" : "false", launch->check->arguments_alone,
                  launch->may_be_probed ? launch->outer.nest->loops.count : 0);
    text_close(out, ";");
    return name;
}
