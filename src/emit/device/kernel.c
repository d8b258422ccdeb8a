#include "emit/device/kernel.h"

#include "emit/common/spelling.h"
#include "emit/device/block.h"
#include "emit/device/loops.h"
#include "emit/device/order.h"
#include "emit/device/plain_indices.h"
#include "emit/device/plain_tiles.h"
#include "emit/device/reductions.h"
#include "emit/device/storage.h"
#include "emit/device/teams.h"
#include "emit/device/tiles.h"
#include "emit/device/verdicts.h"

#include <stdlib.h>

bool emit_special_stmt(void *context, Text *out, Stmt *stmt) {
    Generator *generator = context;
    const LaunchPlan *launch = generator->launch;

    if (stmt->kind != STMT_BLOCK && stmt->kind != STMT_BARRIER)
        emit_line_marker(generator, out, stmt->place);
    if (stmt->kind == STMT_BARRIER)
        emit_barrier(generator, out, stmt);
    else if (stmt->kind == STMT_DIRECTIVE && stmt->directive.shared)
        emit_shared_loop(generator, out, stmt);
    else if (stmt->kind == STMT_DIRECTIVE)
        emit_gpu_loop(generator, out, stmt);
    else if (stmt->kind == STMT_FOR && stmt->loop.is_stepped)
        emit_stepped_loop(generator, out, stmt);
    else if (stmt->kind == STMT_ATOMIC)
        emit_atomic(generator, out, stmt);
    else if (stmt->kind == STMT_CANDIDATE)
        emit_candidate(generator, out, stmt);
    else if (stmt->kind == STMT_DECLARE && map_get(&launch->placed_symbols, stmt->declare.symbol))
        emit_placed_declaration(generator, out, stmt);
    else
        return false;
    return true;
}

static const char *named(Generator *generator, const char *type, const Symbol *symbol,
                         const char *suffix) {
    return arena_printf(generator->arena, "%s %s", type, companion(generator, symbol, suffix));
}

static const char *pointer_parameter(Generator *generator, const Argument *argument,
                                     const Type *target, const char *name) {
    Arena *arena = generator->arena;
    if (!argument->is_restricted)
        return print_declaration(generator->printer, type_pointer_to(arena, target), name);
    if (generator->is_spelt_out)
        return print_declaration(
            generator->printer, type_pointer_to(arena, target),
            arena_printf(arena, "%s%s", generator->is_disjoint ? "__restrict__ " : "", name));
    return arena_printf(arena, "gpupp::%sarray<Variant, %s> %s",
                        argument->is_passed_round ? "team_" : "",
                        print_type(generator->printer, target), name);
}

static const char *parameter(Generator *generator, const Argument *argument) {
    const Symbol *symbol = argument->symbol;
    const char *count = generator->is_spelt_out ? "size_t" : "gpupp::count";
    switch (argument->kind) {
    case ARGUMENT_TRIPS: return named(generator, count, symbol, "trips");
    case ARGUMENT_LAST_RANK:
        return arena_printf(generator->arena, "%s %s", count, own_name(generator, "last_rank"));
    case ARGUMENT_VALUE:
        if (!argument->is_restricted)
            return copy_declaration(generator, symbol);
        return pointer_parameter(generator, argument, symbol->type->target,
                                 print_name(generator->printer, symbol));
    case ARGUMENT_START_VALUE:
        return print_declaration(generator->printer, copy_type(generator, symbol),
                                 companion(generator, symbol, "before"));
    case ARGUMENT_ADDRESS:
        return pointer_parameter(generator, argument, symbol->type,
                                 companion(generator, symbol, "address"));
    case ARGUMENT_SECTION_BYTES: return named(generator, "gpupp_bytes", symbol, "bytes");
    case ARGUMENT_SECTION_SLOT: return named(generator, "gpupp::section_slot", symbol, "slot");
    case ARGUMENT_TEAM_OFFSET:
    case ARGUMENT_SHARED_OFFSET: return named(generator, "size_t", symbol, "offset");
    case ARGUMENT_SCRATCH_SLOT: return named(generator, "gpupp::scratch_slot", symbol, "slot");
    case ARGUMENT_WINDOWS:
        return arena_printf(generator->arena, "gpupp::windows<%zu> gpupp_windows",
                            generator->launch->footprint->window_count);
    }
    abort();
}

