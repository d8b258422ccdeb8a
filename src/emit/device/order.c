#include "emit/device/order.h"

#include "emit/device/loops.h"
#include "ir/stmt.h"

static bool has_scan_after(const Idioms *idioms, unsigned phase) {
    VEC_EACH (carried, idioms->carried)
        if (carried->phase == phase)
            return true;
    return false;
}

/* Each wait has a slot for a tile's step and one for its result, with 32 bits in each word. */
gpupp_order_size order_size(const Idioms *idioms) {
    gpupp_order_size size = {idioms->tile, idioms->skew ? 1 : 0};
    VEC_EACH (carried, idioms->carried)
        size.words += carried->phase ? 2 * (unsigned)((carried->step_bytes + 3) / 4) : 0;
    for (unsigned phase = 1; phase < idioms->phases; phase++)
        size.words += has_scan_after(idioms, phase) ? 0 : 2;
    return size;
}

static void emit_order(Generator *generator, Text *out, const Idioms *idioms, const char *tile) {
    StringVec trips = {0};
    VEC_EACH (loop, generator->nest->nest->loops)
        VEC_PUSH(generator->arena, trips, loop_trips(generator, loop));
    text_line(out, "gpupp::order gpupp_order(%s, %s, %s, gpupp::fences::%s, %s);",
              own_name(generator, "work"), string_join(generator->arena, &trips, " * "), tile,
              idioms->orders_memory || idioms->may_leave ? "needed" : "none",
              generator->launch->may_stop ? "true" : "false");
}

static const char *type_of(Generator *generator, const Symbol *symbol) {
    return print_type(generator->printer, copy_type(generator, symbol));
}

static void emit_shared_values(Generator *generator, Text *out, const Idioms *idioms) {
    const char *tile = own_name(generator, "tile");
    unsigned number = 0;
    VEC_EACH (carried, idioms->carried)
        if (carried->phase)
            text_line(
                out, "const gpupp::scan<gpupp::steps::%s<%s%s%s>, %s, %u> %s(gpupp_order, %s);",
                carried->family, type_of(generator, carried->symbol),
                carried->arguments ? ", " : "", carried->arguments ? carried->arguments : "", tile,
                number++, carried->name, print_expr(generator->printer, carried->before));
    VEC_EACH (held, idioms->held)
        text_line(out, "auto *const %s = gpupp::held<%s, %s, %u>();",
                  companion(generator, *held, "held"), type_of(generator, *held), tile, number++);
}

static bool is_held(const Idioms *idioms, const Symbol *symbol) {
    VEC_EACH (held, idioms->held)
        if (*held == symbol)
            return true;
    return false;
}

static void emit_own_variables(Generator *generator, Text *out, const Idioms *idioms, Stmt *code,
                               bool is_last) {
    const Nest *nest = generator->nest->nest;
    Uses uses = uses_of(generator->arena, generator->calls, code, NULL);
    VEC_EACH (loop, nest->loops)
        VEC_EACH (stmt, loop->prelude)
            uses_add(&uses, *stmt, NULL);
    VEC_EACH (symbol, generator->nest->last_values)
        uses_add_symbol(&uses, is_last ? *symbol : NULL, NAMED);
    VEC_EACH (item, uses.symbols) {
        const Symbol *symbol = *item;
        const Variable *variable = nest_variable(nest, symbol);
        if (is_held(idioms, symbol))
            text_line(out, "%s &%s = %s[gpupp_order.item];", type_of(generator, symbol),
                      print_name(generator->printer, symbol), companion(generator, symbol, "held"));
        else if (variable && variable->role == ROLE_TEMPORARY &&
                 !map_get(&generator->launch->placed_symbols, symbol))
            text_line(out, "[[maybe_unused]] %s;", copy_declaration(generator, symbol));
    }
}

static void emit_lambda(Generator *generator, Text *out, const char *call, Stmt *code,
                        const StringVec *at_last) {
    const Nest *nest = generator->nest->nest;
    const Idioms *idioms = nest->idioms;
    text_open(out, "%s, %s, [&](%s)", call, nest_value(generator), lambda_parameters(generator));
    if (generator->launch->dependence->has_last_stores)
        text_line(out, "gpupp_watch.begin(%s);", rank_name(generator, generator->nest));
    emit_own_variables(generator, out, idioms, code, at_last != NULL);
    VEC_EACH (carried, idioms->carried)
        for (size_t i = 0; carried->phase == code->phase && i < carried->step_names.count; i++)
            text_line(out, "auto %s = %s.no_step();", carried->step_names.items[i], carried->name);
    VEC_EACH (loop, nest->loops)
        VEC_EACH (stmt, loop->prelude)
            print_stmt(generator->printer, out, *stmt);
    if (at_last && at_last->count)
        emit_at_end(generator, out, "gpupp_order.is_last()", at_last);
    printer_mark_parallel(generator->printer, nest->loops.items[nest->loops.count - 1].stmt);
    print_body(generator->printer, out, code);
    text_close(out, ");");
}

