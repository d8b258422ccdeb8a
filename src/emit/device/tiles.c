#include "emit/device/tiles.h"

#include "emit/device/loops.h"

static const Contraction *contraction_of(const Generator *generator) {
    return launch_contraction(generator->launch);
}

static void add_counters(Generator *generator, StringVec *parameters, const Loops *loops) {
    VEC_EACH (loop, *loops)
        VEC_PUSH(generator->arena, *parameters, copy_declaration(generator, loop->counter));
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
    return is_same_loop(loop->stmt, contraction_of(generator)->marked_loop)
               ? companion(generator, loop->counter, "loop")
               : loop_of_call(generator, loop, "gpupp::", "");
}

static const char *emit_nest(Generator *generator, Text *out, const Loops *loops) {
    Arena *arena = generator->arena;
    StringVec names = {0};
    VEC_EACH (loop, *loops) {
        const char *name = companion(generator, loop->counter, "loop");
        if (!is_same_loop(loop->stmt, contraction_of(generator)->marked_loop))
            text_line(out, "const auto %s = %s;", name, loop_value(generator, loop));
        VEC_PUSH(arena, names, name);
    }
    return arena_printf(arena, "gpupp::nest(%s)", string_join(arena, &names, ", "));
}

static const char *emit_ragged_columns(Generator *generator, Text *out) {
    const Contraction *contraction = contraction_of(generator);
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
    text_open(
        out, "const auto %s = gpupp::side<gpupp::along::%s>(%s, %s", name,
        side->runs_along_depth ? "depth" : "side", loops,
        lambda(generator, NULL, &side->loops, &contraction_of(generator)->depth, NULL, &uses));
    StringVec terms = {0};
    VEC_EACH (term, side->terms)
        VEC_PUSH(arena, terms, print_expr(generator->printer, *term));
    text_list(out, "return gpupp::terms(", &terms, ");");
    text_close(out, ");");
    return name;
}

static const char *emit_start(Generator *generator, Text *out) {
    const Contraction *contraction = contraction_of(generator);
    const Uses uses = uses_of(generator->arena, NULL, contraction->start, NULL);
    const char *name = own_name(generator, "start");
    text_open(out, "const auto %s = %s", name,
              lambda(generator, NULL, &contraction->rows.loops, &contraction->columns.loops, NULL,
                     &uses));
    VEC_EACH (stmt, contraction->start->block)
        print_stmt(generator->printer, out, *stmt);
    text_line(out, "return %s;", print_name(generator->printer, contraction->sum));
    text_close(out, ";");
    return name;
}

static const char *emit_step(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const Contraction *contraction = contraction_of(generator);
    const char *name = own_name(generator, "step");
    StringVec parameters = {0};
    VEC_PUSH(arena, parameters,
             arena_printf(arena, "%s &%s",
                          print_type(generator->printer, copy_type(generator, contraction->sum)),
                          print_name(generator->printer, contraction->sum)));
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
    const Contraction *contraction = contraction_of(generator);
    const Loops *rows = &contraction->rows.loops, *columns = &contraction->columns.loops;
    const char *name = own_name(generator, "finish"),
               *sum = copy_declaration(generator, contraction->sum);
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

void emit_contraction(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const Contraction *contraction = contraction_of(generator);
    emit_counted_loop(generator, out, generator->nest->nest->loops.items);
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
    if (contraction->beside) {
        const Uses uses = uses_of(arena, NULL, contraction->beside, NULL);
        text_open(out, "gpupp::for_each_row<Variant>(%s, %s", rows,
                  lambda(generator, NULL, &contraction->rows.loops, NULL, NULL, &uses));
        print_body(generator->printer, out, contraction->beside);
        text_close(out, ");");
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
    VEC_EACH (loop, *loops)
        VEC_PUSH(generator->arena, values, loop_value(generator, loop));
    return arena_printf(generator->arena, "gpupp::trips_of(%s)",
                        string_join(generator->arena, &values, ", "));
}

void emit_contraction_sizes(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const Contraction *contraction = contraction_of(generator);
    StringVec sizes = {0};
    VEC_PUSH(arena, sizes,
             contraction->batch.count ? trips_of(generator, &contraction->batch) : "1");
    VEC_PUSH(arena, sizes, trips_of(generator, &contraction->rows.loops));
    VEC_PUSH(arena, sizes,
             contraction->is_ragged
                 ? arena_printf(arena, "gpupp::most_trips(%s, %s)",
                                loop_value(generator, contraction->rows.loops.items),
                                emit_ragged_columns(generator, out))
                 : trips_of(generator, &contraction->columns.loops));
    VEC_PUSH(arena, sizes, trips_of(generator, &contraction->depth));
    VEC_PUSH(arena, sizes, contraction->is_ragged ? "true" : "false");
    text_list(out, arena_printf(arena, "%s.contracts({", own_name(generator, "stub")), &sizes,
              "});");
}
