#include "emit/device/teams.h"

#include "emit/device/loops.h"
#include "emit/device/reductions.h"

static const char *sum_call(Generator *generator, const Sum *sum) {
    Arena *arena = generator->arena;
    const Update *update = &sum->update;
    const char *op = arena_printf(
        arena, "gpupp::op::%s", atomic_op(update->op == ATOMIC_SUBTRACT ? ATOMIC_ADD : update->op));
    const char *ties = update->ties == TIES_LAST ? "gpupp::ties::last" : "gpupp::ties::first";
    if (sum->kind == SUM_IN_ANY_ORDER)
        return arena_printf(arena, "sum_in_any_order<%s", op);
    if (sum->kind == SUM_OF_BEST)
        return arena_printf(arena, "best_in_order<%s, %s", op, ties);
    if (update->nan_restarts)
        op = arena_printf(arena, "gpupp::op::unless_beaten<%s, %s>", op, ties);
    return arena_printf(arena, "sum_in_order<%s, %s", op, update->value->type->spelling);
}

static void emit_sum(Generator *generator, Text *out, const Sum *sum) {
    Arena *arena = generator->arena;
    StringVec arguments = {0};
    VEC_PUSH(arena, arguments, "gpupp_team");
    VEC_PUSH(arena, arguments, print_lvalue(generator->printer, sum->update.target));
    if (sum->update.index)
        VEC_PUSH(
            arena, arguments,
            arena_printf(arena, "&%s", print_lvalue(generator->printer, sum->update.index_target)));
    text_list(out,
              arena_printf(arena, "auto %s = gpupp::%s%s>(", sum->name, sum_call(generator, sum),
                           sum->is_in_memory ? ", gpupp::target::memory" : ""),
              &arguments, ");");
}

const char *team_traits_text(Arena *arena, unsigned traits) {
    static const char *const names[] = {"ALONG",       "ACROSS",           "IN_STEP",
                                        "KEEPS_ORDER", "ONLY_KEEPS_ORDER", "RETURNS_TO_DATA",
                                        "WAITS",       "WAITS_IF_GENERAL", "SPLITS"};
    StringVec flags = {0};
    for (size_t bit = 0; bit < COUNT_OF(names); bit++)
        if (traits >> bit & 1)
            VEC_PUSH(arena, flags, arena_printf(arena, "GPUPP_TEAM_%s", names[bit]));
    return string_join(arena, &flags, " | ");
}

static const char *share_options(Arena *arena, const SharedLoop *shared) {
    const size_t fastest = shared->loops.count - 1 - shared->fastest;
    const char *effects = shared->only_sums ? ", gpupp::effects::only_sums"
                          : fastest         ? ", gpupp::effects::any"
                                            : "";
    return arena_printf(arena, fastest ? "%u%s, %zu" : "%u%s", shared->unroll, effects, fastest);
}

void emit_shared_loop(Generator *generator, Text *out, const Stmt *directive) {
    Arena *arena = generator->arena;
    Printer *printer = generator->printer;
    const SharedLoop *shared = directive->directive.shared;
    const StmtVec *block = &directive->directive.body->block;
    StringVec loops = {0}, counters = {0};
    text_open(out, "%s", "");
    VEC_EACH (loop, shared->loops) {
        const char *name = print_fresh_name(
            printer, arena_printf(arena, "%s_loop", print_name(printer, loop->counter)));
        text_line(out, "const auto %s = %s;", name, loop_of_call(generator, loop, "gpupp::", ""));
        VEC_PUSH(arena, loops, name);
        VEC_PUSH(arena, counters, copy_declaration(generator, loop->counter));
    }
    for (size_t i = shared->sums.count; i + 1 < block->count; i++)
        print_stmt(printer, out, block->items[i]);
    const char *nest = arena_printf(arena, "gpupp::nest(%s)", string_join(arena, &loops, ", "));
    bool names_memory = false;
    VEC_EACH (sum, shared->sums)
        names_memory |= sum->is_in_memory;
    if (names_memory)
        text_open(out, "if (%s.iterations() > 0)", nest);
    Text tail = text_new(arena);
    VEC_EACH (sum, shared->sums) {
        emit_sum(generator, out, sum);
        text_printf(&tail, ", %s", sum->name);
    }
    if (shared->splits)
        text_open(out, "gpupp::share_among_parts<%s>(gpupp_team, %s, [&](auto &gpupp_team, %s)",
                  shared->part_traits ? team_traits_text(arena, shared->part_traits) : "0", nest,
                  string_join(arena, &counters, ", "));
    else
        text_open(out, "gpupp::share<%s>(gpupp_team, %s, [&](%s)", share_options(arena, shared),
                  nest, string_join(arena, &counters, ", "));
    const Stmt *innermost = shared->loops.items[shared->loops.count - 1].stmt;
    printer_mark_parallel(printer, innermost);
    print_body(printer, out, innermost->loop.body);
    text_close(out, arena_printf(arena, "%s);", text_string(&tail)));
    if (names_memory)
        text_close(out, "");
    text_close(out, "");
}

void emit_arrangement_facts(Generator *generator, Text *out, const Notation *notation) {
    const Arrangement *arrangement = generator->launch->outer.nest->arrangement;
    const char *stub = own_name(generator, "stub");
    VEC_EACH (hazard, arrangement->hazards)
        text_line(out, "%s.keeps_order_if(%s);", stub,
                  hazard->count ? notate_facts(notation, hazard) : "true");
    if (arrangement->needs_rows_apart)
        text_line(out, "%s.keeps_order_if_rows_repeat();", stub);
    Map printed = {0};
    VEC_EACH (item, arrangement->shared) {
        const SharedLoop *shared = *item;
        if (!shared->trips || shared->is_in_part)
            continue;
        const char *call = arena_printf(generator->arena, "%s.shares%s(%s);", stub,
                                        shared->keeps_order ? "_in_order"
                                        : shared->is_heavy  ? "_heavy"
                                                            : "",
                                        notate(notation, shared->trips));
        if (!map_get_string(&printed, call))
            text_line(out, "%s", call);
        map_put_string(generator->arena, &printed, call, out);
    }
}
