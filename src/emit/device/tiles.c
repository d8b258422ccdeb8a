#include "emit/device/tiles.h"

#include "emit/device/loops.h"

const char *part_kernel_name(Generator *generator, size_t part) {
    return kernel_name(generator, launch_tiling(generator->launch)->parts.count > 1
                                      ? arena_printf(generator->arena, "_part_%zu", part + 1)
                                      : "_tiled");
}

static void add_counters(Generator *generator, StringVec *parameters, const Loops *loops) {
    VEC_EACH (loop, *loops)
        VEC_PUSH(generator->arena, *parameters, copy_declaration(generator, loop->counter));
}

static const char *sum_parameters(Generator *generator, const char *reference) {
    StringVec parameters = {0};
    VEC_EACH (sum, generator->part->sums)
        VEC_PUSH(generator->arena, parameters,
                 arena_printf(generator->arena, "%s %s%s",
                              print_type(generator->printer, copy_type(generator, *sum)), reference,
                              print_name(generator->printer, *sum)));
    return string_join(generator->arena, &parameters, ", ");
}

/* A parameter that the code has no use for gets no name. */
static const char *lambda(Generator *generator, const char *first, const Loops *outer,
                          const Loops *inner, const char *last, const Uses *uses) {
    Arena *arena = generator->arena;
    const Loops *groups[] = {outer, inner};
    StringVec parameters = {0};
    if (first)
        VEC_PUSH(arena, parameters, first);
    for (size_t i = 0; i < COUNT_OF(groups) && groups[i]; i++)
        VEC_EACH (loop, *groups[i])
            VEC_PUSH(arena, parameters,
                     uses_has(uses, loop->counter, MENTIONED)
                         ? copy_declaration(generator, loop->counter)
                         : print_type(generator->printer, copy_type(generator, loop->counter)));
    if (last)
        VEC_PUSH(arena, parameters, last);
    return arena_printf(arena, "[&](%s)", string_join(arena, &parameters, ", "));
}

static const char *loop_value(Generator *generator, const LoopForm *loop) {
    return is_same_loop(loop->stmt, generator->part->marked_loop)
               ? companion(generator, loop->counter, "loop")
               : loop_of_call(generator, loop, "gpupp::", "");
}

static const char *emit_nest(Generator *generator, Text *out, const Loops *loops) {
    Arena *arena = generator->arena;
    StringVec names = {0};
    VEC_EACH (loop, *loops) {
        const char *name = companion(generator, loop->counter, "loop");
        if (!is_same_loop(loop->stmt, generator->part->marked_loop))
            text_line(out, "const auto %s = %s;", name, loop_value(generator, loop));
        VEC_PUSH(arena, names, name);
    }
    return arena_printf(arena, "gpupp::nest(%s)", string_join(arena, &names, ", "));
}

static const char *emit_ragged_columns(Generator *generator, Text *out) {
    const Contraction *contraction = generator->part;
    const LoopForm *column = contraction->columns.loops.items;
    const char *name = companion(generator, column->counter, "loop_of_row");
    text_open(out, "const auto %s = [&](%s)", name,
              copy_declaration(generator, contraction->rows.loops.items[0].counter));
    text_line(out, "return %s;", loop_value(generator, column));
    text_close(out, ";");
    return name;
}

static const char *emit_side(Generator *generator, Text *out, const char *wish, const Side *side,
                             const char *loops) {
    Arena *arena = generator->arena;
    const char *name = own_name(generator, wish);
    Uses uses = uses_of(arena, NULL, NULL, NULL);
    VEC_EACH (term, side->terms)
        uses_add(&uses, NULL, *term);
    text_open(out, "const auto %s = gpupp::side<gpupp::along::%s>(%s, %s", name,
              side->runs_along_depth ? "depth" : "side", loops,
              lambda(generator, NULL, &side->loops, &generator->part->depth, NULL, &uses));
    StringVec terms = {0};
    VEC_EACH (term, side->terms)
        VEC_PUSH(arena, terms, print_expr(generator->printer, *term));
    text_list(out, "return gpupp::terms(", &terms, ");");
    text_close(out, ");");
    return name;
}