static bool is_second_form(const Generator *generator) {
    return generator->launch->is_spelt_out && generator->launch->has_disjoint_variant &&
           !generator->is_disjoint;
}

static const char *describe_dealing(const NestPlan *plan) {
    if (plan->spread.level == LEVEL_BLOCK)
        return "a block takes each iteration, and its threads share the gpu_loops";
    if (plan->nest->directive->schedule == SCHEDULE_BLOCKED)
        return "each thread takes a run of neighbouring iterations";
    return plan->spread.level == LEVEL_THREAD
               ? "the threads of one block take the iterations in turn"
               : "neighbouring threads take neighbouring iterations, and more in turn if need be";
}

static void emit_heading(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const LaunchPlan *launch = generator->launch;
    const NestPlan *plan = &launch->outer;
    if (launch->is_check) {
        text_line(out,
                  "// Finds out whether the iterations at %s meet, where the stub cannot tell.",
                  comment_text(arena, place_text(arena, plan->nest->directive->place)));
        return;
    }
    if (is_second_form(generator)) {
        text_line(out, "// The same loop, for calls in which arrays overlap or a test fails.");
        return;
    }
    emit_pragma_comment(generator, out, plan->nest->directive);
    StringVec lines = describe_spread_loops(arena, generator->calls, launch);
    const StringVec schedule = describe_schedule(arena, plan->nest, plan->spread.fastest_loop);
    VEC_EACH (line, schedule)
        VEC_PUSH(arena, lines, *line);
    if (!plan->nest->arrangement && !launch_order(launch))
        VEC_PUSH(arena, lines, describe_dealing(plan));
    VEC_EACH (line, lines)
        text_line(out, "//   %s", comment_text(arena, *line));
}

static void emit_signature(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const LaunchPlan *launch = generator->launch;
    const int64_t *block = launch->constant_block;
    StringVec parameters = {0};
    if (takes_whole_work(launch))
        VEC_PUSH(arena, parameters,
                 arena_printf(arena, "gpupp_work %s", own_name(generator, "work")));
    VEC_EACH (argument, launch->arguments)
        VEC_PUSH(arena, parameters, parameter(generator, argument));
    if (launch->is_check && launch->may_be_probed)
        VEC_PUSH(arena, parameters,
                 arena_printf(arena, "const gpupp_probe %s", own_name(generator, "probe")));
    const WorkMembers members = passed_work_members(launch);
    VEC_EACH (member, members)
        VEC_PUSH(arena, parameters,
                 arena_printf(arena, "%s%s", member->type, own_name(generator, member->name)));

    emit_heading(generator, out);
    emit_line_marker(generator, out, launch->outer.nest->directive->place);
    if (!launch->is_check && !launch->is_spelt_out)
        text_line(out, "template <class Variant>");
    const char *bounds =
        launch->team_block || launch_has_long_runs(launch) ? "GPUPP_BOUNDS_OF(Variant) " : "";
    if (block[0])
        bounds = arena_printf(arena, "__launch_bounds__(%lld) ",
                              (long long)block[0] * block[1] * block[2]);
    text_list(out,
              arena_printf(arena, "__global__ void %s%s(", bounds,
                           kernel_name(generator, is_second_form(generator) ? "_general" : "")),
              &parameters, ") {");
    out->depth++;
}

static void emit_assumptions(Generator *generator, Text *out) {
    const LaunchPlan *launch = generator->launch;
    const int64_t *block = launch->constant_block;
    if (block[0] && launch->inner.count && !has_one_axis(launch))
        text_line(out, "gpupp::assume_block(%lld, %lld, %lld);", (long long)block[0],
                  (long long)block[1], (long long)block[2]);
    StringVec aligned = {0};
    VEC_EACH (argument, launch->arguments)
        if (launch->pack && argument->kind == ARGUMENT_VALUE && argument->is_restricted)
            VEC_PUSH(generator->arena, aligned, print_name(generator->printer, argument->symbol));
    if (aligned.count)
        text_list(out, "gpupp::align<Variant>(", &aligned, ");");
}

static void emit_reduction_starts(Generator *generator, Text *out) {
    VEC_EACH (reduction, generator->nest->nest->reductions) {
        const Symbol *value = reduction->value;
        if (!reduction->is_section) {
            emit_reduction_start(generator, out, reduction, "gpupp::thread_id() == 0");
            continue;
        }
        text_line(out, "const gpupp::section<%s, %s, %s> %s(%s, %s, %s);", variant_type(generator),
                  reduction_op(reduction),
                  print_type(generator->printer, type_innermost(value->type->target)),
                  companion(generator, value, "section"), print_name(generator->printer, value),
                  companion(generator, value, "bytes"), companion(generator, value, "slot"));
    }
}

