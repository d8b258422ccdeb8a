#include "emit/device/plain_indices.h"

#include "emit/device/loops.h"
#include "ir/expr.h"

#include <string.h>

bool has_one_axis(const LaunchPlan *launch) {
    bool names_axes = launch->outer.spread.axes[0];
    VEC_EACH (inner, launch->inner)
        names_axes |= inner->spread.axes[0] != 0;
    return launch->is_spelt_out && !names_axes;
}

static bool is_constant(const Expr *expr) { return expr_constant(expr, &(int64_t){0}); }

static bool is_number(const Expr *expr, int64_t wanted) {
    int64_t value;
    return expr_constant(expr, &value) && value == wanted;
}

static const char *as_operand(Arena *arena, const char *text) {
    return strchr(text, ' ') || *text == '-' ? arena_printf(arena, "(%s)", text) : text;
}

void emit_plain_start(Generator *generator, Text *out, const LoopForm *loop) {
    Printer *printer = generator->printer;
    if (!is_constant(loop->start))
        text_line(out, "const auto %s = %s;", companion(generator, loop->counter, "start"),
                  print_expr(printer, loop->start));
    if (!is_constant(loop->step))
        text_line(out, "const long %s = %s;", companion(generator, loop->counter, "step"),
                  signed_step(generator, loop));
}

static const char *start_of(Generator *generator, const LoopForm *loop) {
    return is_constant(loop->start)
               ? as_operand(generator->arena, print_expr(generator->printer, loop->start))
               : companion(generator, loop->counter, "start");
}

/* The index is unsigned, so nothing overflows on the way. */
void emit_plain_counter(Generator *generator, Text *out, const LoopForm *loop, const char *index) {
    Arena *arena = generator->arena;
    const bool is_pointer = loop->counter->type->kind == TYPE_POINTER;
    const char *moved =
        is_pointer ? arena_printf(arena, "(long)%s", as_operand(arena, index)) : index;
    const char *sign = "+";
    if (is_number(loop->step, 1))
        sign = loop->counts_down ? "-" : "+";
    else
        moved =
            arena_printf(arena, "%s * %s", moved,
                         is_constant(loop->step) ? as_operand(arena, signed_step(generator, loop))
                                                 : companion(generator, loop->counter, "step"));
    const bool starts_at_zero = !is_pointer && is_number(loop->start, 0) && *sign == '+';
    text_line(out, "%s = %s;", copy_declaration(generator, loop->counter),
              starts_at_zero
                  ? moved
                  : arena_printf(arena, "%s %s %s", start_of(generator, loop), sign, moved));
}

void emit_plain_trips(Generator *generator, Text *out, const LoopForm *loop) {
    Arena *arena = generator->arena;
    const char *name = companion(generator, loop->counter, "trips");
    if (loop->test != BINARY_LESS || loop->counts_down || !is_number(loop->step, 1) ||
        !type_is_integer(loop->counter->type) || !type_same(loop->bound->type, loop->start->type)) {
        text_line(out, "const size_t %s = %s.trips;", name,
                  loop_of_call(generator, loop, "gpupp::", ""));
        return;
    }
    const char *start = start_of(generator, loop),
               *bound = as_operand(arena, print_expr(generator->printer, loop->bound));
    if (is_number(loop->start, 0))
        text_line(out, "const size_t %s = %s > 0 ? %s : 0;", name, bound, bound);
    else
        text_line(out, "const size_t %s = %s > %s ? (size_t)%s - %s : 0;", name, bound, start,
                  bound, start);
}

bool counts_plainly(const Generator *generator) {
    const NestPlan *plan = generator->nest;
    const LoopForm *loop = plan->nest->loops.items;
    return generator->launch->is_spelt_out && plan->nest->loops.count == 1 && !plan->checks_fit &&
           plan->finals.count == 0 && plan->last_values.count == 0 && !loop_may_not_end(loop) &&
           !expr_effects(generator->calls, loop->bound).writes_memory;
}

static bool has_loop_values(const Generator *generator) {
    return is_inner(generator) && !counts_plainly(generator);
}

static const char *trips_of(Generator *generator, const LoopForm *loop) {
    return has_loop_values(generator) ? loop_trips(generator, loop)
                                      : companion(generator, loop->counter, "trips");
}