static const char *emit_start(Generator *generator, Text *out) {
    const Contraction *contraction = generator->part;
    const Uses uses = uses_of(generator->arena, NULL, contraction->start, NULL);
    const char *name = own_name(generator, "start");
    text_open(out, "const auto %s = %s", name,
              lambda(generator, NULL, &contraction->rows.loops, &contraction->columns.loops, NULL,
                     &uses));
    VEC_EACH (stmt, contraction->start->block)
        print_stmt(generator->printer, out, *stmt);
    StringVec sums = {0};
    VEC_EACH (sum, contraction->sums)
        VEC_PUSH(generator->arena, sums, print_name(generator->printer, *sum));
    text_list(out, sums.count > 1 ? "return gpupp::terms(" : "return ", &sums,
              sums.count > 1 ? ");" : ";");
    text_close(out, ";");
    return name;
}

static const char *emit_step(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const Contraction *contraction = generator->part;
    const char *name = own_name(generator, "step");
    StringVec parameters = {0};
    VEC_PUSH(arena, parameters, sum_parameters(generator, "&"));
    VEC_EACH (term, contraction->rows.names)
        VEC_PUSH(arena, parameters, copy_declaration(generator, *term));
    VEC_EACH (term, contraction->columns.names)
        VEC_PUSH(arena, parameters, copy_declaration(generator, *term));
    text_open(out, "const auto %s = [&](%s)", name, string_join(arena, &parameters, ", "));
    print_body(generator->printer, out, contraction->step);
    text_close(out, ";");
    return name;
}

static const char *emit_finish(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const Contraction *contraction = generator->part;
    const Loops *rows = &contraction->rows.loops, *columns = &contraction->columns.loops;
    const char *name = own_name(generator, "finish"), *sum = sum_parameters(generator, "");
    Uses uses = uses_of(arena, NULL, contraction->finish, NULL);
    if (!contraction->before_row) {
        text_open(out, "const auto %s = %s", name,
                  lambda(generator, NULL, rows, columns, sum, &uses));
        print_body(generator->printer, out, contraction->finish);
        text_close(out, ";");
        return name;
    }
    const char *each = own_name(generator, "each_column"),
               *has_row = own_name(generator, "has_row");
    uses_add(&uses, contraction->before_row, NULL);
    uses_add(&uses, contraction->after_row, NULL);
    text_open(out, "const auto %s = %s", name,
              lambda(generator, arena_printf(arena, "auto &%s", each), rows, NULL, NULL, &uses));
    VEC_EACH (stmt, contraction->before_row->block)
        print_stmt(generator->printer, out, *stmt);
    text_open(out, "const bool %s = %s(%s", has_row, each,
              lambda(generator, NULL, columns, NULL, sum, &uses));
    VEC_EACH (stmt, contraction->finish->block)
        print_stmt(generator->printer, out, *stmt);
    text_close(out, ");");
    text_open(out, "if (%s)", has_row);
    print_body(generator->printer, out, contraction->after_row);
    text_close(out, "");
    text_close(out, ";");
    return name;
}

static const char *element_of(Generator *generator, const RowArray *array) {
    return print_type(generator->printer, array->pointer->type->target);
}

void emit_row_arrays(Generator *generator, Text *out) {
    const Tiling *tiling = launch_tiling(generator->launch);
    if (tiling->arrays.count == 0)
        return;
    const char *room = own_name(generator, "room");
    text_line(out, "char *%s = %s;", room, work_member(generator, "scratch"));
    VEC_EACH (array, tiling->arrays)
        text_line(out, "[[maybe_unused]] auto *const %s = gpupp::take_rows<%s>(%s, %s);",
                  print_name(generator->printer, array->pointer), element_of(generator, array),
                  room, print_expr(generator->printer, array->length));
}

static void emit_rows(Generator *generator, Text *out) {
    const Contraction *part = generator->part;
    const Uses uses = uses_of(generator->arena, NULL, part->finish, NULL);
    const char *rows = emit_nest(generator, out, &part->rows.loops);
    text_open(out, "gpupp::for_each_row(%s, %s", rows,
              lambda(generator, NULL, &part->rows.loops, NULL, NULL, &uses));
    print_body(generator->printer, out, part->finish);
    text_close(out, ");");
}