static void emit_phase(Generator *generator, Text *out, Stmt *code, const StringVec *at_last) {
    const Idioms *idioms = generator->nest->nest->idioms;
    const bool is_last = code->phase == idioms->phases,
               doubts = launch_doubts_strays(generator->launch);
    emit_lambda(generator, out,
                arena_printf(generator->arena,
                             "gpupp::for_each_in_tile<Variant, %s>(%s, gpupp_order%s",
                             own_name(generator, "tile"), own_name(generator, "kind"),
                             doubts ? ", gpupp_bounds" : ""),
                code, is_last ? at_last : NULL);
    if (code->phase == idioms->leaving_phase)
        text_line(out, "gpupp_order.announce_leaver();");
    VEC_EACH (carried, idioms->carried)
        if (carried->phase == code->phase)
            text_line(out, "%s.join<%lld>(%s);", carried->name,
                      (long long)idioms_widest_step(idioms), own_name(generator, "kind"));
    if (!is_last && !has_scan_after(idioms, code->phase))
        text_line(out, "gpupp_order.wait_for_earlier();");
}

/* Then only the last iteration's variables show that it has run. */
static bool has_no_trace(Generator *generator, Stmt *code) {
    const Nest *nest = generator->nest->nest;
    const Effects effects = stmt_effects(generator->calls, code);
    const Uses uses = uses_of(generator->arena, generator->calls, code, NULL);
    VEC_EACH (variable, nest->variables)
        if (variable->role != ROLE_TEMPORARY && variable->role != ROLE_VALUE &&
            variable->role != ROLE_COUNTER &&
            uses_has(&uses, variable->symbol, variable->role == ROLE_MEMORY ? ASSIGNED : MENTIONED))
            return false;
    return code->phase == nest->idioms->phases && !effects.writes_memory && !effects.uses_atomics &&
           !effects.prints && !effects.stops;
}

/* Those from that statement of the body on. */
static void emit_phases(Generator *generator, Text *out, Stmt *const *code,
                        const StringVec *at_last) {
    const Idioms *idioms = generator->nest->nest->idioms;
    const char *kind = own_name(generator, "kind");
    emit_phase(generator, out, *code, at_last);
    if ((*code)->phase == idioms->phases)
        return;
    if ((*code)->phase != idioms->leaving_phase) {
        emit_phases(generator, out, code + 1, at_last);
        return;
    }
    text_line(out, "gpupp_order.drop_unreached();");
    text_open(out, "gpupp::for_%s(%s, gpupp_order, [&](auto %s)",
              has_no_trace(generator, code[1]) ? "last_reached" : "reached", kind, kind);
    emit_phases(generator, out, code + 1, at_last);
    text_close(out, ");");
}

void emit_ordered_iterations(Generator *generator, Text *out, const StringVec *at_last) {
    const Nest *nest = generator->nest->nest;
    const Idioms *idioms = nest->idioms;
    if (idioms->skew) {
        emit_order(generator, out, idioms, "gpupp::threads_per_block()");
        emit_lambda(generator, out, "gpupp::for_each_row(gpupp_order", nest->body, at_last);
        return;
    }
    text_line(out, "constexpr unsigned %s = %u;", own_name(generator, "tile"), idioms->tile);
    emit_order(generator, out, idioms, own_name(generator, "tile"));
    emit_shared_values(generator, out, idioms);
    text_open(out, "gpupp::for_each_tile<Variant, %s>(gpupp_order, [&](auto %s)",
              own_name(generator, "tile"), own_name(generator, "kind"));
    emit_phases(generator, out, nest->body->block.items + nest->body->block.count - idioms->phases,
                at_last);
    if (launch_doubts_strays(generator->launch))
        text_line(out, "gpupp_bounds.report(gpupp_windows, gpupp_order.length);");
    text_close(out, ");");
}

void emit_stepped_loop(Generator *generator, Text *out, Stmt *loop) {
    enum { LIGHT_ROUND = 32, HEAVY_ROUND = 2 };
    LoopForm form;
    loop_counts(generator->arena, loop, &form);
    const char *name = companion(generator, form.counter, "loop");
    text_line(out, "const auto %s = %s;", name, loop_of_call(generator, &form, "gpupp::", ""));
    text_open(out, "gpupp::step_in_time<%u, %d>(gpupp_order, %s, [&](%s)",
              generator->nest->nest->idioms->skew - 1,
              stmt_effects(generator->calls, loop->loop.body).has_loop ? HEAVY_ROUND : LIGHT_ROUND,
              name, copy_declaration(generator, form.counter));
    printer_mark_parallel(generator->printer, loop);
    print_body(generator->printer, out, loop->loop.body);
    text_close(out, ");");
}
