#include "base/text.h"
#include "ir/expr.h"
#include "schedule/arrangement.h"

static const char *listed(Arena *arena, StringVec names) {
    const char *last = names.items[--names.count];
    return names.count ? arena_printf(arena, "%s and %s", string_join(arena, &names, ", "), last)
                       : last;
}

static const char *counters(Arena *arena, const LoopForm *loops, size_t count) {
    StringVec names = {0};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(arena, names, symbol_describe(loops[i].counter));
    return count ? listed(arena, names) : "";
}

static const char *shared_line(Arena *arena, const SharedLoop *shared) {
    Text line = text_new(arena);
    text_printf(&line, "%s share %s at line %u",
                shared->splits       ? "its threads, in parts if there are enough,"
                : shared->is_in_part ? "the threads of each part"
                                     : "its threads",
                counters(arena, shared->loops.items, shared->loops.count),
                shared->loops.items[0].stmt->place.line);
    StringVec unordered = {0}, ordered = {0};
    VEC_EACH (sum, shared->sums) {
        StringVec *names = sum->kind == SUM_IN_ANY_ORDER ? &unordered : &ordered;
        VEC_PUSH(arena, *names, expr_describe(arena, sum->update.target));
    }
    if (unordered.count)
        text_printf(&line, ", and reduce %s", listed(arena, unordered));
    if (ordered.count)
        text_printf(&line, ", and reduce %s in serial order", listed(arena, ordered));
    return text_string(&line);
}

const char *describe_contraction(Arena *arena, const Contraction *contraction) {
    const Loops *rows = &contraction->rows.loops, *columns = &contraction->columns.loops;
    if (!contraction->step)
        return arena_printf(arena, "beside the tiles, a thread takes each value of %s at line %u",
                            counters(arena, rows->items, rows->count),
                            contraction->finish->place.line);
    return arena_printf(
        arena,
        "tiled, if the sizes pay: a block takes a tile of %s by %s, and goes through %s in order",
        counters(arena, rows->items, rows->count), counters(arena, columns->items, columns->count),
        counters(arena, contraction->depth.items, contraction->depth.count));
}

StringVec describe_schedule(Arena *arena, const Nest *launch, size_t fastest_loop) {
    const Arrangement *arrangement = launch->arrangement;
    const size_t first = launch->is_serial;
    const char *iteration =
        counters(arena, launch->loops.items + first, launch->loops.count - first);
    StringVec lines = {0};
    for (size_t i = 0; launch->idioms && i < launch->idioms->notes.count; i++)
        VEC_PUSH(arena, lines, launch->idioms->notes.items[i]);
    if (!arrangement)
        return lines;
    if (arrangement->shared.count == 0)
        VEC_PUSH(arena, lines,
                 arena_printf(arena,
                              "threads take values of %s, since those loops are parallel; "
                              "neighbours differ in %s",
                              iteration, launch->loops.items[fastest_loop].counter->name));
    else if (launch->host_loop)
        VEC_PUSH(arena, lines,
                 "one team runs it from its second iteration on, if those are short and their data "
                 "is on the device");
    else if (launch->loops.count == first)
        VEC_PUSH(arena, lines, "the marked loop is serial, so one team runs all of it");
    else
        VEC_PUSH(arena, lines,
                 arena_printf(arena,
                              "a team of threads, sized at the launch, takes each value of %s, %s",
                              iteration,
                              arrangement->team_traits & GPUPP_TEAM_ALONG
                                  ? "since each has a row of its own"
                                  : "if there are too few to fill the device"));
    VEC_EACH (shared, arrangement->shared)
        VEC_PUSH(arena, lines, shared_line(arena, *shared));
    return lines;
}