static void emit_reduction_ends(Generator *generator, Text *out) {
    StringVec arguments = {0};
    static const char *const members[] = {"results", "partials", "ticket"};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        VEC_PUSH(generator->arena, arguments, work_member(generator, members[i]));
    emit_nan_checks(generator, out);
    VEC_EACH (reduction, generator->nest->nest->reductions) {
        if (reduction->is_section)
            text_line(out, "%s.reduce();", companion(generator, reduction->value, "section"));
        else
            VEC_PUSH(generator->arena, arguments, reduction_partial(generator, reduction));
    }
    if (arguments.count > COUNT_OF(members))
        text_list(out, "gpupp::reduce(", &arguments, ");");
}

static void emit_launch_iterations(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const char *work = own_name(generator, "work");
    StringVec at_last = {0};
    VEC_EACH (result, generator->launch->results)
        if (!result->is_reduction)
            VEC_PUSH(arena, at_last,
                     arena_printf(arena, "gpupp::keep(%s, %zu, %s);",
                                  work_member(generator, "results"), result->offset,
                                  print_name(generator->printer, result->symbol)));
    if (launch_order(generator->launch)) {
        emit_ordered_iterations(generator, out, &at_last);
        return;
    }
    if (generator->launch->is_spelt_out) {
        emit_plain_iterations(generator, out, &at_last);
        return;
    }
    if (generator->launch->is_check && generator->launch->may_be_probed) {
        emit_iterations(generator, out,
                        arena_printf(arena, "gpupp::for_each_to_check(%s, %s",
                                     own_name(generator, "probe"), nest_value(generator)),
                        &at_last);
        return;
    }
    const char *mapping = mapping_type(generator, generator->nest), *alias = "";
    if (mapping) {
        text_line(out, "using %s = %s;", own_name(generator, "Mapping"), mapping);
        alias = arena_printf(arena, ", %s", own_name(generator, "Mapping"));
    }
    const char *call = arena_printf(arena, "gpupp::for_each%s<%s%s>(%s, %s",
                                    generator->nest->nest->arrangement ? "_of_nest" : "",
                                    generator->launch->is_check ? "gpupp::general" : "Variant",
                                    alias, work, nest_value(generator));
    if (launch_has_teams(generator->launch))
        call =
            arena_printf(arena, "gpupp::for_each_in_teams%s(gpupp_team, %s, %s",
                         mapping ? arena_printf(arena, "<%s>", own_name(generator, "Mapping")) : "",
                         work, nest_value(generator));
    emit_iterations(generator, out, call, &at_last);
}

static void emit_bounds(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const Footprint *footprint = generator->launch->footprint;
    StringVec names = {0};
    for (size_t window = 1; window <= footprint->window_count; window++)
        VEC_EACH (root, footprint->roots)
            if (root->window == window)
                VEC_PUSH(arena, names,
                         arena_printf(arena, "<%zu> is %s", window - 1,
                                      comment_text(arena, root->name)));
    text_line(out, "gpupp::bounds gpupp_bounds(gpupp_windows%s); // %s",
              generator->launch->may_stop && !launch_doubts_strays(generator->launch)
                  ? ", gpupp::report_at_once"
                  : "",
              string_join(arena, &names, ", "));
}