/* One of `total`. */
typedef struct {
    const char *index, *total;
} Position;

static Position on_axis(Arena *arena, Level level, char axis) {
    if (level == LEVEL_GLOBAL)
        return (Position){arena_printf(arena, "(size_t)blockIdx.%c * blockDim.%c + threadIdx.%c",
                                       axis, axis, axis),
                          arena_printf(arena, "(size_t)gridDim.%c * blockDim.%c", axis, axis)};
    return (Position){
        arena_printf(arena, "%sIdx.%c", level == LEVEL_BLOCK ? "block" : "thread", axis),
        arena_printf(arena, "%sDim.%c", level == LEVEL_BLOCK ? "grid" : "block", axis)};
}

/* Over all of these axes, the first fastest. */
static Position on_axes(Arena *arena, Level level, const char *axes, size_t count) {
    const Position first = on_axis(arena, level, *axes);
    if (count == 1)
        return first;
    const Position rest = on_axes(arena, level, axes + 1, count - 1);
    return (Position){
        arena_printf(arena, "%s + (size_t)(%s) * (%s)", first.index, first.total, rest.index),
        arena_printf(arena, "(size_t)(%s) * (%s)", first.total, rest.total)};
}

static Position on_all_axes(const Generator *generator, Level level) {
    if (has_one_axis(generator->launch))
        return on_axis(generator->arena, level, 'x');
    return level == LEVEL_GLOBAL ? (Position){"gpupp::thread_id()", "gpupp::thread_count()"}
                                 : on_axes(generator->arena, level, "xyz", 3);
}

/* Of the nest's loops, from the fastest. */
static const LoopForm *nth_fastest(const NestPlan *plan, size_t nth) {
    const size_t last = plan->nest->loops.count - 1;
    const size_t fastest = plan->spread.fastest_loop > last ? last : plan->spread.fastest_loop;
    const size_t level = nth == 0                     ? fastest
                         : last - (nth - 1) > fastest ? last - (nth - 1)
                                                      : last - nth;
    return &plan->nest->loops.items[level];
}

static const char *index_of(Generator *generator, const LoopForm *loop) {
    return companion(generator, loop->counter, "index");
}

static bool may_be_blocked(const Generator *generator) {
    const LaunchPlan *launch = generator->launch;
    return !is_inner(generator) && !launch->is_check &&
           (launch->order_shows || launch->outer.nest->directive->schedule == SCHEDULE_BLOCKED);
}

/* Returns how many blocks it has opened. */
static int open_loop(Generator *generator, Text *out, size_t dimension, Position at,
                     const char *index, const char *extent) {
    Arena *arena = generator->arena;
    if (!may_be_blocked(generator)) {
        if (!is_inner(generator) && generator->launch->unroll > 1)
            text_printf(out, "#pragma unroll %u\n", generator->launch->unroll);
        text_open(out, "for (size_t %s = %s; %s < %s; %s += %s)", index, at.index, index, extent,
                  index, at.total);
        return 1;
    }
    const char *run =
        arena_printf(arena, "%s[%zu]", work_member(generator, "run_length"), dimension);
    const char *first = own_name(generator, arena_printf(arena, "%s_first", index));
    text_open(out, "for (size_t %s = (%s) * %s; %s < %s; %s += %s * %s)", first, at.index, run,
              first, extent, first, at.total, run);
    text_open(out, "for (size_t %s = %s; %s < %s + %s && %s < %s; %s++)", index, first, index,
              first, run, index, extent, index);
    return 2;
}

/* Those from the `first` fastest on share one dimension. */
static int open_last_dimension(Generator *generator, Text *out, size_t first, Position at) {
    Arena *arena = generator->arena;
    const NestPlan *plan = generator->nest;
    const size_t depth = plan->nest->loops.count;
    if (first + 1 == depth)
        return open_loop(generator, out, first, at, index_of(generator, nth_fastest(plan, first)),
                         trips_of(generator, nth_fastest(plan, first)));
    StringVec trips = {0};
    for (size_t nth = first; nth < depth; nth++)
        VEC_PUSH(arena, trips, trips_of(generator, nth_fastest(plan, nth)));
    const char *rest = own_name(generator, is_inner(generator) ? "inner_item" : "item");
    const int opened =
        open_loop(generator, out, first, at, rest, string_join(arena, &trips, " * "));
    for (size_t nth = first; nth < depth; nth++) {
        const char *own = trips.items[nth - first];
        text_line(out, "const size_t %s = %s%s%s;", index_of(generator, nth_fastest(plan, nth)),
                  rest, nth + 1 < depth ? " % " : "", nth + 1 < depth ? own : "");
        rest = arena_printf(arena, "%s / %s", rest, own);
    }
    return opened;
}