void emit_contraction(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const Contraction *contraction = generator->part;
    emit_counted_loop(generator, out, generator->nest->nest->loops.items);
    if (!contraction->step) {
        emit_rows(generator, out);
        return;
    }
    const char *batch =
        contraction->batch.count ? emit_nest(generator, out, &contraction->batch) : NULL;
    const char *rows = emit_nest(generator, out, &contraction->rows.loops);
    const char *columns = contraction->is_ragged
                              ? emit_ragged_columns(generator, out)
                              : emit_nest(generator, out, &contraction->columns.loops);
    const char *depth = emit_nest(generator, out, &contraction->depth);
    if (batch) {
        StringVec counters = {0};
        add_counters(generator, &counters, &contraction->batch);
        text_open(out, "gpupp::in_batch(%s, [&](%s)", batch, string_join(arena, &counters, ", "));
    }
    StringVec arguments = {0};
    VEC_PUSH(arena, arguments, emit_side(generator, out, "rows", &contraction->rows, rows));
    VEC_PUSH(arena, arguments,
             emit_side(generator, out, "columns", &contraction->columns, columns));
    VEC_PUSH(arena, arguments, depth);
    VEC_PUSH(arena, arguments, emit_start(generator, out));
    VEC_PUSH(arena, arguments, emit_step(generator, out));
    VEC_PUSH(arena, arguments, emit_finish(generator, out));
    text_list(out,
              arena_printf(arena, "gpupp::contract%s<Variant%s>(",
                           contraction->before_row  ? "_in_order"
                           : contraction->is_ragged ? "_triangle"
                                                    : "",
                           contraction->is_product && !contraction->before_row
                               ? ", gpupp::step::product"
                               : ""),
              &arguments, ");");
    if (batch)
        text_close(out, ");");
}

static const char *trips_of(Generator *generator, const Loops *loops) {
    StringVec values = {0};
    if (loops->count == 0)
        return "1";
    VEC_EACH (loop, *loops)
        VEC_PUSH(generator->arena, values, loop_value(generator, loop));
    return arena_printf(generator->arena, "gpupp::trips_of(%s)",
                        string_join(generator->arena, &values, ", "));
}

static void emit_sizes(Generator *generator, Text *out, size_t number) {
    Arena *arena = generator->arena;
    const Contraction *contraction = generator->part;
    StringVec sizes = {0};
    VEC_PUSH(arena, sizes, trips_of(generator, &contraction->batch));
    VEC_PUSH(arena, sizes, trips_of(generator, &contraction->rows.loops));
    VEC_PUSH(arena, sizes,
             contraction->is_ragged
                 ? arena_printf(arena, "gpupp::most_trips(%s, %s)",
                                loop_value(generator, contraction->rows.loops.items),
                                emit_ragged_columns(generator, out))
                 : trips_of(generator, &contraction->columns.loops));
    VEC_PUSH(arena, sizes, trips_of(generator, &contraction->depth));
    VEC_PUSH(arena, sizes,
             !contraction->step        ? "GPUPP_ONLY_ROWS"
             : contraction->before_row ? "GPUPP_WHOLE_ROWS"
             : contraction->is_ragged  ? "GPUPP_TRIANGLE"
                                       : "GPUPP_RECTANGLE");
    text_list(out, arena_printf(arena, "%s[%zu] = {", own_name(generator, "parts"), number), &sizes,
              "};");
}

void emit_tiling_sizes(Generator *generator, Text *out) {
    const Tiling *tiling = launch_tiling(generator->launch);
    const char *stub = own_name(generator, "stub"), *parts = own_name(generator, "parts");
    text_line(out, "gpupp_contraction %s[%zu];", parts, tiling->parts.count);
    for (size_t i = 0; i < tiling->parts.count; i++) {
        generator->part = tiling->parts.items[i];
        if (generator->part->is_ragged)
            text_open(out, "%s", "");
        emit_sizes(generator, out, i);
        if (generator->part->is_ragged)
            text_close(out, "");
    }
    generator->part = NULL;
    text_line(out, "%s.contracts(%s);", stub, parts);
    VEC_EACH (array, tiling->arrays)
        text_line(out, "%s.keeps_rows(%s, sizeof(%s));", stub,
                  print_expr(generator->printer, array->length), element_of(generator, array));
}