/* It has the same parameters, so that the runtime may take either. */
static void emit_tiled_kernel(Generator *generator, Text *out, const LaunchPlan *launch,
                              size_t part) {
    Arena *arena = generator->arena;
    const Tiling *tiling = launch_tiling(launch);
    const Contraction *contraction = tiling->parts.items[part];
    generator_begin(generator, launch, PRINT_KERNEL);
    generator->part = contraction;
    generator->is_disjoint = true;
    const bool is_plain = has_plain_tiles(generator, contraction);
    generator->is_spelt_out |= is_plain;
    Uses uses = uses_of(arena, NULL, NULL, NULL);
    contraction_add_uses(contraction, &uses);
    StringVec parameters = {0};
    if (takes_whole_work(launch))
        VEC_PUSH(arena, parameters,
                 tiling->arrays.count
                     ? arena_printf(arena, "gpupp_work %s", own_name(generator, "work"))
                     : "gpupp_work");
    VEC_EACH (argument, launch->arguments) {
        Argument own = *argument;
        own.is_passed_round = false;
        const bool is_used = own.kind == ARGUMENT_TRIPS
                                 ? own.symbol == launch->outer.nest->loops.items[0].counter
                                 : uses_has(&uses, own.symbol, MENTIONED);
        VEC_PUSH(arena, parameters,
                 !is_used && own.kind == ARGUMENT_TRIPS
                     ? "size_t"
                     : arena_printf(arena, "%s%s", is_used ? "" : "[[maybe_unused]] ",
                                    parameter(generator, &own)));
    }
    text_gap(out);
    text_line(out, "// %s, %s.",
              tiling->parts.count > 1 ? arena_printf(arena, "Part %zu of the same loop", part + 1)
                                      : "The same loop",
              comment_text(arena, describe_contraction(arena, contraction)));
    emit_line_marker(generator, out, launch->outer.nest->directive->place);

    if (is_plain && contraction->step)
        text_line(out, "template <int %s, int %s>", own_name(generator, "ROWS"),
                  own_name(generator, "COLUMNS"));
    else if (!is_plain)
        text_line(out, "template <class Variant>");
    text_list(out,
              arena_printf(arena, "__global__ void %s %s(",
                           is_plain
                               ? arena_printf(arena, "__launch_bounds__(%d, %u)", GPUPP_TILE_BLOCK,
                                              launch->tiles[part][0].resident_blocks)
                               : "GPUPP_BOUNDS_OF(Variant)",
                           part_kernel_name(generator, part)),
              &parameters, ") {");
    out->depth++;
    emit_storage(generator, out);
    emit_row_arrays(generator, out);
    (is_plain ? emit_plain_contraction : emit_contraction)(generator, out);
    generator->part = NULL;
    text_close(out, "");
}

static void emit_form(Generator *generator, Text *out, const LaunchPlan *launch, bool is_disjoint) {
    generator_begin(generator, launch, PRINT_KERNEL);
    generator->is_disjoint = is_disjoint;
    emit_signature(generator, out);
    if (launch->may_be_probed && !launch->is_check) {
        text_line(out, "if (gpupp::is_called_off(%s))", own_name(generator, "work"));
        text_line(out, "    return; // the check ahead of this kernel has found a doubt");
    }
    if (launch->may_stop)
        text_line(out, "const gpupp_stop_channel gpupp_stop = %s.stop;",
                  own_name(generator, "work"));
    if (launch->is_check || launch->outer.nest->effects.uses_watch)
        text_line(out, "gpupp::watch gpupp_watch(%s%s);", own_name(generator, "work"),
                  launch->is_check        ? ""
                  : !launch->is_spelt_out ? ", Variant::is_disjoint"
                  : is_disjoint           ? ", true"
                                          : "");
    const bool uses_bounds = launch->outer.nest->effects.uses_bounds;
    if (uses_bounds)
        emit_bounds(generator, out);
    if (launch_has_teams(launch))
        text_line(out, "gpupp::team<Variant> gpupp_team(%s);", own_name(generator, "work"));
    emit_assumptions(generator, out);

    emit_storage(generator, out);
    if (!launch->is_spelt_out)
        emit_counted_loops(generator, out);
    VEC_EACH (loop, launch->outer.nest->loops)
        if (launch->is_spelt_out && !loop->is_ragged)
            emit_plain_start(generator, out, loop);
    emit_reduction_starts(generator, out);
    emit_launch_iterations(generator, out);
    if (uses_bounds && launch->footprint->has_checks && !launch->is_check && !launch->may_stop &&
        !launch_doubts_strays(launch))
        text_line(out, "gpupp_bounds.report(gpupp_windows);");
    emit_reduction_ends(generator, out);
    text_close(out, "");
}

void emit_kernel(Generator *generator, Text *out, const LaunchPlan *launch) {
    emit_form(generator, out, launch, launch->has_disjoint_variant);
    if (launch->is_spelt_out && launch->has_disjoint_variant && launch->needs_general_variant) {
        text_gap(out);
        emit_form(generator, out, launch, false);
    }
    for (size_t part = 0; launch_tiling(launch) && part < launch_tiling(launch)->parts.count;
         part++)
        emit_tiled_kernel(generator, out, launch, part);
}