bool ignores_other_axes(const LaunchPlan *launch) {
    return has_one_axis(launch) ||
           (launch->is_spelt_out && launch->outer.nest->arrangement && launch->inner.count == 0);
}

/* Threads along an axis that the mapping does not name do nothing. */
static int open_idle_test(Generator *generator, Text *out) {
    const Spread *spread = &generator->nest->spread;
    if (ignores_other_axes(generator->launch))
        return 0;
    StringVec tests = {0};
    for (const char *axis = "xyz"; *axis; axis++)
        if (!strchr(spread->axes, *axis))
            VEC_PUSH(generator->arena, tests,
                     arena_printf(generator->arena, "%s == 0",
                                  on_axis(generator->arena, spread->level, *axis).index));
    if (tests.count)
        text_open(out, "if (%s)", string_join(generator->arena, &tests, " && "));
    return tests.count > 0;
}

static int open_spread_loops(Generator *generator, Text *out) {
    const NestPlan *plan = generator->nest;
    const Spread *spread = &plan->spread;
    const size_t axes = strlen(spread->axes), depth = plan->nest->loops.count;
    if (axes == 0)
        return open_last_dimension(generator, out, 0, on_all_axes(generator, spread->level));
    const size_t last = (depth < axes ? depth : axes) - 1;
    int opened = open_idle_test(generator, out);
    opened += open_last_dimension(
        generator, out, last,
        on_axes(generator->arena, spread->level, spread->axes + last, axes - last));
    for (size_t nth = last; nth-- > 0;)
        opened += open_loop(generator, out, nth,
                            on_axis(generator->arena, spread->level, spread->axes[nth]),
                            index_of(generator, nth_fastest(plan, nth)),
                            trips_of(generator, nth_fastest(plan, nth)));
    return opened;
}

static int open_loops_in_order(Generator *generator, Text *out) {
    const Nest *nest = generator->nest->nest;
    VEC_EACH (loop, nest->loops) {
        const char *index = index_of(generator, loop), *trips = trips_of(generator, loop);
        if (loop == nest->loops.items)
            open_loop(generator, out, 0, on_all_axes(generator, LEVEL_GLOBAL), index, trips);
        else
            text_open(out, "for (size_t %s = 0; %s < %s; %s++)", index, index, trips, index);
    }
    return (int)nest->loops.count;
}

static void emit_rank(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const Nest *nest = generator->nest->nest;
    const char *rank = index_of(generator, nest->loops.items);
    for (const LoopForm *loop = nest->loops.items + 1; loop < nest->loops.items + nest->loops.count;
         loop++)
        rank = arena_printf(arena, "%s * %s + %s", as_operand(arena, rank),
                            trips_of(generator, loop), index_of(generator, loop));
    text_line(out, "const gpupp::rank %s = {%s + 1};", rank_name(generator, generator->nest), rank);
}

void emit_plain_iterations(Generator *generator, Text *out, const StringVec *at_last) {
    const NestPlan *plan = generator->nest;
    const Nest *nest = plan->nest;
    const bool keeps_order = !is_inner(generator) && !generator->launch->is_check &&
                             !generator->is_disjoint && nest->arrangement && !nest->is_serial;
    int opened =
        keeps_order ? open_loops_in_order(generator, out) : open_spread_loops(generator, out);
    VEC_EACH (loop, nest->loops) {
        if (loop->is_ragged)
            continue;
        if (has_loop_values(generator))
            text_line(out, "%s = %s[%s];", copy_declaration(generator, loop->counter),
                      companion(generator, loop->counter, "loop"), index_of(generator, loop));
        else
            emit_plain_counter(generator, out, loop, index_of(generator, loop));
    }
    if (plan->needs_rank)
        emit_rank(generator, out);
    emit_iteration(generator, out, "continue;", at_last);
    while (opened-- > 0)
        text_close(out, "");
}
